"""Build the table with the highest expected F-beta out of the values that samples wrote.

Nearly linear in the number of cells: see `strategies.tables.merging` and `maximizer`.
"""

from collections import defaultdict
from dataclasses import dataclass
from math import sqrt

import numpy as np

from metrics.errors import require
from strategies.selectors.base import Pool
from strategies.selectors.maximizer import from_samples
from strategies.tables.ballot import DISCOUNT, Ballot, Line, Option, Seat
from strategies.tables.building import Selection, build, standing_lines

_PER_WORD = -0.2  # the power of its length by which a value is less likely to be right to the letter


@dataclass(frozen=True)
class Consensus:
    beta: float = 1.0
    discount: float = DISCOUNT

    def __post_init__(self) -> None:
        require(0 < self.beta <= 1000, "beta must be above 0 and at most 1000")
        require(0 <= self.discount < 1, "discount must be at least 0 and below 1")

    def __call__(self, pool: Pool) -> Selection:
        ballot, n = pool.ballot, len(pool.rows)
        seats, standing = ballot.seats, standing_lines(ballot)
        leaders = [ballot.leader(seat) for seat in seats]
        kept = [self.beta >= 1 and _must_be_filled(seat, standing, pool) for seat in seats]
        if n == 2 and self.beta == 1:
            # Neither can outvote the other, and both their union and their overlap can be worse than one.
            chosen = [at for at, seat in enumerate(seats) if kept[at] or seat.voters & 1]
        else:
            by_size: defaultdict[int, int] = defaultdict(int)
            for sample, table in enumerate(pool.rows):
                by_size[sum(len(cells) for _, cells in table.rows)] |= 1 << sample
            votes = [
                [(leader.voters & voters).bit_count() for leader in leaders] for voters in by_size.values()
            ]
            trust = [
                self._trust(seat, leader, ballot) / n for seat, leader in zip(seats, leaders, strict=True)
            ]
            sizes, empty = np.array(list(by_size)), by_size.get(0, 0).bit_count() / n
            chosen = from_samples(
                sizes, np.multiply(votes, trust), self.beta, empty, np.array(kept, bool)
            ).tolist()
        return build(ballot, {seats[at]: leaders[at] for at in chosen}, standing)

    def _trust(self, seat: Seat, option: Option, ballot: Ballot) -> float:
        """The chance that a value is right, if the truth is a sample that has it."""
        n, votes = len(ballot.samples), option.votes
        # A value that needed lining up is likelier to be a fact than to be spelt the right way.
        spelling = sqrt(max(1, ballot.as_written(seat, option).bit_count()) / votes)
        brevity = (option.value.count(" ") + 1) ** _PER_WORD if votes < n else 1
        return (1 - self.discount / votes) / (1 - self.discount / n) * spelling * brevity


def _must_be_filled(seat: Seat, standing: set[Line], pool: Pool) -> bool:
    """Most of the samples that list its row gave the cell a value, so a blank would be the worst answer.

    Without a schema the header is a guess too, so some must also agree on the value: two in a matrix,
    and in a record most.
    """
    under_its_header = pool.ballot.column_voters.get(seat.column, -1)
    if seat.line not in standing or 2 * (seat.voters & under_its_header).bit_count() <= seat.line.votes:
        return False
    agreeing = (seat.options[0].voters & under_its_header).bit_count()
    if pool.has_schema or agreeing == seat.line.votes:
        return True
    return agreeing > 1 if seat.column else 2 * agreeing > len(pool.rows)
