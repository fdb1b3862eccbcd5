title: Results in format 1
seed: 1
repeats: 1
iterations: 1024
checkpoints: [64, 128, 256, 512, 1024]
save_iterates: false
data:
  missing: refuse
  scale: none
  bias_column: false
  test_fraction: 0
  synthetic: {samples: 20, features: 3, nonzeros: 3, decay: 1, signal: 1, signal_decay: 0, noise: 0.5}
problem:
  loss: squared
  l1: 0
  l2: 0
runs:
  - name: averaged
    method: gradient
    step: 1/L
    average: true
    extrapolate: {over: iterations, orders: [1], exponent: 1, exponent_step: 1, with: [richardson]}
expect:
  - claim: Averaging gives 1/k^2
    measure: slope
    of: {run: averaged, estimator: plain, order: 0}
    x: k
    "y": gap
    at_least: -2.1
    at_most: -1.9
