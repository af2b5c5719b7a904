"""What is known about a cell before its label is seen."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np
from msgspec import Struct

from metrics.numbering import numbered, numbering
from metrics.similarity import Array
from metrics.table import Cell
from strategies.selectors.base import Pool
from strategies.tables.ballot import Ballot, Seat

HitRate = tuple[float, float]
"""How many cells were right, and how many there were, each weighted by its support."""
_PRIOR = 2.0  # cells' worth of the wider rate that a narrower one starts from


def header_of(cell: Cell) -> str:
    return cell[1] or cell[0]


class History(Struct):
    """How cells have fared: all of them, by column, and by column and value."""

    overall: HitRate = (0.0, 0.0)
    columns: dict[str, HitRate] = {}
    values: dict[str, dict[str, HitRate]] = {}

    @classmethod
    def of(cls, outcomes: Iterable[tuple[Cell, float, bool]]) -> "History":
        def plus(so_far: HitRate | None, weight: float, right: bool) -> HitRate:
            hits, total = so_far or (0.0, 0.0)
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
        nothing: HitRate = (0.0, 0.0)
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


class Contest:
    """A ballot's options as arrays, in the order of `Ballot.options`."""

    def __init__(self, ballot: Ballot) -> None:
        self.ballot, self.options = ballot, list(ballot.options())
        self.cells: list[Cell] = [
            (seat.line.name, seat.column, option.value) for seat, option in self.options
        ]
        self.support = np.array([option.votes for _, option in self.options]) / len(ballot.samples)
        self.seats = np.arange(len(ballot.seats)).repeat([len(seat.options) for seat in ballot.seats])


def pool_features(pool: Pool, contest: Contest, models: Sequence[str]) -> Array:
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
            *(_support_from(model, pool, contest) for model in models),
        ]
    )


def _share_filling(contest: Contest, header: Callable[[Seat], Hashable]) -> Array:
    """The share of the samples that have any value under each option's row, or column."""
    ballot, voters = contest.ballot, defaultdict[Hashable, int](int)
    for seat in ballot.seats:
        voters[header(seat)] |= seat.voters
    by_seat = np.array([voters[header(seat)].bit_count() for seat in ballot.seats])
    return by_seat[contest.seats] / len(ballot.samples)


def _support_from(model: str, pool: Pool, contest: Contest) -> list[float]:
    own = sum(1 << at for at, sample in enumerate(pool.samples) if sample.model == model)
    return [(option.voters & own).bit_count() / max(own.bit_count(), 1) for _, option in contest.options]


def all_features(from_pool: Array, from_history: Array) -> Array:
    """A row per cell. How a column has fared also changes what support is worth."""
    return np.concatenate([from_pool, from_history, from_history[[0, 3]] * from_pool[0]]).T
