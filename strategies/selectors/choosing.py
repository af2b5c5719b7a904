"""Run a selector over one example's pools, and say what the samples make of each value that it chose."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from metrics.table import Cell, Table
from strategies.selectors.base import Pool, Selector, Traits, first_best
from strategies.tables.ballot import Line, Option, Seat
from strategies.tables.building import Selection
from strategies.tables.families import tied
from strategies.tables.findings import Finding, FoundTable
from strategies.tables.names import name_of
from strategies.tables.nested_ballot import NestedBallot
from strategies.tables.rows import Rows

MAX_RIVALS = 5
DISPUTED = 0.25
"""A value that was left out is disputed when at least this share of the readable samples have one there."""
_Lookup = Callable[[tuple[str | None, str]], tuple[Seat, Option] | None]
"""From a column and a value as it is spelt to its place on the ballot."""


@dataclass(frozen=True)
class Choice:
    """A selected table, with a finding for each of its values and for each disputed blank."""

    table: Table
    found: FoundTable = field(repr=False)
    disputed: list[Finding] = field(repr=False)
    selection: Selection = field(repr=False)

    def support(self, cell: Cell) -> float:
        """For a cell of the table; of several copies, the first."""
        return self._supports.get(cell, 0.0)

    @property
    def probabilities(self) -> dict[Cell, float]:
        return {
            finding.cell: finding.probability
            for finding in self.found.cells
            if finding.probability is not None
        }

    @cached_property
    def _supports(self) -> dict[Cell, float]:
        return {finding.cell: finding.support for finding in reversed(self.found.cells)}


def choose(
    selector: Selector, pools: Sequence[Pool], drawn: int | None = None, traits: Traits | None = None
) -> list[Choice]:
    """One choice per pool; an empty one where the selector does without the table.

    `drawn` counts the samples, unusable ones too.
    """
    results = selected(selector, pools, traits or Traits.of(selector))
    return [
        described(_on_the_ballot(result, pool), drawn or len(pool.rows))
        for result, pool in zip(results, pools, strict=True)
    ]


def selected(selector: Selector, pools: Sequence[Pool], traits: Traits) -> list[Table | Selection]:
    if traits.whole_output and traits.merits and pools:
        best = first_best(np.sum([traits.merits(pool) for pool in pools], axis=0))
        results: list[Table | Selection] = [pool.tables[best] for pool in pools]
    else:
        results = [selector(pool) for pool in pools]
    if pools and isinstance(pools[0].ballot, NestedBallot):
        return [*tied(list(map(_on_the_ballot, results, pools)))]
    return results


def described(selection: Selection, drawn: int) -> Choice:
    rows, ballot = selection.rows, selection.ballot
    lookup = _in_turn if isinstance(ballot, NestedBallot) else _by_spelling
    if rows.is_empty:
        rows = ballot.model.with_rows((), ())
    findings, filled = [], set()
    for at, ((_, cells), line) in enumerate(zip(rows.rows, selection.lines, strict=False)):
        voted = lookup(ballot.seats_of[line] if line else [])
        for cell in cells:
            if found := voted((ballot.columns.get(cell[1]), cell[2])):
                filled.add(found[0])
                findings.append(_finding(cell, at, *found, selection, drawn))
            else:
                findings.append(Finding(*cell, 0.0, at))
    names = tuple(name for name, _ in rows.rows)
    found_table = FoundTable(
        name=rows.name, kind=rows.kind, corner=rows.corner, rows=names, columns=rows.columns, cells=findings
    )
    if isinstance(ballot, NestedBallot):
        found_table.parents, found_table.unplaced = rows.parents, ballot.unplaced(drawn)
    return Choice(rows.table, found_table, _disputed(selection._replace(rows=rows), filled, drawn), selection)


def _disputed(selection: Selection, filled: set[Seat], drawn: int) -> list[Finding]:
    rows, ballot = selection.rows.rows, selection.ballot
    positions = {line: at for at, line in enumerate(selection.lines[: len(rows)])}
    enough, disputed = DISPUTED * len(ballot.samples), []
    for line, seats in ballot.seats_of.items():
        at = positions.get(line)
        wanted = [seat for seat in seats if seat not in filled and seat.voters.bit_count() >= enough]
        for seat in wanted:
            leader = seat.options[0]
            cell = line.name if at is None else rows[at][0], seat.column, leader.value
            disputed.append(_finding(cell, at, seat, leader, selection, drawn))
        if at is None and not wanted and line.votes >= enough and ballot.model.kind == "matrix":
            disputed.append(Finding(line.name, "", line.name, line.votes / drawn))  # it has only its name
    return disputed


def _on_the_ballot(table: Table | Selection, pool: Pool) -> Selection:
    """A sample's table keeps its rows' places. One that a plug-in built has only their names to go by."""
    if isinstance(table, Selection):
        return table
    ballot = pool.ballot
    if table in pool.tables:
        sample = pool.tables.index(table)
        return Selection(pool.rows[sample], ballot, list(ballot.lines_of(sample)))
    by_name: defaultdict[str, list[Line]] = defaultdict(list)
    for line in reversed(ballot.lines):
        for name in line.names:
            by_name[name].append(line)
    rows = Rows.of(table)
    return Selection(rows, ballot, [by_name[name].pop() if by_name[name] else None for name, _ in rows.rows])


def _in_turn(seats: list[Seat]) -> _Lookup:
    """A list may repeat a value. Each time that it is looked up gives the next copy."""
    copies: defaultdict[tuple[str | None, str], list[tuple[Seat, Option]]] = defaultdict(list)
    for seat in sorted(seats, key=lambda seat: seat.voters.bit_count()):
        for option in seat.options:
            for spelling in option.spellings:
                copies[seat.column, spelling].append((seat, option))
    return lambda key: copies[key].pop() if copies[key] else None


def _by_spelling(seats: list[Seat]) -> _Lookup:
    voted: dict[tuple[str | None, str], tuple[Seat, Option]] = {
        (seat.column, spelling): (seat, option)
        for seat in seats
        for option in seat.options
        for spelling in option.spellings
    }
    return voted.get


def _finding(
    cell: Cell, at: int | None, seat: Seat, option: Option, selection: Selection, drawn: int
) -> Finding:
    row, column, value = cell
    names, votes = seat.line.names, option.voters.bit_count()
    finding = Finding(row, column, value, votes / drawn, at, probability=selection.probabilities.get(option))
    literal = selection.ballot.as_written(seat, option, cell)
    if literal != option.voters:
        finding.as_written = literal.bit_count() / drawn
        for other, voters in option.spellings.items():
            if other != value:
                finding.spellings[other] = voters.bit_count() / drawn
        if len(names) > 1 or row not in names:
            finding.flags = _other_names(row, names)
    if len(seat.options) > 1:
        for rival in seat.options[: MAX_RIVALS + 1]:
            if rival is not option and len(finding.rivals) < MAX_RIVALS:
                finding.rivals[rival.value] = rival.voters.bit_count() / drawn
    return finding


def _other_names(row: str, names: Iterable[str]) -> tuple[str, ...]:
    own = name_of(row).words
    unlike = [name for name in names if own.isdisjoint(name_of(name).words)]
    return (f"its row is also called {', '.join(unlike[:MAX_RIVALS])}",) if unlike else ()
