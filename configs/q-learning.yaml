# Q-learning with a constant step, under a uniform policy. Row 2*s + a of P leads on from the state s and the action a.
# After Zhang and Xie, arXiv:2401.13884. The settings are ours: three states, two actions, and the discount 0.8.
title: The bias of Q-learning against its step
problem:
  define: |
    P = [[0.9, 0.1, 0], [0.2, 0.8, 0], [0.7, 0.3, 0], [0, 0.3, 0.7], [0, 0.6, 0.4], [0.3, 0, 0.7]]
    reward = [0.2, 0, 0, 0.1, 0, 1]
  start: zeros(6)
  # The second action is the better in every state.
  solution: reward + 0.8*P@solve(eye(3) - 0.8*[P[1], P[3], P[5]], [reward[1], reward[3], reward[5]])
iterations: 6e5
checkpoints: 20
repeats: 32
runs:
  - name: q-learning
    start: s = 0
    update: &q |
      pair = 2*s + randint(2)
      s = choice(P[pair])
      x[pair] = x[pair] + step*(reward[pair] + 0.8*max(x[2*s], x[2*s + 1]) - x[pair])
    step: [0.05, 0.1, 0.15, 0.2, 0.3]
    average: tail
    extrapolate: {over: step, orders: [1, 2]}
  - {name: small-step, start: s = 0, update: *q, step: 0.005, average: tail}
figures:
  - name: bias
    title: Q-learning with a constant step
    caption: Tail averages of 32 repeats, with 95% intervals.
    width: 17cm
    band: ci95
    x: step
    panels:
      - {title: (a) The mean of the runs, runs: q-learning, y: {of: bias, label: squared bias, from: 8e-6}}
      - title: (b) One run
        y: {label: 'distance $||Q - Q^{*}||$'}
        curves: [q-learning, {run: small-step, order: 0, label: 'tail average, $\gamma = 0.005$', color: pink}]
expect:
  - claim: The squared bias is O(step^2)
    theory: "2"
    of: q-learning
    x: parameter
    y: bias
    from: 0.1
    at_least: 1.4
    at_most: 2.3
  - claim: Order 1 removes most of it at the step 0.2
    measure: final
    of: {run: q-learning, order: 1}
    against: q-learning
    x: parameter
    to: 0.2
    y: bias
    at_most: 0.25
  - claim: Order 2 removes nearly all of it at the step 0.2
    measure: final
    of: {run: q-learning, order: 2}
    against: q-learning
    x: parameter
    to: 0.2
    y: bias
    at_most: 0.06
  - claim: At the step 0.3, order 2 is worse than order 1
    measure: final
    of: {run: q-learning, order: 2}
    against: {run: q-learning, order: 1}
    x: parameter
    to: 0.3
    y: bias
    at_least: 1.5
  - claim: Shared transitions keep the variance of order 2 low
    theory: 19 if they were not shared
    measure: final
    of: {run: q-learning, order: 2}
    against: q-learning
    x: parameter
    to: 0.1
    y: variance
    at_most: 2
  - claim: A far smaller step does as well as order 2
    measure: lowest
    of: small-step
    against: {run: q-learning, order: 2}
    x: parameter
    at_most: 1.5
