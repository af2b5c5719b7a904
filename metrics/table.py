"""The table type."""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, TypeVar

T = TypeVar("T")
Kind = Literal["matrix", "record"]
Cell = tuple[str, str, str]
"""Row, column and value. In a record the row is the attribute and the column is empty."""

_TRAILING_TABLE = re.compile(r"(^|[ _-])(?i:table)$|(?<=[a-z])Table$")
COMPONENTS: dict[Kind, tuple[str, ...]] = {"matrix": ("row", "col", "cell"), "record": ("row", "cell")}


@dataclass(frozen=True, slots=True)
class Table:
    """Ordered sets of row headers, column headers and non-empty cells."""

    name: str = ""
    rows: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    cells: tuple[Cell, ...] = ()
    kind: Kind = "matrix"
    corner: str = field(default="", compare=False)
    """What the row headers are called. Shown, never scored."""

    @classmethod
    def matrix(cls, lines: Sequence[Sequence[str]], name: str = "") -> "Table":
        """A header line, then one line per row. Short lines are padded and long ones cut."""
        if not lines or not lines[0]:
            return cls(name)
        corner, *columns = lines[0]
        body = [line for line in lines[1:] if any(line)]
        cells = [
            (line[0], column, value)
            for line in body
            for column, value in zip(columns, line[1:], strict=False)
            if value
        ]
        if "" in columns and not any(cell[1] == "" for cell in cells):
            columns = [column for column in columns if column]
        rows = [line[0] for line in body]
        return cls(name, _distinct(rows), _distinct(columns), _distinct(cells), "matrix", corner)

    @classmethod
    def record(cls, pairs: Iterable[Sequence[str]]) -> "Table":
        """Attribute and value pairs. An attribute may have several values."""
        kept = [(attribute, "", value) for attribute, value in pairs if attribute or value]
        cells = [cell for cell in kept if cell[2]]
        return cls("", _distinct([cell[0] for cell in kept]), (), _distinct(cells), "record")

    @property
    def is_empty(self) -> bool:
        """True without rows, or for a matrix without columns."""
        return not (self.rows and (self.columns or self.kind == "record"))

    @property
    def key(self) -> str:
        return name_key(self.name)

    def with_cells(self, cells: Iterable[Cell]) -> "Table":
        """The same name and kind, holding these cells and only the headers that they need."""
        kept = _distinct(cells)
        columns = _distinct([cell[1] for cell in kept]) if self.kind == "matrix" else ()
        return replace(self, rows=_distinct([cell[0] for cell in kept]), columns=columns, cells=kept)

    def lines(self) -> list[list[str]]:
        """The inverse of `matrix` and `record`. Rival values of one cell go on further lines."""
        values: dict[tuple[str, str], list[str]] = {}
        for row, column, value in self.cells:
            values.setdefault((row, column), []).append(value)
        columns = self.columns if self.kind == "matrix" else ("",)
        lines = [[self.corner, *columns]] if self.kind == "matrix" else []
        for row in self.rows:
            stacks = [values.get((row, column), []) for column in columns]
            for depth in range(max([1, *map(len, stacks)])):
                lines.append([row, *(stack[depth] if depth < len(stack) else "" for stack in stacks)])
        return lines

    def markdown(self, blank: str = "") -> str:
        """Pipe rows, with `blank` in the empty cells."""
        rows = [[_escape(text) for text in line] for line in self.lines()]
        rows = [[row[0], *(text or blank for text in row[1:])] for row in rows]
        lines = [f"| {' | '.join(row)} |" for row in rows]
        if self.kind == "matrix":
            lines.insert(1, "|" + "---|" * len(rows[0]))
        return "\n".join(lines)

    def __str__(self) -> str:
        return f"### {self.name}\n{self.markdown()}" if self.name else self.markdown()

    def _repr_html_(self) -> str:
        markup = [f"<table><caption>{html.escape(self.name)}</caption>"]
        for number, line in enumerate(self.lines()):
            tag = "th" if number == 0 and self.kind == "matrix" else "td"
            header, *values = map(html.escape, line)
            markup.append(f"<tr><th>{header}</th>{''.join(f'<{tag}>{v}</{tag}>' for v in values)}</tr>")
        return "".join(markup) + "</table>"


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    """A table's name for pairing: without case or a trailing "table"."""
    return _TRAILING_TABLE.sub("", name.strip()).casefold()


def _distinct(items: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(items))


def _escape(text: str) -> str:
    return " ".join(text.replace("|", "\\|").splitlines())
