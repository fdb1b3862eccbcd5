# The primal-dual method of Chambolle and Pock (2011) on an SVM, written as formulas that read the data.
# The hinge loss of row i is the largest of y_i*(1 - b_i*(A@x)_i) over y_i in [0, 1]. The settings are ours.
title: Chambolle-Pock on the hinge loss
data:
  synthetic: {samples: 200, features: 20}
problem: {loss: hinge, l2: 0.05}
iterations: 20000
runs:
  - name: chambolle-pock
    start: |
      y = zeros(n)
      ahead = x
    update: |
      y = clip(y + (1 - b*(A@ahead))/(step*L), 0, 1)  # the largest dual step that is safe beside the primal one
      new = (x + step*A.T@(b*y)/n)/(1 + step*l2)
      ahead = 2*new - x
      x = new
    step: 1/L
    gradients_per_step: n  # richex cannot count what a formula reads of A
    average: true
    extrapolate: {over: iterations}
expect:
  - {claim: The average's gap falls at least as 1/k, theory: -1 or less, of: {order: 0}, from: 4000, at_most: -0.9}
  - {claim: Extrapolation removes that term, theory: tends to 0, measure: final, of: {order: 1}, against: {order: 0}, at_most: 0.1}
