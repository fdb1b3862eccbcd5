# Sinkhorn's algorithm between two measures on a line. x is the transport cost of the entropic plan, which is off by
# O(epsilon). The optimal plan is monotone, which gives the solution. Nothing is random.
# After Chizat and others, arXiv:2006.08172, who extrapolate the Sinkhorn divergence. The settings and the plain cost are ours.
title: The bias of entropic transport against epsilon
problem:
  define: |
    source = linspace(0, 1, 24)
    target = 0.25 + source/2
    mass = exp(-20*(source - 0.5)^2)
    mass = mass/sum(mass)
    C = (reshape(source, (24, 1)) - target)^2
  start: 0
  solution: dot(mass, (source - target)^2)
iterations: 5000
runs:
  - name: sinkhorn
    start: |
      K = exp(-C/epsilon)
      v = ones(24)
    update: |
      u = mass/(K@v)
      v = mass/(K.T@u)
      x = dot(u, (K*C)@v)
    params: {epsilon: {from: 2^-12, to: 2^-4, points: 17}}
    extrapolate: {over: epsilon, orders: [1, 2]}
figures:
  - name: bias
    title: Entropic optimal transport
    width: 17cm
    y: {label: error of the cost}
    panels:
      - title: (a) After 5000 iterations
        x: {of: parameter, label: regularisation $\epsilon$}
      - title: (b) With $\epsilon = 2^{-9}$
        curves:
          - {order: 0, parameter: 2^-9, label: plain}
          - {order: 1, parameter: 2^-9, label: 'Richardson, order 1'}
          - {order: 2, parameter: 2^-9, label: 'Richardson, order 2'}
          - {order: 0, parameter: 2^-12, label: 'plain, $\epsilon = 2^{-12}$', color: black, dash: dotted}
expect:
  - {claim: The bias is O(epsilon), theory: "1", x: parameter, from: 2^-9, to: 2^-7, at_least: 0.85, at_most: 1.1}
  - {claim: Order 1 makes it O(epsilon^2), theory: "2", of: {order: 1}, x: parameter, from: 2^-9, to: 2^-7, at_least: 1.8, at_most: 2.2}
  - {claim: Order 2 makes it O(epsilon^3), theory: 3 or more, of: {order: 2}, x: parameter, from: 2^-9, to: 2^-7, at_least: 2.7}
  - claim: Below the square of the targets' spacing, extrapolation hurts
    measure: final
    of: {order: 2}
    against: {order: 0}
    x: parameter
    to: 2^-12
    at_least: 2
