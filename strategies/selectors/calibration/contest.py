"""The options of one table that get a probability, as arrays."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from metrics.similarity import Array, Indices
from metrics.table import Cell
from strategies.selectors.base import Pool
from strategies.tables.ballot import Ballot, Option, Seat

_LETTERS, _DIGITS = re.compile(r"[^\W\d]+"), re.compile(r"\d+")
_SHAPE_LENGTH = 9


@lru_cache(maxsize=16384)
def keys_of(header: str, value: str) -> tuple[str, str, str]:
    """For its shape under the header ("0 a 0" for "4 May 2010"), for it under the header, and under any."""
    shape = _LETTERS.sub("a", _DIGITS.sub("0", value))[:_SHAPE_LENGTH]
    return f"{header} ~ {shape}", f"{header} = {value}", f"= {value}"


class Contest:
    def __init__(self, ballot: Ballot, seats: Sequence[Seat], least: int = 1) -> None:
        """An option with fewer than `least` votes takes no part."""
        self.ballot = ballot
        self.options: list[tuple[Seat, Option]] = []
        self.cells: list[Cell] = []
        votes, numbers, number = list[int](), list[int](), 0
        for seat in seats:
            before = len(votes)
            for option in seat.options:
                if (count := option.voters.bit_count()) >= least:
                    self.options.append((seat, option))
                    self.cells.append((seat.line.name, seat.column, option.value))
                    votes.append(count)
                    numbers.append(number)
            number += len(votes) > before
        self.votes = np.array(votes)
        self.support = self.votes / len(ballot.samples)
        self.seats: Indices = np.array(numbers, int)
        """The number of each option's seat, in ascending order."""
        axis = int(ballot.model.kind == "matrix")
        self.headers = [cell[axis] for cell in self.cells]
        """Each option's column, or in a record its attribute."""

    @cached_property
    def keys(self) -> list[Sequence[str]]:
        """Each of `keys_of`, for all options."""
        return list(zip(*map(keys_of, self.headers, [cell[2] for cell in self.cells]), strict=True))

    @cached_property
    def is_number(self) -> NDArray[np.bool_]:
        return np.array([cell[2].isdigit() for cell in self.cells])

    def support_from(self, model: str, pool: Pool) -> Array:
        """The share of this model's samples that give each option."""
        own = sum(1 << at for at, sample in enumerate(pool.samples) if sample.model == model)
        return np.array([(option.voters & own).bit_count() for _, option in self.options]) / max(
            own.bit_count(), 1
        )

    def shared_out(self, chances: Array) -> Array:
        """Rivals share one cell between them."""
        return np.asarray(chances / np.maximum(np.bincount(self.seats, chances), 1)[self.seats])

    def likeliest(self, chances: Array) -> Indices:
        """Of each seat; of equals, the first."""
        by_seat_then_chance = np.lexsort((-chances, self.seats))
        return by_seat_then_chance[np.searchsorted(self.seats, np.arange(self.seats[-1] + 1))]
