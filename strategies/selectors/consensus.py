"""Build the table with the highest expected F-beta out of the values that samples wrote.

Nearly linear in the number of cells: see `strategies.tables.merging` and `maximizer`.
"""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from metrics.errors import require
from strategies.selectors.base import Pool
from strategies.selectors.maximizer import from_samples
from strategies.tables.ballot import DISCOUNT, Ballot, Line, Option, Seat
from strategies.tables.building import Selection, build, standing_lines
from strategies.tables.merging import incidence
from strategies.tables.rows import WHOLE_DOCUMENT

_PER_WORD = -0.2  # the power of its length by which a value is less likely to be right to the letter


@dataclass(frozen=True)
class Consensus:
    beta: float = 1.0
    discount: float = DISCOUNT
    keeps_one = True

    def __post_init__(self) -> None:
        require(0 < self.beta <= 1000, "beta must be above 0 and at most 1000")
        require(0 <= self.discount < 1, "discount must be at least 0 and below 1")

    def __call__(self, pool: Pool) -> Selection:
        ballot, standing = pool.ballot, standing_lines(pool.ballot)
        leaders = {seat: ballot.leader(seat) for seat in ballot.seats}
        if pool.has_schema and self.beta == 1 and len(pool.rows) > 2:
            return self._row_by_row(ballot, leaders, standing)
        due = {seat for seat in leaders if self.beta >= 1 and _is_due(seat, pool)}
        kept = {seat for seat in due if seat.line in standing}
        if len(pool.rows) == 2 and self.beta == 1:
            # Neither can outvote the other, and both their union and their overlap can be worse than one.
            chosen = kept | {seat for seat in leaders if seat.voters & 1}
        else:
            chosen = self._maximize(ballot, leaders, kept)
        lines = {seat.line for seat in chosen}  # a row comes whole or not at all
        for seat in due:
            is_agreed_row = bool(seat.column) and seat.line.votes > 1
            if seat.line in lines and (pool.has_schema or is_agreed_row):
                chosen.add(seat)
        return build(ballot, {seat: leaders[seat] for seat in chosen}, standing)

    def _row_by_row(self, ballot: Ballot, leaders: dict[Seat, Option], standing: set[Line]) -> Selection:
        """Rows first, and then each cell by its own votes, so that no column of a schema sways another."""
        n, lines = len(ballot.samples), ballot.lines
        if len(standing) < len(lines):
            sizes = np.array([len(rows.rows) for rows in ballot.samples])
            trust = [self._discounted(line.votes, n) / n for line in lines]
            shares = incidence([line.draft.voters for line in lines], n) * np.array(trust)
            is_kept = np.array([line in standing for line in lines])
            standing = {lines[at] for at in from_samples(sizes, shares, self.beta, is_kept).tolist()}

        def is_chosen(seat: Seat) -> bool:
            is_everywhere = seat.line.name == WHOLE_DOCUMENT  # even in the samples that leave it blank
            lead = 2 * seat.voters.bit_count() - (n if is_everywhere else seat.line.votes)
            beats_blank = lead > 0 or (lead == 0 and seat.options[0].votes > 1)
            return beats_blank and (is_everywhere or seat.line in standing)

        chosen = {seat: leader for seat, leader in leaders.items() if is_chosen(seat)}
        return build(ballot, chosen, {line for line in standing if line.name != WHOLE_DOCUMENT})

    def _maximize(self, ballot: Ballot, leaders: dict[Seat, Option], kept: set[Seat]) -> set[Seat]:
        if len(kept) == len(leaders):
            return kept
        n, seats = len(ballot.samples), list(leaders)
        sizes = np.array([rows.size for rows in ballot.samples])
        trust = [self._trust(seat, option, ballot, n) / n for seat, option in leaders.items()]
        shares = incidence([option.voters for option in leaders.values()], n) * np.array(trust)
        is_kept = np.array([seat in kept for seat in seats])
        return {seats[at] for at in from_samples(sizes, shares, self.beta, is_kept).tolist()}

    def _trust(self, seat: Seat, option: Option, ballot: Ballot, n: int) -> float:
        """The chance that a value is right, if the truth is a sample that has it."""
        votes = option.votes
        # A value that needed lining up is likelier to be a fact than to be spelt the right way.
        literal = ballot.as_written(seat, option, (seat.line.name, seat.column, option.value))
        spelling = sqrt((literal.bit_count() or 1) / votes)
        brevity = (option.value.count(" ") + 1) ** _PER_WORD if votes < n else 1
        return self._discounted(votes, n) * spelling * brevity

    def _discounted(self, votes: int, n: int) -> float:
        """What one of so many votes is worth, against one of a unanimous pool's."""
        return (1 - self.discount / votes) / (1 - self.discount / n)


def _is_due(seat: Seat, pool: Pool) -> bool:
    """Most of the samples that list its row gave the cell a value, so a blank would be the worst answer.

    Without a schema the header is a guess too. A matrix's cell then needs two samples that agree, or
    all to fill it. A record's needs both, unless most agree.
    """
    under_its_header = pool.ballot.column_voters.get(seat.column, -1)
    filled = (seat.voters & under_its_header).bit_count()
    if 2 * filled <= seat.line.votes:
        return False
    n, agreeing = len(pool.samples), (seat.options[0].voters & under_its_header).bit_count()
    if pool.has_schema or agreeing == seat.line.votes:
        return True
    if seat.column:
        return agreeing > 1 or filled == n
    return 2 * agreeing > n or (agreeing > 1 and filled == n)
