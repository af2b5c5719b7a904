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
from strategies.tables.ballot import DISCOUNT, Ballot, Option, Seat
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
        ballot, standing = pool.ballot, standing_lines(pool.ballot)
        leaders = {seat: ballot.leader(seat) for seat in ballot.seats}
        due = {seat for seat in leaders if self.beta >= 1 and _is_due(seat, pool)}
        kept = {seat for seat in due if seat.line in standing}
        if len(pool.rows) == 2 and self.beta == 1:
            # Neither can outvote the other, and both their union and their overlap can be worse than one.
            chosen = kept | {seat for seat in leaders if seat.voters & 1}
        else:
            chosen = self._maximize(ballot, leaders, kept)
        if pool.has_schema:  # a row comes whole or not at all
            lines = {seat.line for seat in chosen}
            chosen |= {seat for seat in due if seat.line in lines}
        return build(ballot, {seat: leaders[seat] for seat in chosen}, standing)

    def _maximize(self, ballot: Ballot, leaders: dict[Seat, Option], kept: set[Seat]) -> set[Seat]:
        n, seats = len(ballot.samples), list(leaders)
        by_size: defaultdict[int, int] = defaultdict(int)
        for sample, table in enumerate(ballot.samples):
            by_size[sum(len(cells) for _, cells in table.rows)] |= 1 << sample
        votes = [[(o.voters & voters).bit_count() for o in leaders.values()] for voters in by_size.values()]
        shares = np.multiply(votes, [self._trust(*leader, ballot) / n for leader in leaders.items()])
        empty, is_kept = by_size.get(0, 0).bit_count() / n, np.array([seat in kept for seat in seats], bool)
        return {seats[at] for at in from_samples(np.array(list(by_size)), shares, self.beta, empty, is_kept)}

    def _trust(self, seat: Seat, option: Option, ballot: Ballot) -> float:
        """The chance that a value is right, if the truth is a sample that has it."""
        n, votes = len(ballot.samples), option.votes
        # A value that needed lining up is likelier to be a fact than to be spelt the right way.
        literal = ballot.as_written(seat, option, (seat.line.name, seat.column, option.value))
        spelling = sqrt(max(1, literal.bit_count()) / votes)
        brevity = (option.value.count(" ") + 1) ** _PER_WORD if votes < n else 1
        return (1 - self.discount / votes) / (1 - self.discount / n) * spelling * brevity


def _is_due(seat: Seat, pool: Pool) -> bool:
    """Most of the samples that list its row gave the cell a value, so a blank would be the worst answer.

    Without a schema the header is a guess too. A matrix's cell then needs two samples that agree, or
    all to fill it. A record's needs both, unless most agree.
    """
    n, under_its_header = len(pool.rows), pool.ballot.column_voters.get(seat.column, -1)
    filled = (seat.voters & under_its_header).bit_count()
    agreeing = (seat.options[0].voters & under_its_header).bit_count()
    if 2 * filled <= seat.line.votes:
        return False
    if pool.has_schema or agreeing == seat.line.votes:
        return True
    if seat.column:
        return agreeing > 1 or filled == n
    return 2 * agreeing > n or (agreeing > 1 and filled == n)
