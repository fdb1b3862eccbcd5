# The outline of the page that `make reproduce` writes.
title: On the effectiveness of Richardson extrapolation in machine learning, reproduced
sections:
  - heading: Bach's figures
    text: >-
      After Francis Bach's paper, arXiv:2002.02835, in the order of his talk.
      The data is synthetic, and each config says which settings are his and which are ours.
    figures:
      - path/directions
      - logistic/averaging
      - accelerated/acceleration
      - frank-wolfe/step-1-over-k
      - frank-wolfe/step-2-over-k
      - sgd-path/two-steps
      - sgd/orders
      - lasso/against-lambda
      - lasso/against-k
      - ridge/filters-and-risk
  - heading: The work that followed
    text: >-
      The same extrapolation in reinforcement learning, sampling, federated learning and optimal transport.
      Each config names the paper that it follows. The settings are ours, and these are not those papers' figures.
    figures:
      - td/bias
      - q-learning/bias
      - langevin/bias
      - federated/bias
      - sinkhorn/bias
  - heading: Ours, beyond the paper
    text: These experiments and comparisons are not in the paper.
    badge: ours
