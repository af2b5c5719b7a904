_target_: strategies.selectors.ranking.MaximumAPosteriori
