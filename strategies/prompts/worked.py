"""What each step of a worked example should answer, derived from its gold tables."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from metrics.table import Table

_INTEGER = re.compile(r"0|-?[1-9]\d{0,14}", re.ASCII)


def _title(table: Table) -> str:
    return table.name or ("Record" if table.kind == "record" else "Table")


def _key(table: Table) -> str:
    """The field that holds a row's name in JSON."""
    return _title(table) if _title(table) not in table.columns else f"{_title(table)} name"


def statements(tables: Sequence[Table]) -> str:
    return "\n".join(
        f"- The {column} of {row} is {value}." if column else f"- The {row} is {value}."
        for table in tables
        for row, column, value in table.cells
    )


def headers(tables: Sequence[Table]) -> dict[str, Any]:
    """Map&Make's schema."""
    return {
        _title(table): {"row_headers": table.rows, "column_headers": table.columns or ("Value",)}
        for table in tables
    }


def markdown(tables: Sequence[Table], blank: str = "") -> str:
    return "\n\n".join(
        (f"### {_title(table)}\n" if table.kind == "matrix" else "") + table.markdown(blank)
        for table in tables
    )


def groups(tables: Sequence[Table]) -> dict[str, list[str]]:
    """A record has no row names, so its entity is its name, or else its first value."""

    def entities(table: Table) -> list[str]:
        named = [value for attribute, _, value in table.cells if attribute.casefold() == "name"]
        return list(table.rows) if table.kind == "matrix" else (named or [c[2] for c in table.cells])[:1]

    return {_title(table): entities(table) for table in tables}


def rows(tables: Sequence[Table]) -> dict[str, list[dict[str, Any]]]:
    """Coyne and Dong's table format."""

    def typed(value: str) -> str | int | None:
        return int(value) if _INTEGER.fullmatch(value) else value or None

    def objects(table: Table) -> list[dict[str, Any]]:
        if table.kind == "matrix":
            return [
                {_key(table): row, **dict(zip(table.columns, map(typed, values), strict=True))}
                for row, *values in table.lines()[1:]
            ]
        stacks: dict[str, list[Any]] = {}
        for attribute, value in table.lines():
            stacks.setdefault(attribute, []).append(typed(value))
        return [{attribute: stack if len(stack) > 1 else stack[0] for attribute, stack in stacks.items()}]

    return {_title(table): objects(table) for table in tables}


def schemas(tables: Sequence[Table], typed: bool = True) -> list[dict[str, Any]]:
    """Coyne and Dong's schema format. Without `typed` it tells nothing about the values."""

    def properties(table: Table) -> dict[str, Any]:
        matrix = table.kind == "matrix"
        fields: dict[str, list[str]] = {
            name: [] for name in ((_key(table), *table.columns) if matrix else table.rows)
        }
        for row, column, value in table.cells if typed else ():
            fields[column if matrix else row].append(value)
        return {
            name: {"type": "integer" if values and all(map(_INTEGER.fullmatch, values)) else "string"}
            for name, values in fields.items()
        }

    return [{"title": _title(table), "type": "object", "properties": properties(table)} for table in tables]


def tuples(tables: Sequence[Table], counting: bool = False) -> list[list[str]]:
    if counting:
        cells = [cell for table in tables for cell in table.cells if _INTEGER.fullmatch(cell[2])]
        return [[row, column] for row, column, count in cells for _ in range(int(count))]
    return [
        [_title(table), row, column, value] if table.kind == "matrix" else [row, value]
        for table in tables
        for row, column, value in table.cells
    ]


FILTERS: dict[str, Callable[..., Any]] = {
    function.__name__: function for function in (statements, headers, markdown, groups, rows, schemas, tuples)
}
