"""A user's schema: which tables and columns to fill, and how their values are checked."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from metrics.table import Table, name_key
from strategies.reading.grid import Grid
from strategies.reading.wanted import loose
from strategies.tables import values
from strategies.tables.notation.source import NO_SOURCE, Source
from strategies.tables.rows import WHOLE_DOCUMENT, Rows
from strategies.tables.values import DateOrder, DecimalMark, ValueType

PLACEHOLDER = "..."
"""What the prompt shows in place of a value. A model that copies it has found none."""


@dataclass(frozen=True)
class Column:
    name: str
    type: ValueType = "text"
    description: str = ""
    choices: tuple[str, ...] = ()
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None

    def canonical(self, text: str, source: Source = NO_SOURCE) -> str | None:
        """The value's one written form, or None if it does not fit the type or is ambiguous."""
        match self.type:
            case "integer":
                return values.integer(text, self.decimal, source)
            case "number":
                return values.number(text, self.decimal, source)
            case "money":
                return values.money(text, self.decimal, source)
            case "percent":
                return values.percent(text, self.decimal, source)
            case "date":
                return values.iso_date(text, self.date_order, source)
            case "boolean":
                return values.boolean(text)
            case "choice":
                alike = [choice for choice in self.choices if choice.casefold() == text.casefold()]
                return text if text in alike else next(iter(alike), None)
        return text


ValueReader = Callable[[Column, str], str | None]


def _if_numeral(column: Column, text: str) -> str | None:
    return column.canonical(text) if isinstance(text, values.Numeral) else None


@dataclass(frozen=True)
class TableSchema:
    name: str
    columns: tuple[Column, ...]
    key: Column | None = None
    """What names a row."""
    description: str = ""
    many_rows: bool = False
    """Without this or a key, a document has a single row."""

    @property
    def has_one_row(self) -> bool:
        return not (self.key or self.many_rows)

    @property
    def fields(self) -> tuple[Column, ...]:
        return (self.key, *self.columns) if self.key else self.columns

    def positions(self, header: Sequence[str]) -> list[int | None]:
        """Where each field stands in a header line."""
        exact = {name: position for position, name in reversed(list(enumerate(header)))}
        alike = {loose(name): position for name, position in exact.items()}
        found = [exact.get(field.name, alike.get(loose(field.name))) for field in self.fields]
        if self.key and found[0] is None and 0 not in found:
            found[0] = 0
        return found

    def conform(self, grids: Sequence[Grid], read: ValueReader) -> Rows:
        """The schema's columns with checked values. A value that does not fit stays as written."""
        body = [row for grid in grids for row in self._checked(grid.lines, read) if any(row)]
        if self.has_one_row and len(grids) > 1 and body:
            stacks = [set(stack) - {""} for stack in zip(*body, strict=True)]
            if all(len(stack) < 2 for stack in stacks):  # its fields came in several parts
                body = [[next(iter(stack), "") for stack in stacks]]
        if not self.key:
            body = [[WHOLE_DOCUMENT if self.has_one_row else "", *row] for row in body]
        header = [self.key.name if self.key else "", *(column.name for column in self.columns)]
        return Rows.matrix([header, *body], self.name)

    def _checked(self, lines: Sequence[Sequence[str]], read: ValueReader) -> Iterator[list[str]]:
        positions, fields = self.positions(lines[0]), self.fields
        for line in lines[1:]:
            texts = ("" if at is None or at >= len(line) else line[at] for at in positions)
            yield [
                "" if text in ("", PLACEHOLDER) else str(read(field, text) or text)
                for field, text in zip(fields, texts, strict=True)
            ]


@dataclass(frozen=True)
class Schema:
    tables: tuple[TableSchema, ...]

    @cached_property
    def field_names(self) -> dict[str, list[str]]:
        return {table.name: [field.name for field in table.fields] for table in self.tables}

    def table(self, name: str) -> TableSchema | None:
        return next((t for t in self.tables if loose(name_key(t.name)) == loose(name_key(name))), None)

    def conform(self, grids: Sequence[Grid], source: Source = NO_SOURCE) -> tuple[Rows, ...] | None:
        """The schema's tables out of what was written; None if that has nothing to do with them."""
        return self._tables(grids, lambda column, text: column.canonical(text, source))

    def lay_out(self, grids: Sequence[Grid]) -> tuple[Rows, ...] | None:
        """For gold whose document is not at hand yet: only a spreadsheet's own numbers are read."""
        return self._tables(grids, _if_numeral)

    def _tables(self, grids: Sequence[Grid], read: ValueReader) -> tuple[Rows, ...] | None:
        filled = [grid for grid in grids if len(grid.lines) > 1]
        found: dict[str, list[Grid]] = {}
        for grid in sorted(filled, key=lambda grid: self.table(grid.name) is None):
            for table in self._homes(grid, found.keys()):
                found.setdefault(table.name, []).append(grid)
        if filled and not found:
            return None
        return tuple(table.conform(found[table.name], read) for table in self.tables if table.name in found)

    def _homes(self, grid: Grid, taken: Collection[str]) -> list[TableSchema]:
        """The tables that a grid is for: by its name, else by its columns."""
        header = set(map(loose, grid.lines[0])) - {""}
        shared = {table: header & {loose(field.name) for field in table.fields} for table in self.tables}
        if named := self.table(grid.name):
            return [named] if shared[named] else []
        is_one_row = len(grid.lines) == 2
        # Another table that happens to share a column does not continue one that is there.
        fitting = [t for t in self.tables if shared[t] and (t.name not in taken or shared[t] == header)]
        fitting.sort(
            key=lambda table: (-len(shared[table]), table.name in taken, table.has_one_row != is_one_row)
        )
        # One flat object may hold the fields of several tables.
        others = [t for t in fitting[1:] if is_one_row and t.has_one_row and shared[t] - shared[fitting[0]]]
        return fitting[:1] + others

    def conform_gold(self, gold: Sequence[Table], text: str = "") -> tuple[Rows, ...] | None:
        """Gold gets the same written forms as predictions, so that 1,200 is right where gold says 1200."""
        return self.conform([Grid(table.name, table.lines()) for table in gold], Source(text))

    def json_schema(self) -> dict[str, Any]:
        """For structured output. Values are strings, so that one that does not fit is not forced to."""

        def closed(properties: dict[str, Any]) -> dict[str, Any]:
            required = list(properties)
            return {
                "type": "object",
                "properties": properties,
                "required": required,
                "additionalProperties": False,
            }

        def rows(table: TableSchema) -> dict[str, Any]:
            row = closed({field.name: {"type": ["string", "null"]} for field in table.fields})
            return {"type": "array", "items": row} | ({"maxItems": 1} if table.has_one_row else {})

        return closed({table.name: rows(table) for table in self.tables})
