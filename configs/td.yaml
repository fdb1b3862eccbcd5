# TD(0) with linear features. The memory of a Markov chain biases its average by O(step); independent states do not.
# After Huo, Chen and Xie, arXiv:2210.00953. The settings are ours: a ring of four states, chosen for its low noise.
title: The bias of TD learning on a Markov chain
problem:
  define: |
    P = [[0.1, 0.9, 0, 0], [0, 0.1, 0.9, 0], [0, 0, 0.1, 0.9], [0.9, 0, 0, 0.1]]
    reward = [1, 0, 0, 0]
    Phi = [[1, 0], [0.6, 0.4], [0, 1], [-0.5, 0.5]]
  start: zeros(2)
  solution: solve(Phi.T@(Phi - 0.9*P@Phi), Phi.T@reward)   # the ring spends equally long in each state
iterations: 4e5
checkpoints: 20
repeats: 32
runs:
  - name: chain
    start: s = 0
    update: &td |
      t = choice(P[s])
      x = x + step*(reward[s] + dot(0.9*Phi[t] - Phi[s], x))*Phi[s]
      s = t
    step: [0.05, 0.1, 0.2, 0.3, 0.4]
    average: tail
    extrapolate: {over: step, orders: [1, 2]}
  - name: independent
    update: |
      s = randint(4)
      t = choice(P[s])
      x = x + step*(reward[s] + dot(0.9*Phi[t] - Phi[s], x))*Phi[s]
    step: [0.05, 0.1, 0.2, 0.3, 0.4]
    average: tail
  - {name: small-step, start: s = 0, update: *td, step: 0.001, average: tail}
figures:
  - name: bias
    title: TD learning with a constant step
    caption: Tail averages of 32 repeats, with 95% intervals.
    width: 17cm
    band: ci95
    x: step
    panels:
      - {title: (a) Markov chain, runs: chain, y: {of: bias, label: squared bias, from: 2e-8}}
      - {title: (b) Independent states, runs: independent, y: {of: bias, label: squared bias, from: 2e-8}}
      - title: (c) One run on the chain
        y: {label: 'distance $||x - x^{*}||$'}
        curves: [chain, {run: small-step, order: 0, label: 'tail average, $\gamma = 0.001$', color: pink}]
expect:
  - {claim: The squared bias is O(step^2), theory: "2", of: chain, x: parameter, y: bias, at_least: 2, at_most: 2.25}
  - claim: Order 1 makes it O(step^4)
    theory: 4; exactly 4.74 at these steps
    of: {run: chain, order: 1}
    x: parameter
    y: bias
    from: 0.2
    at_least: 4
    at_most: 5.5
  - claim: Order 2 lowers it further at the step 0.2
    theory: exactly 0.071
    measure: final
    of: {run: chain, order: 2}
    against: {run: chain, order: 1}
    x: parameter
    to: 0.2
    y: bias
    at_most: 0.25
  - claim: Independent states leave no bias
    theory: "0"
    measure: highest
    of: independent
    against: chain
    x: parameter
    y: bias
    at_most: 0.02
  - claim: Shared states keep the variance of order 2 low
    theory: 19 if they were not shared
    measure: final
    of: {run: chain, order: 2}
    against: chain
    x: parameter
    to: 0.1
    y: variance
    at_most: 2
  - claim: A far smaller step does as well as order 2
    measure: lowest
    of: small-step
    against: {run: chain, order: 2}
    x: parameter
    at_most: 1.5
