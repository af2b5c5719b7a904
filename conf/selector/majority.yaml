_target_: strategies.selectors.majority.Majority
whole_table: false  # true: the most frequent table
