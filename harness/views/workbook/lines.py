"""A document's tables as lines of the sheets that all documents share. Every export is laid out by this."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from msgspec import Struct

from harness.runs.records import Prediction
from harness.views.workbook.layout import header_of, titled
from metrics.table import name_key
from strategies.tables.findings import Finding, FoundTable
from strategies.tables.links import labels, link_column
from strategies.tables.rows import WHOLE_DOCUMENT
from strategies.tables.schema import Column, Schema, TableSchema


class SheetPlan:
    """The columns of one table's sheet, after `id`."""

    def __init__(self, table: TableSchema, is_parent: bool) -> None:
        self.table = table
        linked = replace(table, columns=(Column(table.link), *table.columns)) if table.link else table
        self.fields = linked.fields
        """Any key, any link to the parent's row, and the table's columns."""
        self.label = link_column(table.name) if is_parent else None
        """A parent's rows end with the labels by which its children name them."""
        self.header = ["id", *(field.name for field in self.fields), *filter(None, [self.label])]
        self._positions = {
            name: position
            for position, column in enumerate(linked.columns, bool(table.key))
            for name in (column.name.casefold(), column.name)
        }

    def position(self, header: str) -> int | None:
        """Among the `fields`."""
        found = self._positions.get(header)
        return self._positions.get(header.casefold()) if found is None else found


class Line(Struct, gc=False):
    plan: SheetPlan
    found: FoundTable
    at: int
    """Its row's position in `found`. A record lies across one row."""
    depth: int
    """A row takes further lines if it has several values in a column that holds no lists."""
    cells: list[list[Finding]]
    """For each of the plan's fields, the values shown. A row's name is a finding too."""
    blanks: dict[int, Finding]
    """By field, where a value is disputed or, with an `origin`, where a user wants none."""
    label: str = ""

    def texts(self) -> list[str]:
        """A list has a member a line."""
        return ["\n".join([finding.value for finding in shown]) for shown in self.cells]


class Stray(Struct, gc=False):
    """A value that is past the limits on sheets and columns, or has no place in a nested schema."""

    table: str
    row: str
    column: str
    value: str


class Lines:
    def __init__(self, layout: Schema) -> None:
        parents = {table.parent for table in layout.tables}
        self._plans = {name_key(own.name): SheetPlan(own, own.name in parents) for own in layout.tables}
        self.plans = list(self._plans.values())

    def of(self, prediction: Prediction) -> Iterator[Line | Stray]:
        for title, found in titled(prediction):
            yield from _of_table(prediction, title, found, self._plans.get(name_key(title)))
            yield from (Stray("", "", stray.column, stray.value) for stray in found.unplaced)


def _of_table(
    prediction: Prediction, title: str, found: FoundTable, plan: SheetPlan | None
) -> Iterator[Line | Stray]:
    across = found.kind == "record"
    rows = [(WHOLE_DOCUMENT, found.cells)] if across else zip(found.rows, found.by_row(), strict=True)
    blanks: defaultdict[int | None, dict[int, Finding]] = defaultdict(dict)
    for name, blank in (*prediction.disputed, *prediction.blanks):
        if plan and name == found.name and (position := plan.position(header_of(blank, found))) is not None:
            blanks[0 if across else blank.at][position] = blank
    vouched = (finding for name, finding in prediction.names if name == found.name)
    names = {finding.at: finding for finding in (*found.doubtful_names, *vouched)}
    own = labels(found.as_rows().rows, plan.table.link) if plan and plan.label else []
    for at, (row, findings) in enumerate(rows):
        stacks: list[list[Finding]] = [[] for _ in plan.fields] if plan else []
        for finding in findings:
            header = header_of(finding, found)
            if plan and (position := plan.position(header)) is not None:
                stacks[position].append(finding)
            else:
                yield Stray(title, row, header, finding.value)
        if plan:
            if plan.table.key:
                stacks[0].append(names.get(at) or Finding(row, found.corner, row, 1.0, at))
            for depth, cells in enumerate(_unstacked(stacks, plan)):
                yield Line(plan, found, at, depth, cells, blanks[at], own[at] if own else "")


def _unstacked(stacks: list[list[Finding]], plan: SheetPlan) -> list[list[list[Finding]]]:
    """A list stands whole on the row's first line, and the row's name on each."""
    if max(map(len, stacks), default=0) <= 1:
        return [stacks]
    pairs = list(zip(plan.fields, stacks, strict=True))

    def shown(field: Column, stack: list[Finding], depth: int) -> list[Finding]:
        if field is plan.table.key:
            return stack
        if field.many:
            return [] if depth else stack
        return stack[depth : depth + 1]

    depths = max([1, *(len(stack) for field, stack in pairs if not field.many)])
    return [[shown(field, stack, depth) for field, stack in pairs] for depth in range(depths)]
