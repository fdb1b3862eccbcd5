# Ours: a starting point for a problem that is written as formulas. Edit it: own-problems.md, in richex's manual,
# lists what they can use. With `data: mydata.csv` the objective can read A and b, as in mean(exp(A@x) - b*(A@x)).
title: A problem in two lines
problem:
  objective: 10*(x[1] - x[0]^2)^2 + (1 - x[0])^2  # richex differentiates it, and finds its minimum
  start: [-1.2, 1]
iterations: 10000
runs:
  - name: averaged descent
    method: gradient
    step: 0.01
    average: true
    extrapolate: {over: iterations}
expect:
  - {claim: The average's gap falls as 1/k^2, theory: "-2", of: {order: 0}, from: 3000, at_least: -2.1, at_most: -1.9}
  - {claim: Extrapolation removes that term, theory: tends to 0, measure: final, of: {order: 1}, against: {order: 0}, at_most: 1e-4}
