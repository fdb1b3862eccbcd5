# Ours: a starting point for an iteration that draws random numbers and has no objective. Edit it: own-problems.md,
# in richex's manual, lists what the formulas can use.
# The iteration seeks the root of exp(x) = target from noisy readings (Robbins and Monro, 1951). With a constant step
# its average misses the root by O(step), and extrapolation over the step cancels that term.
title: A stochastic approximation
problem:
  params: {noise: 1}          # numbers, which a sweep can vary
  define: target = [1, 2, 3]  # constants, computed once
  start: zeros(3)
  solution: log(target)       # curves are the distance to it
iterations: 3e5
checkpoints: 30
repeats: 16
runs:
  - name: robbins-monro
    update: |
      reading = exp(x) - target + noise*randn(3)
      x = x - step*reading
    step: [0.025, 0.05, 0.1]
    average: tail
    extrapolate: {over: step}
expect:
  - claim: Extrapolation brings the largest step's average nearer to the root
    theory: ratio O(step), down to the noise
    measure: final
    y: distance
    of: {order: 1, parameter: 0.1}
    against: {order: 0, parameter: 0.1}
    at_most: 0.5
