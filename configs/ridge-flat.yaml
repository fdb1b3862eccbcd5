# A negative result: when the signal is spread over all eigenvectors, plain ridge is already the best filter.
# The settings are ours: those of ridge.yaml, but for signal_decay.
title: Ridge regression with a flat signal
data:
  synthetic: {samples: 200, features: 100, decay: 2, signal_decay: 0, noise: 0.1}
problem:
  loss: squared
repeats: 10
runs:
  - name: ridge
    method: ridge
    lambda: {from: 1e-8, to: 100, points: 101}
    extrapolate: {over: lambda, orders: [1, 2, 3, 5]}
expect:
  - {claim: Order 3 does not lower the best risk, theory: about 1, measure: lowest, y: risk, of: {order: 3}, against: {order: 0}, at_least: 0.95, at_most: 1.1}
