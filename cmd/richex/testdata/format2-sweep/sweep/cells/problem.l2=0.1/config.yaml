title: ""
seed: 1
repeats: 1
iterations: 8
checkpoints: 3
save_iterates: false
workdir: ../../..
data:
  file: ../../../rows.csv
  missing: refuse
  scale: none
  bias_column: false
  test_fraction: 0
problem:
  loss: squared
  l1: 0
  l2: 0.1
runs:
  - name: gradient
    method: gradient
    step: 1/L
    average: false
  - name: program
    command: [python3, line.py]
    step: 1/L
    sampling: shared
  - name: file
    iterates: ../../../saved.csv
    at: [4, 8]
    average: false
expect:
  - claim: it descends
    measure: final
    of: {run: gradient, estimator: plain, order: 0}
    x: k
    "y": gap
    at_most: 1
