"""Where the rows that a user worked on are in the method's present answer."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from harness.corrections.grouping import Earlier, Grouping, Present
from harness.corrections.handles import ONLY
from harness.corrections.history import History, RowHistory
from harness.corrections.matching import Matches, match
from harness.corrections.sameness import Text
from harness.corrections.shapes import NAME, PARENT, Shape, Version, answer_hash, shape_for, version_of
from harness.runs.corrections import StoredRow, StoredTable, Values
from strategies.evidence.grounding import Grounding

Answers = Mapping[str, list[StoredTable]]
"""The method's earlier answers, by their hashes."""


@dataclass
class Placement:
    shape: Shape | None
    """None if its table is gone."""
    table: StoredTable | None = None
    """Its table as it was."""
    at: int | None = None
    is_sure: bool = False
    """Without this, `at` is at best a row with the same values."""
    candidates: tuple[int, ...] = ()


def place_rows(
    history: History, answers: Answers, shapes: list[Shape], grounding: Grounding
) -> dict[str, Placement]:
    """By handle. No two share a row: the one that was seen last has it."""
    present = [shape.stored() for shape in shapes if shape.planned or shape.found]
    now = answer_hash(present)
    by_answer = defaultdict[str, list[RowHistory]](list)
    placements: dict[str, Placement] = {}
    for row in history.in_use():
        placements[row.handle] = Placement(None)
        if row.seen:
            by_answer[now if now in row.seen else next(reversed(row.seen))].append(row)
    taken = set[tuple[Shape | None, int]]()
    order = {answer: at for at, answer in enumerate(history.answers)}
    for answer in sorted(by_answer, key=lambda own: (own != now, -order[own])):
        tables = present if answer == now else answers.get(answer, [])
        moves = None if answer == now else _Moves(history, answer, tables, shapes, grounding)
        for row in by_answer[answer]:
            name, at = row.seen[answer]
            table = next((own for own in tables if own.name == name), None)
            placement = Placement(shape_for(name, tables, shapes), table)
            if placement.shape and placement.shape.is_one_row and row.handle.startswith(ONLY):
                placement.at, placement.is_sure = 0 if placement.shape.rows() else None, True
            elif moves:
                moves.place(row, placement)
            else:
                placement.at, placement.is_sure = at, at is not None
            if placement.at is not None and (placement.shape, placement.at) in taken:
                placement = Placement(placement.shape, table, candidates=(placement.at,))
            elif placement.at is not None:
                taken.add((placement.shape, placement.at))
            placements[row.handle] = placement
    return placements


@dataclass
class _Matched:
    positions: dict[str, int] = field(default_factory=dict)
    """By handle, among the earlier rows."""
    matches: Matches = field(default_factory=Matches)
    removed: frozenset[int] = frozenset()


class _Moves:
    """From one earlier answer to the present one."""

    def __init__(
        self,
        history: History,
        answer: str,
        tables: list[StoredTable],
        shapes: list[Shape],
        grounding: Grounding,
    ) -> None:
        self._answer, self._tables, self._shapes = answer, tables, shapes
        self._source, self._text = grounding.source, Text(grounding)
        self._rows = defaultdict[str, list[RowHistory]](list)
        for row in history.rows_under(answer):
            self._rows[row.seen[answer][0]].append(row)
        self._matched: dict[str, _Matched] = {}

    def place(self, row: RowHistory, placement: Placement) -> None:
        matched = self._table(row.seen[self._answer][0])
        if (position := matched.positions.get(row.handle)) is not None:
            matches = matched.matches
            placement.at = matches.sure.get(position, matches.alike.get(position))
            placement.is_sure = position in matches.sure
            placement.candidates = matches.candidates.get(position, ())

    def _table(self, name: str) -> _Matched:
        if name not in self._matched:
            self._matched[name] = _Matched()  # so that a file in which a table is its own parent ends
            if shape := shape_for(name, self._tables, self._shapes):
                table = next((own for own in self._tables if own.name == name), None)
                self._matched[name] = self._match(table or StoredTable(name, tuple(shape.columns), []), shape)
        return self._matched[name]

    def _match(self, table: StoredTable, shape: Shape) -> _Matched:
        parents = self._table(table.parent) if table.parent and shape.parent else _Matched()
        earlier = []
        for stored, family in zip(table.rows, _families(table, self._tables), strict=True):
            method = self._translated(version_of(stored), table, shape) | _under(stored.parent, parents)
            earlier.append(Earlier(method, method, stored.parent in parents.removed, family))
        positions = {}
        for row in self._rows[table.name]:
            at = row.seen[self._answer][1]
            if at is None and row.added and not row.removed:
                offered = version_of(row.added.offered) if row.added.offered else {}
                at = len(earlier)
                earlier.append(Earlier(None, self._translated(offered, table, shape)))
            if at is not None and 0 <= at < len(earlier):
                positions[row.handle] = at
                said = version_of(row.checked[1]) if row.checked else {}
                said |= {column: change.new for column, change in row.cells.items() if column != PARENT}
                user = earlier[at].user | self._translated(said, table, shape)
                if PARENT in row.cells:
                    user |= _under(parents.positions.get(row.cells[PARENT].new[0]), parents)
                earlier[at].user = {column: values for column, values in user.items() if values}
                earlier[at].is_added = bool(row.added)
                earlier[at].is_removed = bool(row.removed) or (
                    earlier[at].is_removed and PARENT not in row.cells
                )
        now = [own.stored() for own in self._shapes]
        ours = now[self._shapes.index(shape)]
        present = [
            Present(_with_parent(row) if table.parent else version_of(row), family)
            for row, family in zip(ours.rows, _families(ours, now), strict=True)
        ]
        columns = [""] if table.kind == "record" else table.columns
        shared = (shape.column_for(column, table.corner) for column in (NAME, *columns))
        had_names = bool(table.corner) or not table.planned
        common = [own for at, own in enumerate(shared) if own is not None and (at or had_names)]
        common += [PARENT] if table.parent else []
        one_each = shape.kind == "record" or (shape.single and table.single)
        removed = frozenset(at for at, row in enumerate(earlier) if row.is_removed)
        return _Matched(positions, match(Grouping(earlier, present, common, self._text, one_each)), removed)

    def _translated(self, version: Version, table: StoredTable, shape: Shape) -> Version:
        """In the present columns, and their types' written forms."""
        translated = {}
        for name, values in version.items():
            if (column := shape.column_for(name, table.corner)) is not None:
                translated[column] = self._written(values, shape, column)
        return translated

    def _written(self, values: Values, shape: Shape, column: str) -> Values:
        if (planned := shape.fields.get(column)) is None:
            return values
        return tuple(planned.canonical(value, self._source) or value for value in values)


def _with_parent(row: StoredRow) -> Version:
    return version_of(row) | ({} if row.parent is None else {PARENT: (str(row.parent),)})


def _under(parent: int | None, parents: _Matched) -> Version:
    """A parent without a sure match is none of the present ones."""
    if parent is None:
        return {}
    return {PARENT: (str(parents.matches.sure.get(parent, f"earlier {parent}")),)}


def _families(table: StoredTable, tables: Sequence[StoredTable], depth: int = 8) -> list[frozenset[str]]:
    """For each row, the values in the rows that belong to it."""
    families: list[set[str]] = [set() for _ in table.rows]
    for child in (own for own in tables if own.parent == table.name and depth):
        for row, below in zip(child.rows, _families(child, tables, depth - 1), strict=True):
            if row.parent is not None and 0 <= row.parent < len(families):
                families[row.parent].update(below, *version_of(row).values())
    return list(map(frozenset, families))
