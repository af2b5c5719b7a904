"""Which of a contest's options the labels bear out."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from metrics.similarity import Array
from metrics.table import Table
from strategies.selectors.base import Pool
from strategies.selectors.calibration.contest import Contest
from strategies.tables.ballot import Ballot, Line

_Values = Counter[tuple[str, str]]
"""A row's columns and values, with their copies."""
_MOST_COMPARED = 32


class Graded(NamedTuple):
    """One table of a labelled example, respelt."""

    pool: Pool
    contest: Contest
    gold: Table
    right: Array


def outcomes(contest: Contest, gold: Table) -> Array:
    """In a matrix, an option without a column stands for its row."""
    truths, right = _paired(contest.ballot, gold), []
    for seat, option in contest.options:
        truth, key = truths.get(seat.line), (seat.column, option.value)
        if truth is None or (gold.kind == "matrix" and not seat.column):
            right.append(truth is not None)
        else:
            right.append(truth[key] > 0)
            truth[key] -= 1
    return np.array(right, bool)


def _paired(ballot: Ballot, gold: Table) -> dict[Line, _Values]:
    """Each gold row goes to one line of its name: where several share that, to the one most like it."""
    rows, lines = defaultdict[str, list[_Values]](list), defaultdict[str, list[Line]](list)
    is_counted = ballot.line_up.counted  # then a skipped row has renamed all after it
    for name, cells in gold.all_rows():
        rows["" if is_counted else name].append(Counter(cell[1:] for cell in cells))
    for line in sorted(ballot.lines, key=lambda line: -line.votes):
        lines["" if is_counted else line.name].append(line)
    paired = {}
    for name, own in lines.items():
        if name and len(own) == len(rows[name]) == 1:
            paired[own[0]] = rows[name][0]
        elif rows[name]:
            paired.update(_by_content(ballot, own, rows[name]))
    return paired


def _by_content(ballot: Ballot, lines: list[Line], rows: list[_Values]) -> Iterator[tuple[Line, _Values]]:
    """Rows that need no correction go first, and then the closest pairs."""
    copies = defaultdict[frozenset[tuple[str, str]], list[_Values]](list)
    for row in rows:
        copies[frozenset(row)].append(row)
    open_lines = []
    for line in lines:
        leaders = frozenset((seat.column, seat.options[0].value) for seat in ballot.seats_of[line])
        if copies[leaders]:
            yield line, copies[leaders].pop()
        else:
            open_lines.append(line)
    open_rows = dict(enumerate(row for own in copies.values() for row in own))
    holders = defaultdict[tuple[str, str], list[int]](list)
    for at, row in open_rows.items():
        for key in row:
            holders[key].append(at)
    shared = Counter(
        (line, at)
        for line in open_lines
        for seat in ballot.seats_of[line]
        for option in seat.options
        for at in holders[seat.column, option.value][:_MOST_COMPARED]
    )
    done = set[Line]()
    for (line, at), _ in shared.most_common():
        if line not in done and at in open_rows:
            done.add(line)
            yield line, open_rows.pop(at)
