# Federated averaging on quadratics. In a round, each client (a row) takes H gradient steps from x, here in closed form,
# and the server averages them. Clients that differ drift apart, which biases the limit by O(step).
# After Mangold and others, arXiv:2412.01389. The settings are ours, and the seed draws the 20 clients.
title: The bias of federated averaging against its step
problem:
  define: |
    curvature = 0.5 + 1.5*rand(20, 10)
    centre = randn(20, 10)
  start: ones(10)
  solution: sum(curvature*centre, axis=0)/sum(curvature, axis=0)
iterations: 5000
runs:
  - name: fedavg
    update: &round x = mean(centre + (1 - step*curvature)^H*(x - centre), axis=0)
    params: {H: 10}
    step: {from: 2^-10, to: 2^-2, points: 9}
    extrapolate: {over: step, orders: [1, 2]}
  - {name: one-local-step, update: *round, params: {H: 1}, step: 0.8}
figures:
  - name: bias
    title: Federated averaging
    width: 17cm
    y: {label: 'distance $||x - x^{*}||$', from: 1e-8}
    panels:
      - title: (a) After 5000 rounds
        x: step
        runs: fedavg
        curves: [{order: 0, guide: 1}, {order: 1, guide: 2}, {order: 2, guide: 3}]
      - title: (b) With the step $2^{-7}$
        x: {label: round $k$}
        curves:
          - {run: fedavg, order: 0, parameter: 2^-7, label: plain}
          - {run: fedavg, order: 1, parameter: 2^-7, label: 'Richardson, order 1'}
          - {run: fedavg, order: 2, parameter: 2^-7, label: 'Richardson, order 2'}
          - {run: one-local-step, label: 'one local step, $\gamma = 0.8$'}
expect:
  - {claim: The bias is O(step), theory: "1", of: fedavg, x: parameter, to: 2^-7, at_least: 0.9, at_most: 1.1}
  - {claim: Order 1 makes it O(step^2), theory: "2", of: {run: fedavg, order: 1}, x: parameter, to: 2^-7, at_least: 1.8, at_most: 2.3}
  - {claim: Order 2 makes it O(step^3), theory: "3", of: {run: fedavg, order: 2}, x: parameter, to: 2^-7, at_least: 2.7, at_most: 3.3}
  - claim: At the step 1/4, order 2 gains little
    measure: final
    of: {run: fedavg, order: 2}
    against: fedavg
    x: parameter
    to: 0.25
    at_least: 0.3
  - {claim: One local step has no bias, theory: "0", measure: final, of: one-local-step, to: 100, at_most: 1e-10}
