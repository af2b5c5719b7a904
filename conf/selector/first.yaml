_target_: strategies.selectors.ranking.First
