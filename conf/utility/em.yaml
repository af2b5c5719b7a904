_target_: metrics.utility.Utility
beta: 1.0  # below 1 favours precision
similarity:
  _target_: metrics.similarity.ExactMatch
