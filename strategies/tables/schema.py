"""A user's schema: which tables and columns to fill, and how their values are checked."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from metrics.table import Table, name_key
from strategies.reading.grid import Grid
from strategies.tables import values
from strategies.tables.values import DateOrder, DecimalMark, ValueType

WHOLE_DOCUMENT = "(document)"
"""The row header in a table without a key."""
PLACEHOLDER = "..."
"""What the prompt shows in place of a value. A model that copies it has found none."""


def _loose(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name.casefold())


@dataclass(frozen=True)
class Column:
    name: str
    type: ValueType = "text"
    description: str = ""
    choices: tuple[str, ...] = ()
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None

    def canonical(self, text: str) -> str | None:
        """The value's one written form, or None if it does not fit the type or is ambiguous."""
        match self.type:
            case "integer" | "number":
                number = values.number(text, self.decimal)
                if number is None or (self.type == "integer" and "." in number):
                    return None
                # Written so that reading it again gives the same number.
                if self.decimal == ",":
                    return number.replace(".", ",")
                return number if values.number(number, self.decimal) else number + "0"
            case "date":
                return values.iso_date(text, self.date_order)
            case "boolean":
                return values.boolean(text)
            case "choice":
                alike = [choice for choice in self.choices if choice.casefold() == text.casefold()]
                return text if text in alike else next(iter(alike), None)
        return text


@dataclass(frozen=True)
class TableSchema:
    name: str
    columns: tuple[Column, ...]
    key: Column | None = None
    """What names a row. Without one, a document has a single row."""
    description: str = ""

    @property
    def fields(self) -> tuple[Column, ...]:
        return (self.key, *self.columns) if self.key else self.columns

    def positions(self, header: Sequence[str]) -> list[int | None]:
        """Where each field stands in a header line."""
        exact = {name: position for position, name in reversed(list(enumerate(header)))}
        loose = {_loose(name): position for name, position in exact.items()}
        found = [exact.get(field.name, loose.get(_loose(field.name))) for field in self.fields]
        if self.key and found[0] is None and 0 not in found:
            found[0] = 0
        return found

    def conform(self, lines: Sequence[Sequence[str]]) -> Table:
        """The schema's columns with checked values. A value that does not fit stays as written."""
        positions = self.positions(lines[0])
        rows: list[list[str]] = []
        for line in lines[1:]:
            texts = ["" if at is None or at >= len(line) else line[at] for at in positions]
            texts = ["" if text == PLACEHOLDER else text for text in texts]
            row = [
                text and (field.canonical(text) or text)
                for field, text in zip(self.fields, texts, strict=True)
            ]
            rows.append(row if self.key else [WHOLE_DOCUMENT, *row] if any(row) else [])
        seen: Counter[str] = Counter()
        body = []
        for header, *row in filter(any, dict.fromkeys(map(tuple, rows))):
            seen[header] += 1  # two rows with one key are two rows, not rival values
            body.append([header if seen[header] == 1 else f"{header} ({seen[header]})", *row])
        corner = self.key.name if self.key else ""
        return Table.matrix([[corner, *(column.name for column in self.columns)], *body], self.name)


@dataclass(frozen=True)
class Schema:
    tables: tuple[TableSchema, ...]

    def table(self, name: str) -> TableSchema | None:
        return next((t for t in self.tables if _loose(name_key(t.name)) == _loose(name_key(name))), None)

    def conform(self, grids: Sequence[Grid]) -> tuple[Table, ...] | None:
        """The schema's tables out of what was written; None if that has nothing to do with them."""
        found: dict[str, Table] = {}
        for grid in grids:
            if len(grid.lines) < 2:
                continue
            header = {_loose(name) for name in grid.lines[0]}
            shared = {t: len(header & {_loose(column.name) for column in t.columns}) for t in self.tables}
            named = self.table(grid.name)
            table = named or max(shared, key=shared.__getitem__)
            if shared[table] and (named or table.name not in found):
                found[table.name] = table.conform(grid.lines)
        if not found and any(len(grid.lines) > 1 for grid in grids):
            return None
        return tuple(found[table.name] for table in self.tables if table.name in found)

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
            return {"type": "array", "items": row} | ({} if table.key else {"maxItems": 1})

        return closed({table.name: rows(table) for table in self.tables})
