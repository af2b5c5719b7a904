_target_: strategies.selectors.ranking.MinimumBayesRisk
utility: ${utility}
whole_output: false  # true: all tables come from one sample
