# Unadjusted Langevin sampling of a Gaussian. x is the square of the sample y, so its average estimates the variances.
# After Durmus, Şimşekli, Moulines, Badeau and Richard, 2016. The settings are ours.
# At the precision h, the chain's variance is 1/(h (1 - step h/2)), and not 1/h.
title: The bias of Langevin sampling against its step
problem:
  define: precision = [0.5, 1]
  start: zeros(2)
  solution: 1/precision
iterations: 8e5
checkpoints: 20
repeats: 64
runs:
  - name: langevin
    start: y = zeros(2)
    update: |
      y = y - step*precision*y + sqrt(2*step)*randn(2)
      x = y^2
    step: [0.025, 0.05, 0.1, 0.2, 0.3, 0.4]
    average: tail
    extrapolate: {over: step, orders: [1, 2]}
figures:
  - name: bias
    title: Langevin sampling
    caption: Tail averages of 64 repeats, with 95% intervals.
    width: 17cm
    band: ci95
    x: step
    panels:
      - {title: (a) The mean of the runs, y: {of: bias, label: squared bias, from: 8e-6}}
      - {title: (b) Their spread, y: {of: variance, label: variance}}
      - {title: (c) One run, y: {label: 'distance $||x - x^{*}||$'}}
expect:
  - claim: The squared bias is O(step^2)
    theory: 2; exactly 2.18 at these steps
    x: parameter
    y: bias
    from: 0.1
    at_least: 1.9
    at_most: 2.5
  - claim: Order 1 makes it O(step^4)
    theory: 4; exactly 5.07 at these steps
    of: {order: 1}
    x: parameter
    y: bias
    from: 0.2
    at_least: 4
    at_most: 6.5
  - claim: Order 2 leaves little of it at the step 0.2
    theory: exactly 0.0062
    measure: final
    of: {order: 2}
    against: {order: 0}
    x: parameter
    to: 0.2
    y: bias
    at_most: 0.03
  - claim: At the step 0.4, order 2 is worse than order 1
    theory: exactly 2.04
    measure: final
    of: {order: 2}
    against: {order: 1}
    x: parameter
    to: 0.4
    y: bias
    at_least: 1.5
  - claim: Order 2 raises the variance
    measure: final
    of: {order: 2}
    against: {order: 0}
    x: parameter
    to: 0.1
    y: variance
    at_least: 1.3
    at_most: 5
  - claim: At their best steps, order 2 is closer than the plain average
    measure: lowest
    of: {order: 2}
    against: {order: 0}
    x: parameter
    at_most: 0.85
