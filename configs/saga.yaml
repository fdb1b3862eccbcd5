# SAGA (Defazio, Bach and Lacoste-Julien, 2014) on logistic regression, written as formulas that read the data.
# It remembers each row's last slope, so that a constant step converges. The settings are ours.
title: SAGA on logistic regression
data:
  synthetic: {samples: 200, features: 20}
problem: {loss: logistic, l2: 0.01}
iterations: 40000
repeats: 8
runs:
  - name: saga
    start: |
      slopes = zeros(n)
      total = zeros(d)  # of the rows, each times its slope
    update: |
      i = randint(n)
      change = -b[i]*sigmoid(-b[i]*dot(A[i], x)) - slopes[i]
      x = x - step*(change*A[i] + total/n + l2*x)
      total = total + change*A[i]
      slopes[i] = slopes[i] + change
    step: 0.33/Lmax
    gradients_per_step: 1  # richex cannot count what a formula reads of A
    average: true
    extrapolate: {over: iterations}
expect:
  - {claim: Averaging slows SAGA to 1/k^2, theory: "-2", of: {order: 0}, from: 10000, at_least: -2.1, at_most: -1.9}
  - {claim: Extrapolation undoes that, theory: tends to 0, measure: final, of: {order: 1}, against: {order: 0}, at_most: 1e-4}
