# Ours: the tutorial's example of a method that is written as formulas.
title: A method in two lines
data:
  synthetic: {samples: 500, features: 30}
problem: {loss: logistic, l2: 1e-4}
iterations: 1000
runs:
  - name: heavy ball
    update: |
      v = 0.9*v - step*grad(x)
      x = x + v
    average: true
    extrapolate: {over: iterations}
expect:
  - {claim: Averaging slows the heavy ball to 1/k^2, theory: "-2", of: {order: 0}, from: 200, at_least: -2.1, at_most: -1.9}
  - {claim: Extrapolation undoes that, theory: tends to 0, measure: final, of: {order: 1}, against: {order: 0}, at_most: 1e-4}
