# Ours, and not in the paper: one trajectory that lowers lambda as it goes, against the best of a whole grid.
# That trajectory restarts its momentum, so the grid that matters restarts too. It reaches lower than Bach's, to hold its best lambda.
# The grids' curves are oracles: they pick lambda with the true gap, and are not charged for the search.
title: Smoothing without a grid
data:
  synthetic: {samples: 100, features: 100, decay: 1, nonzeros: 10, signal: 0.5, noise: 0.1}
problem:
  loss: squared
  l1: 0.01
iterations: 10000
runs:
  - name: anytime
    method: accelerated
    smoothing: quadratic
    lambda: auto
    extrapolate: {over: lambda, orders: [1]}
  - name: grid
    method: accelerated
    smoothing: quadratic
    lambda: {from: 2^-18, to: 2, points: 96}
    extrapolate: {over: lambda, orders: [1, 2, 3]}
  - name: restarted
    method: restarted
    smoothing: quadratic
    lambda: {from: 2^-26, to: 2, points: 136}
    extrapolate: {over: lambda, orders: [1, 2, 3]}
  - name: proximal   # no smoothing: FISTA with restarts
    method: restarted
expect:
  - claim: One trajectory ends below Bach's grid, which does not restart
    theory: below 1
    measure: final
    of: &ours {run: anytime, order: 1}
    against: {run: grid, order: 3}
    at_most: 0.2
  - claim: With restarts, the grid ends lower at equal k
    theory: below 1
    measure: final
    of: &restarted {run: restarted, order: 3}
    against: *ours
    at_most: 0.5
  - claim: With restarts, order 3 has a slope near -6
    theory: none
    of: *restarted
    from: 500
    at_least: -7
    at_most: -5
  - &equal_passes
    claim: At equal passes, one trajectory is mostly ahead of the restarted grid's order 3
    theory: below 1
    measure: median
    x: gradients
    from: 1000
    of: *ours
    against: *restarted
    at_most: 1
  - {<<: *equal_passes, claim: It is mostly ahead of that grid's order 2, against: {run: restarted, order: 2}}
  - {<<: *equal_passes, claim: It is mostly ahead of that grid's order 1, against: {run: restarted, order: 1}}
  - claim: Extrapolation adds to restarts and warm starts
    theory: below 1
    measure: final
    of: *ours
    against: {run: anytime, order: 0}
    at_most: 0.2
  - {claim: A proximal step is far ahead of one trajectory, theory: linear convergence, measure: final, to: 1000, of: proximal, against: *ours, at_most: 1e-3}
  - {claim: A proximal step is far ahead of the restarted grid, theory: linear convergence, measure: final, to: 1000, of: proximal, against: *restarted, at_most: 1e-3}
figures:
  - name: against-the-grid
    title: Continuation against the best of the grid
    caption: On the left each trajectory has $k$ passes. On the right, order $m$ of a grid pays for its $m + 1$ trajectories.
    guides: false
    curves:
      - {run: grid, order: 3, label: "Bach’s grid, order 3", color: grey, dash: dashed}
      - {run: restarted, order: 1, label: "restarted grid, order 1", dash: solid}
      - {run: restarted, order: 3, label: "restarted grid, order 3", dash: solid}
      - {run: anytime, order: 0, label: "auto, order 0", color: black, dash: dash-dotted}
      - {run: anytime, order: 1, label: "auto, order 1", color: black, dash: solid}
      - {run: proximal, label: "proximal step, no smoothing", color: green, dash: dotted}
    panels:
      - {title: For each trajectory, x: {from: 10}}
      - {title: At equal passes, x: {of: gradients, from: 10, to: 10000}}
