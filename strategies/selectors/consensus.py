from dataclasses import dataclass

import numpy as np

from metrics.errors import require
from strategies.selectors.base import Pool, Selection
from strategies.selectors.line_up import line_up
from strategies.selectors.maximizer import from_samples

DISCOUNT = 0.6
"""Votes taken off each cell: one that few samples give is right less often than their share says."""


@dataclass(frozen=True)
class Consensus:
    """Build the table with the highest expected F-beta out of the cells that samples wrote."""

    beta: float = 1.0
    discount: float = DISCOUNT

    def __post_init__(self) -> None:
        require(0 < self.beta <= 1000, "beta must be above 0 and at most 1000")
        require(0 <= self.discount < 1, "discount must be at least 0 and below 1")

    def __call__(self, pool: Pool) -> Selection:
        ballot, n = line_up(pool.tables), len(pool.tables)
        trust = (1 - self.discount / ballot.votes) / (1 - self.discount / n)
        # A cell that needed lining up is likelier to be a fact than to be spelt the right way.
        trust *= np.sqrt([pool.votes.get(cell, 1) for cell in ballot.cells] / ballot.votes)
        chosen = from_samples(ballot.incidence, trust, ballot.slots, self.beta)
        cells = (ballot.cells[index] for index in chosen.tolist())
        return Selection(pool.build(cells, ballot.row_votes), ballot.counts())
