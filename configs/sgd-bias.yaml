# How far from the optimum averaged SGD settles, against the step, and why the trajectories must share their samples.
# Bach's settings: the logistic loss and d = 20. The rest are ours.
# Below 0.25/R2 noise hides the bias; near 4/R2 its expansion in the step no longer holds.
title: The bias of averaged SGD against its step
data:
  synthetic: {samples: 10000, features: 20, decay: 0, signal: 2}
problem:
  loss: logistic
iterations: 1e7
checkpoints: 40
repeats: 3
runs:
  - name: shared
    method: sgd
    step: {from: 0.5/R2, to: 2/R2, points: 5}
    average: true
    extrapolate: {over: step, orders: [1, 2, 3]}
  - name: independent
    method: sgd
    step: {from: 0.5/R2, to: 2/R2, points: 5}
    average: true
    sampling: independent
    extrapolate: {over: step, orders: [1, 2, 3]}
  - name: decaying   # the usual baseline, which has no bias
    method: sgd
    step: 4/R2/sqrt(k)
    average: true
expect:
  - claim: The average is off by O(step)
    theory: "1"
    x: parameter
    y: distance
    of: shared
    at_least: 0.8
    at_most: 1.3
  - claim: Order 1 is off by O(step^2)
    theory: "2"
    x: parameter
    y: distance
    of: {run: shared, order: 1}
    at_least: 1.6
    at_most: 2.5
  - claim: Independent samples spoil order 3
    theory: about 69 (the squared weights)
    measure: final
    of: {run: independent, order: 3}
    against: {run: shared, order: 3}
    at_least: 5
  - claim: A decaying step beats the plain constant one
    theory: ratio tends to 0
    measure: final
    of: decaying
    against: shared
    at_most: 0.1
