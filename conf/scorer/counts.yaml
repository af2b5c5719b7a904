_target_: metrics.counts.CountScorer
