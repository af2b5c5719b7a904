"""Probabilities for a table of the user's schema. Without labels they select just what `Consensus` does."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from metrics.similarity import Array
from strategies.selectors.base import Pool
from strategies.selectors.calibration.contest import Contest
from strategies.selectors.calibration.effects import Spreads, with_effects
from strategies.selectors.calibration.outcomes import Graded
from strategies.selectors.calibration.regression import Design, Regression, regress, sigmoid
from strategies.selectors.consensus import Consensus
from strategies.tables.ballot import Line, Option, Seat
from strategies.tables.building import Selection, build, due_seats
from strategies.tables.rows import WHOLE_DOCUMENT

ROW = ""
"""The column of the seat that says whether a row is there at all."""
PRIOR = {"consensus": 0.5, "lead": 6.0}
_SPREADS = Spreads(column=0.9, shape=0.8, value=1.2, model=1.5)


class SchemaModel(Struct, tag="schema"):
    regression: Regression
    models: list[str]

    @staticmethod
    def contest(pool: Pool) -> Contest:
        ballot = pool.ballot
        rows = [
            _row_seat(line, seats) for line, seats in ballot.seats_of.items() if line.name != WHOLE_DOCUMENT
        ]
        return Contest(ballot, [*rows, *ballot.seats])

    def chances(self, pool: Pool, contest: Contest) -> Array:
        """That of a value is given its row."""
        return sigmoid(self.regression.log_odds(_design(pool, contest, self.models)))


def _row_seat(line: Line, seats: Sequence[Seat]) -> Seat:
    """A row without a key goes by its first value, so that labels can teach that "Subtotal" is no row."""
    label = line.name or (seats[0].options[0].value if seats else "")
    return Seat(line, ROW, [Option(label, line.draft.voters, {})], line.draft.voters)


def fit(labelled: Sequence[Graded], models: list[str]) -> SchemaModel:
    """The values of a row that should not be there say nothing of their columns."""
    designs, outcomes = [], []
    for pool, contest, _, right in labelled:
        seats = [seat for seat, _ in contest.options]
        wrong = {seat.line for seat, hit in zip(seats, right, strict=True) if seat.column == ROW and not hit}
        counts = np.array([seat.column == ROW or seat.line not in wrong for seat in seats])
        designs.append(_design(pool, contest, models).only(counts))
        outcomes.append(right[counts])
    return SchemaModel(regress(designs, np.concatenate(outcomes), PRIOR), models)


def select_rows_first(contest: Contest, chances: Array, beta: float) -> Selection:
    """Rows first, and then each cell by itself, so that no column sways another."""
    enough = 1 / (1 + beta**2)
    filled = np.bincount(contest.seats, chances)
    rows: dict[Line, float] = {}
    chosen, probabilities = {}, {}
    for number, at in enumerate(contest.likeliest(chances).tolist()):  # the rows' seats come first
        seat, option = contest.options[at]
        if seat.column == ROW:
            rows[seat.line] = float(chances[at])
        elif filled[number] > enough and (of_its_row := rows.get(seat.line, 1.0)) > enough:
            chosen[seat], probabilities[option] = option, float(chances[at]) * of_its_row
    seats_of = contest.ballot.seats_of
    # A row with neither a name nor a value would be a blank line.
    standing = {
        line for line, chance in rows.items() if chance > enough and (line.name or not seats_of[line])
    }
    return build(contest.ballot, chosen, standing)._replace(probabilities=probabilities)


def _design(pool: Pool, contest: Contest, models: Sequence[str]) -> Design:
    n = len(pool.rows)
    asked = [
        n if seat.column == ROW or seat.line.name == WHOLE_DOCUMENT else seat.line.votes
        for seat, _ in contest.options
    ]
    side, lead = np.where(_by_consensus(pool, contest), 1, -1), contest.votes / asked - 0.5
    stated = np.array([pool.grounding.states(value) for _, _, value in contest.cells], float)
    features = {
        "bias": np.ones(len(side)),
        "consensus": side.astype(float),
        "lead": lead * (side * lead > 0),
        "not stated": 1 - stated,
    }
    return with_effects(features, stated, pool, contest, models, _SPREADS)


def _by_consensus(pool: Pool, contest: Contest) -> list[bool]:
    """Whether it takes each option or, in a row that it leaves out, would take it with the row."""
    ballot, selection = pool.ballot, Consensus()(pool)
    rows = dict(zip(selection.lines, selection.rows.rows, strict=True))
    taken = Counter((line, *cell[1:]) for line, (_, cells) in rows.items() for cell in cells)
    left_out = (line for line in ballot.lines if line not in rows and line.name != WHOLE_DOCUMENT)
    due = (seat for line in left_out for seat in due_seats(ballot, line))
    taken.update((seat.line, seat.column, ballot.leader(seat).value) for seat in due)
    found = []
    for seat, option in contest.options:
        key = seat.line, seat.column, option.value
        found.append(seat.line in rows if seat.column == ROW else taken[key] > 0)
        taken[key] -= 1  # a list may have further copies
    return found
