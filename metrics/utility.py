"""TableMBR's utility (Yoshida et al., section 3)."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from metrics.errors import require
from metrics.matching import f_beta, precision_recall
from metrics.reuse import Reuse
from metrics.similarity import Array, ExactMatch, Similarity
from metrics.table import Table


class _Matches(NamedTuple):
    tables: Sequence[Table]
    """Kept so that their identities stay theirs."""
    positions: dict[int | None, int]
    precision: Array
    recall: Array


@dataclass(frozen=True)
class Utility:
    """The mean F-beta of row headers, column headers and cells. A beta below 1 favours precision."""

    similarity: Similarity = field(default_factory=ExactMatch)
    beta: float = 1.0
    cells_only: bool = False

    def __post_init__(self) -> None:
        require(0 < self.beta <= 1000, "beta must be above 0 and at most 1000")

    def between(self, hypotheses: Sequence[Table], references: Sequence[Table]) -> Array:
        """A row per hypothesis and a column per reference."""
        return self._mean_f(*precision_recall(hypotheses, references, self.similarity))

    def expected(
        self, tables: Sequence[Table], reuse: Reuse | None = None, weights: Array | None = None
    ) -> Array:
        """Each table's mean utility against all of them, itself included. `weights` sum to 1.

        `reuse` must be for one text.
        """
        utilities = self._mean_f(*self._within(tables, reuse or Reuse()))
        return utilities.sum(axis=1) / len(tables) if weights is None else utilities @ weights

    def _mean_f(self, precision: Array, recall: Array) -> Array:
        if self.cells_only:
            precision, recall = precision[-1:], recall[-1:]
        total: Array = f_beta(precision, recall, self.beta).sum(axis=0)
        return total / len(precision)

    def _within(self, tables: Sequence[Table], reuse: Reuse) -> tuple[Array, Array]:
        """Precision and recall do not depend on beta, and a smaller pool's are part of a larger one's."""
        if reuse.is_idle:
            return precision_recall(tables, tables, self.similarity)
        # By identity, since hashing a table takes as long as matching it.
        names = [id(table) if table.rows else None for table in tables]
        known: list[_Matches] = reuse.get(self.similarity.signature) or []
        for matches in known:
            if all(map(matches.positions.__contains__, names)):
                at = np.array(list(map(matches.positions.__getitem__, names)))
                return matches.precision.take(at, 1).take(at, 2), matches.recall.take(at, 1).take(at, 2)
        precision, recall = precision_recall(tables, tables, self.similarity)
        known = [*known, _Matches(tables, {name: at for at, name in enumerate(names)}, precision, recall)]
        reuse.put(self.similarity.signature, known, sum(2 * matches.recall.nbytes for matches in known))
        return precision, recall
