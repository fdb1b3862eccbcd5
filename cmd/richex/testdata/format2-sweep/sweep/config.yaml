data: ../rows.csv
problem: squared
iterations: 8
checkpoints: 3
runs:
  - gradient
  - {name: program, command: [python3, line.py]}
  - {name: file, iterates: ../saved.csv, at: [4, 8]}
expect: [{claim: it descends, of: gradient, measure: final, at_most: 1}]
workdir: ".."
sweep:
  problem.l2: [0.1, 1]
