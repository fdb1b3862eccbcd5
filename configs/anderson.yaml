# Which estimator suits which sequence. Richardson needs an error in powers of 1/k; the others need a sum of geometric terms.
# Anderson's estimator is from Scieur, d'Aspremont and Bach (2016). The experiment and its settings are ours.
title: Four estimators on three kinds of convergence
data:
  synthetic: {samples: 400, features: 30, decay: 1.5}
problem:
  loss: squared
iterations: 1000
runs:
  - name: gradient
    method: gradient
    extrapolate: &all {over: iterations, orders: [3], with: [richardson, aitken, epsilon, anderson]}
  - name: averaged
    method: gradient
    average: true
    extrapolate: {<<: *all, orders: [1]}
  - name: accelerated
    method: accelerated
    extrapolate: *all
expect:
  - claim: Anderson helps gradient descent
    theory: below 1
    measure: median
    of: {run: gradient, estimator: anderson, order: 3}
    against: gradient
    from: 100
    at_most: 0.5
  - claim: By the end, Richardson harms gradient descent
    theory: above 1
    measure: final
    of: {run: gradient, estimator: richardson, order: 3}
    against: gradient
    at_least: 1
  - claim: Richardson suits the average better than Anderson
    theory: below 1
    measure: final
    of: {run: averaged, estimator: richardson, order: 1}
    against: {run: averaged, estimator: anderson, order: 1}
    at_most: 0.5
  - claim: Richardson does not help accelerated descent
    theory: 1 or more
    measure: median
    of: {run: accelerated, estimator: richardson, order: 3}
    against: accelerated
    from: 100
    at_least: 1
