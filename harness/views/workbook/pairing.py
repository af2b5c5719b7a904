"""Which saved row is which of the lines that were written. What is not certain is an error."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from harness.spreadsheet_text import REF
from harness.views.workbook.baseline import Baseline, line_ref
from harness.views.workbook.lines import Line, Lines, SheetPlan
from harness.views.workbook.saved import Remarks, SavedRow
from harness.views.workbook.typed_cells import (
    comparable,
    has_another_currency,
    held,
    held_now,
    is_unchanged,
    plain,
)
from harness.views.workbook.xlsx_cells import Value
from metrics.errors import InputError, require
from strategies.tables.schema import Schema

SORTED_APART = "Undo the sort or the move, and sort with all columns selected"


@dataclass(eq=False, slots=True)
class Pair:
    """A line that was written, and the row that it is now; None if that was deleted."""

    document: int
    line: Line
    row: SavedRow | None = None
    changed: Sequence[int] = ()
    """Positions among the fields."""

    def changes_in(self, row: SavedRow) -> list[int]:
        key = self.line.plan.table.key
        triples = zip(row.cells, self.line.cells, self.line.plan.fields, strict=False)
        return [
            at
            for at, (cell, shown, column) in enumerate(triples)
            if cell is not None and not is_unchanged(cell, shown, column, column is key)
        ]

    def before(self) -> tuple[Value, ...]:
        key, pairs = self.line.plan.table.key, zip(self.line.cells, self.line.plan.fields, strict=True)
        return tuple(comparable(held(shown, column, column is key).value) for shown, column in pairs)


def values_now(row: SavedRow, plan: SheetPlan) -> tuple[Value, ...]:
    return tuple(held_now(cell or "", column) for cell, column in zip(row.cells, plan.fields, strict=False))


@dataclass
class SheetPairs:
    plan: SheetPlan
    pairs: dict[str, Pair] = field(default_factory=dict)
    """By their refs."""
    added: list[tuple[int, SavedRow]] = field(default_factory=list)
    """With their documents' positions."""
    is_read: bool = False

    def documents_left(self) -> set[int]:
        return {pair.document for pair in self.pairs.values() if pair.row} | {own for own, _ in self.added}


def written_sheets(baseline: Baseline) -> list[SheetPairs]:
    """In the order of the layout, and with no rows yet."""
    lines = Lines(Schema(baseline.header.layout))
    sheets = {plan: SheetPairs(plan) for plan in lines.plans}
    for document, shown in enumerate(baseline.documents):
        for number, line in enumerate(lines.of(shown.prediction)):
            if isinstance(line, Line):
                sheets[line.plan].pairs[line_ref(baseline.header.id, document, number)] = Pair(document, line)
    return list(sheets.values())


def pair_up(sheet: SheetPairs, rows: list[SavedRow], ids: Sequence[str], remarks: Remarks) -> None:
    """`ids` are the documents', in their `plain` form."""
    others = []
    for row in rows:
        is_blank = not any(map(str.strip, filter(None, row.cells)))
        if is_blank and not row.ref:
            continue
        pair = sheet.pairs.get(row.ref)
        require(
            pair or not row.ref,
            f"{row.place}: its {REF} is not one of this sheet's, so it may come from another workbook. "
            f"To add the row as a new one, empty its {REF}",
        )
        if pair and is_blank and not (row.document and pair.changes_in(row) == []):
            continue  # emptied, and so removed
        others += _claim(pair, row) if pair and ids[pair.document] == row.document else [row]
    documents = {name: position for position, name in enumerate(ids)}
    new = defaultdict(list)
    for row in others:
        # A copy may be given to another document. The row itself may not, since a broken sort looks the same.
        if row.ref and (pair := sheet.pairs[row.ref]).row is None:
            raise InputError(
                f"{row.place} has the id {row.document[:60]!r}, but its {REF} is of {ids[pair.document]}. "
                f"{SORTED_APART}; or, to give the row to another document, empty its {REF}"
            )
        if row.document in documents:
            new[documents[row.document]].append(row)
        else:
            remarks.add("Rows without the id of one of the run's documents are not taken up", row.place)
    free = defaultdict(list)
    amounts = [(at, column) for at, column in enumerate(sheet.plan.fields) if column.type == "money"]
    for pair in sheet.pairs.values():
        if pair.row is None:
            free[pair.document].append(pair)
            continue
        for at, column in amounts:
            if at not in pair.changed and has_another_currency(
                pair.row.cells[at] or "", pair.line.cells[at], column
            ):
                remarks.add("A format does not change a currency; type it, as in EUR 12.50", pair.row.place)
    for document, own in new.items():
        sheet.added += ((document, row) for row in _without_a_line(own, free[document], sheet.plan))


def _claim(pair: Pair, row: SavedRow) -> list[SavedRow]:
    """Of a row and its copies, the one that changed least is the line. Returns the other."""
    changed, earlier = pair.changes_in(row), pair.row
    if earlier and len(pair.changed) <= len(changed):
        return [row]
    pair.row, pair.changed = row, changed
    return [earlier] if earlier else []


def _without_a_line(rows: list[SavedRow], free: list[Pair], plan: SheetPlan) -> Iterator[SavedRow]:
    """A row that lost its ref is the line with the same values, or else the only one that it can be."""
    present = [at for at, cell in enumerate(rows[0].cells[: len(plan.fields)]) if cell is not None]
    alike = defaultdict(list)
    for pair in reversed(free):
        before = pair.before()
        alike[tuple(before[at] for at in present)].append(pair)
    rest = []
    for row in rows:
        now = values_now(row, plan)
        if same := alike[tuple(now[at] for at in present)]:
            _claim(same.pop(), row)
        else:
            rest.append(row)
    free = [pair for pair in free if pair.row is None]
    if len(rest) == len(free) == 1:
        is_namesake = plan.table.key and plain(rest[0].cells[0] or "") == plain(free[0].line.texts()[0])
        if is_namesake or (plan.table.has_one_row and not plan.table.parent):
            _claim(free[0], rest.pop())
    yield from rest
