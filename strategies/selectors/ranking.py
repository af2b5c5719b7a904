"""Selectors that return one of the candidates as it is."""

from dataclasses import dataclass, field

import numpy as np

from metrics.errors import require
from metrics.similarity import Array
from metrics.table import Table
from metrics.utility import Utility
from strategies.model import NO_LOGPROBS
from strategies.selectors.base import TIE, Pool, first_best


class Ranking:
    def merits(self, pool: Pool) -> Array:
        raise NotImplementedError

    def __call__(self, pool: Pool) -> Table:
        merits = self.merits(pool)
        best = pool.tables[first_best(merits)]
        if not any(table.listed for table in pool.tables):
            return best
        # As sets, two copies of a row tie with three. The count that most of those samples give wins.
        twins = [
            table
            for table, merit in zip(pool.tables, merits, strict=True)
            if merit >= merits.max() - TIE and set(table.cells) == set(best.cells)
        ]
        return twins[first_best(Utility().expected([table.counting_repeats() for table in twins]))]


@dataclass(frozen=True)
class MinimumBayesRisk(Ranking):
    """The candidate with the highest mean utility against all candidates (TableMBR, Yoshida et al.)."""

    utility: Utility = field(default_factory=Utility)
    whole_output: bool = False

    def merits(self, pool: Pool) -> Array:
        return self.utility.expected(pool.tables, pool.reuse)


@dataclass(frozen=True)
class Oracle(Ranking):
    """The candidate with the highest utility against gold: the ceiling for picking one."""

    utility: Utility = field(default_factory=Utility)
    whole_output: bool = False
    uses_gold = True

    def merits(self, pool: Pool) -> Array:
        assert pool.gold is not None
        return self.utility.between(pool.tables, [pool.gold])[:, 0]


class MaximumAPosteriori(Ranking):
    """The sample with the highest sequence log-probability."""

    needs_logprobs = True

    def merits(self, pool: Pool) -> Array:
        logprobs = [sample.logprob for sample in pool.samples]
        require(None not in logprobs, NO_LOGPROBS.format(source="a sample has"))
        return np.array(logprobs)


class First:
    """One sample, as it comes: the baseline."""

    max_samples = 1

    def __call__(self, pool: Pool) -> Table:
        return pool.tables[0]
