"""The regression of a calibration in format 1. Such files still work, but none is fitted now."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

import numpy as np
from msgspec import Struct

from metrics.errors import require
from metrics.numbering import numbered, numbering
from metrics.similarity import Array
from metrics.table import Cell
from strategies.selectors.base import Pool
from strategies.selectors.calibration.contest import Contest
from strategies.tables.ballot import Seat

HitRate = tuple[float, float]
"""How many cells were right, and how many there were, each weighted by its support."""
_PRIOR = 2.0  # cells' worth of the wider rate that a narrower one starts from
_ROUNDING = 0.01


class History(Struct):
    """How cells have fared: all of them, by column, and by column and value."""

    overall: HitRate = (0.0, 0.0)
    columns: dict[str, HitRate] = {}
    values: dict[str, dict[str, HitRate]] = {}

    def __post_init__(self) -> None:
        by_value = (rate for own in self.values.values() for rate in own.values())
        rates = (self.overall, *self.columns.values(), *by_value)
        if not all(-_ROUNDING <= right <= given + _ROUNDING for right, given in rates):
            raise ValueError("a share of right cells is not between 0 and 1")

    def features(self, cells: Sequence[Cell]) -> Array:
        nothing: HitRate = (0.0, 0.0)
        headers = [column or row for row, column, _ in cells]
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


class Format1(Struct, tag="format 1"):
    history: History
    models: list[str]
    weights: list[float]
    bias: float

    @staticmethod
    def contest(pool: Pool) -> Contest:
        return Contest(pool.ballot, pool.ballot.seats)

    def chances(self, pool: Pool, contest: Contest) -> Array:
        from_pool, from_history = (
            _pool_features(pool, contest, self.models),
            self.history.features(contest.cells),
        )
        # How a column has fared also changes what support is worth.
        features = np.concatenate([from_pool, from_history, from_history[[0, 3]] * from_pool[0]]).T
        require(
            features.shape[1] == len(self.weights),
            "selector.path: the calibration has the wrong number of weights",
        )
        return np.asarray(1 / (1 + np.exp(-np.clip(features @ self.weights + self.bias, -30, 30))))


def _pool_features(pool: Pool, contest: Contest, models: Sequence[str]) -> Array:
    """A row per feature and a column per option: from the votes, the text and the models."""
    cells, support, seats = contest.cells, contest.support, contest.seats
    leading = np.zeros(seats.max() + 1)
    np.maximum.at(leading, seats, support)
    same_value = numbered(((cell[0] if cell[1] else "", cell[2]) for cell in cells), numbering(), len(cells))
    mentions = map(pool.grounding.find, cells)
    stated, with_row, with_column = np.array(
        [(1, mention.with_row, mention.with_column) if mention else (0, 0, 0) for mention in mentions]
    ).T
    return np.array(
        [
            support,
            np.log(support),
            support == 1,
            leading[seats] - support,
            np.bincount(seats, support)[seats] - support,
            np.bincount(same_value, support)[same_value] - support,
            _share_filling(contest, lambda seat: seat.line),
            _share_filling(contest, lambda seat: seat.column),
            stated,
            with_row,
            with_column,
            stated * support,
            [pool.grounding.share_present(cell[2]) for cell in cells],
            np.log([len(cell[2]) for cell in cells]),
            [cell[2].isdigit() for cell in cells],
            np.full(len(cells), np.log(support.sum())),
            *(contest.support_from(model, pool) for model in models),
        ]
    )


def _share_filling(contest: Contest, header: Callable[[Seat], Hashable]) -> Array:
    """The share of the samples that have any value under each option's row, or column."""
    ballot, voters = contest.ballot, defaultdict[Hashable, int](int)
    for seat in ballot.seats:
        voters[header(seat)] |= seat.voters
    by_seat = np.array([voters[header(seat)].bit_count() for seat in ballot.seats])
    return by_seat[contest.seats] / len(ballot.samples)
