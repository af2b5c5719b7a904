"""What is known about a cell before its label is seen."""

from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct

from metrics.numbering import numbered, numbering
from metrics.similarity import Array
from metrics.table import Cell
from strategies.evidence.grounding import grounding
from strategies.selectors.base import Pool
from strategies.selectors.line_up import Ballot

Tally = tuple[float, float]
"""How many cells were right, and how many there were, each weighted by its support."""
_PRIOR = 2.0  # cells' worth of the wider rate that a narrower one starts from


def header_of(cell: Cell) -> str:
    return cell[1] or cell[0]


class History(Struct):
    """How cells have fared: all of them, by column, and by column and value."""

    overall: Tally = (0.0, 0.0)
    columns: dict[str, Tally] = {}
    values: dict[str, dict[str, Tally]] = {}

    @classmethod
    def of(cls, outcomes: Iterable[tuple[Cell, float, bool]]) -> "History":
        def plus(tally: Tally | None, weight: float, right: bool) -> Tally:
            hits, total = tally or (0.0, 0.0)
            return hits + weight * right, total + weight

        history = cls()
        for cell, weight, right in outcomes:
            header = header_of(cell)
            history.overall = plus(history.overall, weight, right)
            history.columns[header] = plus(history.columns.get(header), weight, right)
            if not cell[2].isdigit():  # which number it is says nothing
                values = history.values.setdefault(header, {})
                values[cell[2]] = plus(values.get(cell[2]), weight, right)
        return history

    def features(self, cells: Sequence[Cell]) -> Array:
        nothing: Tally = (0.0, 0.0)
        headers = list(map(header_of, cells))
        column = np.array([self.columns.get(header, nothing) for header in headers]).reshape(-1, 2)
        value = np.array(
            [
                self.values.get(header, {}).get(cell[2], nothing)
                for header, cell in zip(headers, cells, strict=True)
            ]
        ).reshape(-1, 2)
        overall = (self.overall[0] + 1) / (self.overall[1] + 2)
        by_column = (column[:, 0] + _PRIOR * overall) / (column[:, 1] + _PRIOR)
        by_value = (value[:, 0] + _PRIOR * by_column) / (value[:, 1] + _PRIOR)
        return np.array(
            [
                _logit(by_column),
                _logit(by_value) - _logit(by_column),
                np.log1p(column[:, 0]),
                column[:, 0] > 0,
                value[:, 0] > 0,
            ]
        )


def _logit(rate: Array) -> Array:
    return np.log(rate / (1 - rate))


def pool_features(pool: Pool, ballot: Ballot, models: Sequence[str]) -> Array:
    """A row per feature and a column per cell: from the votes, the text and the models."""
    cells, n = ballot.cells, len(pool.tables)
    support = ballot.votes / n
    slots = ballot.slots
    leading = np.zeros(slots.max() + 1)
    np.maximum.at(leading, slots, support)
    shares = []
    for axis in (0, 1):
        ids = numbered((cell[axis] for cell in cells), numbering(), len(cells))
        has = np.zeros((n, ids.max() + 1))
        samples, members = ballot.incidence.nonzero()
        has[samples, ids[members]] = 1
        shares.append(has.mean(axis=0)[ids])
    same_value = numbered(((cell[0] if cell[1] else "", cell[2]) for cell in cells), numbering(), len(cells))
    index = grounding(pool.text)
    stated, with_row, with_column = np.array(
        [
            (1, mention.with_row, mention.with_column) if (mention := index.find(cell)) else (0, 0, 0)
            for cell in cells
        ]
    ).T
    by_model = np.array([[sample.model == model for sample in pool.samples] for model in models], dtype=float)
    by_model = by_model.reshape(len(models), n)
    return np.array(
        [
            support,
            np.log(support),
            support == 1,
            leading[slots] - support,
            np.bincount(slots, support)[slots] - support,
            np.bincount(same_value, support)[same_value] - support,
            *shares,
            stated,
            with_row,
            with_column,
            stated * support,
            [index.share_present(cell[2]) for cell in cells],
            np.log([len(cell[2]) for cell in cells]),
            [cell[2].isdigit() for cell in cells],
            np.full(len(cells), np.log(ballot.incidence.sum() / n)),
            *(by_model @ ballot.incidence / np.maximum(by_model.sum(axis=1, keepdims=True), 1)),
        ]
    )


def all_features(from_pool: Array, from_history: Array) -> Array:
    """A row per cell. How a column has fared also changes what support is worth."""
    return np.concatenate([from_pool, from_history, from_history[[0, 3]] * from_pool[0]]).T
