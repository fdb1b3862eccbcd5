# With a constant step, SGD's iterates wander round a point that misses the optimum by O(step). Their averages
# for a step and for its double lie on a line with the optimum, so extrapolation leads there.
# The picture is Bach's idea. The settings are ours.
title: Where averaged SGD settles, for two steps
data:
  synthetic: {samples: 1000, features: 2, decay: 1, signal: 2}
problem:
  loss: logistic
iterations: 1e6
checkpoints: 300
runs:
  - name: step
    method: sgd
    step: 0.5/R2
    average: true
    extrapolate: {over: step}
  - name: double
    method: sgd
    step: 1/R2
    average: true
expect:
  - claim: Twice the step settles twice as far away
    theory: "2"
    measure: final
    y: distance
    of: double
    against: step
    at_least: 1.6
    at_most: 2.4
  - claim: The extrapolation settles nearer than the smaller step
    theory: ratio O(step)
    measure: final
    y: distance
    of: {run: step, order: 1}
    against: step
    at_most: 0.5
figures:
  - name: two-steps
    title: SGD’s paths around the optimum
    caption: The iterates never settle. Their average does, at a distance that grows with the step, and the extrapolation cancels it.
    draw: path
    panels:
      - title: The iterates
        first: 100
        curves:
          - {run: double, estimator: last, label: 'iterates, step $2\gamma$', color: orange}
          - {run: step, estimator: last, label: 'iterates, step $\gamma$', color: sky}
      - title: Their averages, close up
        first: 30000
        curves:
          - {run: double, order: 0, label: 'average $x_{2\gamma}$', color: red}
          - {run: step, order: 0, label: 'average $x_\gamma$', color: blue}
          - {run: step, order: 1, label: 'extrapolation $2x_\gamma - x_{2\gamma}$', color: green}
