# Smoothing the absolute loss, with extrapolation over lambda. The method is Bach's; this experiment and its settings are ours.
# The bias has an expansion in lambda only once lambda is below the smallest margin from a kink that is not 0.
# That shrinks like 1/n, so there are few rows, and the rates are measured late.
title: Least absolute deviations by smoothing
data:
  synthetic: {samples: 50, features: 10, decay: 1, noise: 0.5}
problem:
  loss: absolute
  l2: 0.01
iterations: 1e5
checkpoints: 60
runs:
  - name: quadratic
    method: accelerated
    smoothing: quadratic
    lambda: {from: 2^-22, to: 4, points: 73}
    extrapolate: {over: lambda, orders: [1, 2, 3]}
  - name: entropic
    method: accelerated
    smoothing: entropic
    lambda: {from: 2^-22, to: 4, points: 73}
    extrapolate: {over: lambda, orders: [1, 2, 3]}
  - name: subgradient
    method: subgradient
expect:
  # The rates k^(-2(m+1)/(m+2)) are upper bounds.
  - {claim: "quadratic, order 0, at the best lambda", theory: "-1 or steeper", of: {run: quadratic, order: 0}, from: 1000, at_most: -1}
  - {claim: "quadratic, order 1, at the best lambda", theory: "-4/3 or steeper", of: {run: quadratic, order: 1}, from: 1000, at_most: -1.333}
  - {claim: "entropic, order 0, at the best lambda", theory: "-1 or steeper", of: {run: entropic, order: 0}, from: 1000, at_most: -1}
  - {claim: "entropic, order 1, at the best lambda", theory: "-4/3 or steeper", of: {run: entropic, order: 1}, from: 1000, at_most: -1.333}
  - claim: Order 1 ends below the plain estimate
    theory: ratio tends to 0
    measure: final
    of: {run: quadratic, order: 1}
    against: quadratic
    at_most: 0.5
