"""The edits that one document's saved rows stand for."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from harness.corrections.edits import (
    AddRow,
    Check,
    Confirm,
    Edit,
    RemoveRow,
    RenameRow,
    SetCell,
    Uncheck,
    Values,
)
from harness.corrections.shapes import titles
from harness.runs.records import Prediction
from harness.spreadsheet_text import CHECKED
from harness.views.workbook.lines import Line, SheetPlan
from harness.views.workbook.marks import ORIGIN_FILLS, fills_of, is_vouched_for
from harness.views.workbook.pairing import Pair
from harness.views.workbook.saved import Remarks, SavedRow
from harness.views.workbook.ticks import tick
from harness.views.workbook.typed_cells import plain, values_in
from harness.views.workbook.xlsx_cells import CUT
from metrics.errors import InputError, require
from strategies.tables.findings import FoundTable
from strategies.tables.links import labels
from strategies.tables.rows import WHOLE_DOCUMENT


@dataclass
class Document:
    """Its part of a saved workbook."""

    shown: Prediction
    is_planned: bool
    """Whether a schema laid it out."""
    pairs: list[Pair] = field(default_factory=list)
    """Those without a row were removed."""
    added: list[tuple[SheetPlan, SavedRow]] = field(default_factory=list)
    """Parents come before their children."""
    checked: bool | None = None
    """If that was changed in Status."""
    is_whole: bool = True
    """Whether the user had all its lines before them."""


class Differences:
    def __init__(self, document: Document, remarks: Remarks) -> None:
        self._document, self._shown, self._remarks = document, document.shown, remarks
        self._names = dict(zip(map(id, self._shown.tables), titles(self._shown.tables), strict=True))
        self._rows = defaultdict[tuple[SheetPlan, int], list[Pair]](list)
        for pair in document.pairs:
            self._rows[pair.line.plan, pair.line.at].append(pair)
        self._ticks = {pair: tick(pair.row, pair.line.plan, remarks) for pair in document.pairs if pair.row}

    def edits(self) -> list[Edit]:
        edits = [edit for pairs in self._rows.values() for edit in self._of_row(pairs)]
        edits += (edit for plan, row in self._document.added for edit in self._of_new_row(plan, row))
        edits.sort(key=lambda edit: isinstance(edit, RemoveRow))  # after their children were moved away
        checked = self._checked()
        if checked and not self._shown.checked:
            return [*edits, Check()]
        if checked is False:
            return [*edits, Uncheck()]
        return edits if self._shown.checked else [*edits, *self._confirmations()]

    def _checked(self) -> bool | None:
        if self._document.checked is not None:
            return self._document.checked
        ticks = list(self._ticks.values())
        if self._shown.checked:
            return False if False in ticks else None
        is_new = any(own is True and not _was_ticked(pair.line) for pair, own in self._ticks.items())
        is_new = is_new or any(
            tick(row, plan, self._remarks) is True and not row.ref for plan, row in self._document.added
        )
        return True if is_new and self._document.is_whole and all(own is True for own in ticks) else None

    def _confirmations(self) -> Iterator[Edit]:
        for pair, ticked in self._ticks.items():
            line, table = pair.line, pair.line.plan.table
            if ticked is False and pair.row and _was_ticked(line):
                remark = f"Emptying {CHECKED} takes back no correction; undo those in the review page"
                self._remarks.add(remark, pair.row.place)
            if not (ticked and pair.row):
                continue
            fills = fills_of(line)
            for position in range(len(fills)) if ticked is True else ticked:
                is_open = fills[position] not in ORIGIN_FILLS.values() and position not in pair.changed
                is_seen = pair.row.cells[position] is not None and not line.depth
                if is_open and is_seen and line.plan.fields[position].name != table.link:
                    yield from self._confirmed(line, position)

    def _confirmed(self, line: Line, position: int) -> Iterator[Edit]:
        if _is_name(line, position):
            if line.found.kind == "matrix":
                yield RenameRow(self._name(line), line.at, line.found.rows[line.at])
        elif (address := _address(line, position))[0] is not None:
            yield Confirm(self._name(line), *address)

    def _name(self, line: Line) -> str:
        return self._names[id(line.found)]

    def _of_row(self, pairs: list[Pair]) -> Iterator[Edit]:
        """A row may lie over several lines."""
        line = pairs[0].line
        if not any(pair.row for pair in pairs):
            yield from self._removed(line)
            return
        changed = {at for pair in pairs for at in (pair.changed if pair.row else _filled(pair.line))}
        for position in sorted(changed):
            if _is_name(line, position):
                names = [self._values(pair, 0) for pair in pairs if pair.row and 0 in pair.changed]
                if names and line.found.kind == "matrix":
                    yield RenameRow(self._name(line), line.at, "".join(names[0]))
                continue
            cells = [pair.row.cells[position] or "" for pair in pairs if pair.row]
            if any(cell.startswith(CUT) for cell in cells):
                place = next(pair.row.place for pair in pairs if pair.row)
                self._remarks.add("Cells that were cut can only be changed in the review page", place)
            else:
                yield from self._set(pairs, position)

    def _set(self, pairs: list[Pair], position: int) -> Iterator[Edit]:
        """Without a schema, the lines may hold what were different columns or attributes."""
        cells = defaultdict[tuple[int | None, str], Values](tuple)
        first = pairs[0].line
        for pair in pairs:
            line = pair.line if pair.line.cells[position] else first
            cells[_address(line, position)] += self._values(pair, position)
        for (at, column), values in cells.items():
            if at is None:
                yield AddRow(self._name(first), first.plan.fields[position].name, {"": values})
            else:
                yield SetCell(self._name(first), at, column, values)

    def _values(self, pair: Pair, position: int) -> Values:
        shown, cell = pair.line.cells[position], pair.row.cells[position] if pair.row else ""
        if pair.row and position not in pair.changed:
            return tuple(finding.value for finding in shown)
        return values_in(cell or "", shown, pair.line.plan.fields[position])

    def _removed(self, line: Line) -> Iterator[Edit]:
        name = self._name(line)
        if line.found.kind == "record":
            yield from (RemoveRow(name, at) for at in range(len(line.found.rows)))
            return
        for row, link in self._children(line.plan) if line.plan.label else ():
            require(
                link != plain(line.label),
                f"{row.place} belongs to the row {line.label} of {name}, which was deleted. "
                "Delete it too, or name another row",
            )
        yield RemoveRow(name, line.at)

    def _children(self, parent: SheetPlan) -> Iterator[tuple[SavedRow, str]]:
        rows = [(pair.line.plan, pair.row) for pair in self._document.pairs if pair.row]
        for plan, row in (*rows, *self._document.added):
            if plan.table.parent == parent.table.name:
                yield row, plain(row.cells[bool(plan.table.key)] or "")

    def _of_new_row(self, plan: SheetPlan, row: SavedRow) -> Iterator[Edit]:
        table, pairs = plan.table, zip(plan.fields, row.cells, strict=False)
        cells = {column.name: values_in(cell or "", [], column) for column, cell in pairs}
        name = "".join(cells.pop(table.key.name)) if table.key else ""
        parent = self._parent(plan, row, "".join(cells.pop(table.link))) if table.link else None
        cells = {column: values for column, values in cells.items() if values}
        own = [pair for pair in self._document.pairs if pair.line.plan is plan]
        title = self._name(own[0].line) if own else table.name
        if table.has_one_row and not table.parent:
            require(
                not any(pair.row for pair in own)
                and sum(other is plan for other, _ in self._document.added) == 1,
                f"{row.place} is a second row for {row.document}, but {table.name} has one for each document",
            )
        if self._document.is_planned or (table.key and name != WHOLE_DOCUMENT):
            yield AddRow(title, name, cells, parent)
        else:
            yield from (AddRow(title, attribute, {"": values}) for attribute, values in cells.items())

    def _parent(self, plan: SheetPlan, row: SavedRow, label: str) -> int:
        """Rows that are added follow those that were shown."""
        found = next((own for own in self._shown.tables if own.name == plan.table.parent), None)
        names = [{plain(own)} for own in _labels(found)]
        for other, new in self._document.added:
            if other.table.name == plan.table.parent:
                values = [
                    cell
                    for column, cell in zip(other.fields, new.cells, strict=False)
                    if cell and column.name != other.table.link
                ]
                names.append({plain(cell) for cell in (*values[:1], new.cells[-1]) if cell})
        fitting = [at for at, own in enumerate(names) if plain(label) in own or not label]
        if len(fitting) != 1:
            raise InputError(
                f"{row.place}: under {plan.table.link}, {label[:60]!r} names {len(fitting)} rows of "
                f"{plan.table.parent}. It must name one by what that has in the same column"
            )
        return fitting[0]


def _labels(found: FoundTable | None) -> list[str]:
    return labels(found.as_rows().rows, found.columns[0] if found.parents else None) if found else []


def _is_name(line: Line, position: int) -> bool:
    return position == 0 and line.plan.table.key is not None


def _filled(line: Line) -> list[int]:
    return [position for position, shown in enumerate(line.cells) if shown]


def _was_ticked(line: Line) -> bool:
    return is_vouched_for(line, fills_of(line))


def _address(line: Line, position: int) -> tuple[int | None, str]:
    """The row's position and the column, as the document's table has them. None is for a new attribute."""
    if shown := line.cells[position]:
        return shown[0].at, shown[0].column
    found = line.found
    headers = found.rows if found.kind == "record" else found.columns
    at = next((at for at, header in enumerate(headers) if line.plan.position(header) == position), None)
    if found.kind == "record":
        return at, ""
    return line.at, line.plan.fields[position].name if at is None else headers[at]
