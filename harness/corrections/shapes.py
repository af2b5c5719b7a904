"""A document's tables as corrections see them: rows of values by column, under their present names."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import msgspec

from harness.runs.corrections import StoredRow, StoredTable, Values
from metrics.table import Kind, distinct_names, name_key
from strategies.reading.wanted import loose
from strategies.tables.findings import FoundTable
from strategies.tables.links import link_column
from strategies.tables.rows import WHOLE_DOCUMENT
from strategies.tables.schema import Column, Schema, TableSchema

NAME, PARENT = "\0name", "\0parent"
"""A row's name and its parent count as two more cells, in columns that no table can have."""
Version = dict[str, Values]
"""A row's cells by column, without the blanks."""
_WORDS = 80  # characters that describe a row


@dataclass(eq=False)
class Shape:
    """One table: how it is laid out, and the rows that it has."""

    name: str
    columns: list[str]
    kind: Kind = "matrix"
    corner: str = ""
    parent: str | None = None
    single: bool = False
    planned: bool = False
    fields: dict[str, Column] = field(default_factory=dict)
    """The schema's, with the key under `NAME`."""
    children: tuple[str, ...] = ()
    found: FoundTable | None = None

    @property
    def has_names(self) -> bool:
        return bool(self.corner) or not self.planned

    @property
    def is_one_row(self) -> bool:
        return self.single and not self.parent and len(self.found.rows if self.found else ()) < 2

    @property
    def link(self) -> str | None:
        return link_column(self.parent) if self.parent else None

    def column_for(self, column: str, corner: str = "") -> str | None:
        """What a column of an earlier table is here. That table's rows were named under `corner`."""
        if column == PARENT:
            return PARENT if self.parent else None
        if column == NAME:
            return (corner and self._alike(corner)) or (NAME if self.has_names else None)
        if self.kind == "record":
            return None if column else ""
        if (alike := self._alike(column)) is not None:
            return alike
        if column in self.children:  # where a check misses a child row
            return column
        return NAME if self.corner and loose(column) == loose(self.corner) else None

    def _alike(self, column: str) -> str | None:
        if column in self.columns:
            return column
        alike = [own for own in self.columns if loose(own) == loose(column)]
        return alike[0] if len(alike) == 1 else None

    def rows(self) -> list[StoredRow]:
        if not (found := self.found):
            return []
        homes = found.parents or (None,) * len(found.rows)
        rows = [StoredRow(name, {}, home) for name, home in zip(found.rows, homes, strict=True)]
        for finding in found.cells:
            if finding.at is not None and finding.column != self.link:
                cells = rows[finding.at].cells
                cells[finding.column] = (*cells.get(finding.column, ()), finding.value)
        return rows

    def stored(self) -> StoredTable:
        layout = self.kind, self.corner, self.parent, self.single, self.planned
        return StoredTable(self.name, tuple(self.columns), self.rows(), *layout)

    @classmethod
    def like(cls, table: StoredTable) -> "Shape":
        """Without its rows."""
        layout = table.kind, table.corner, table.parent, table.single, table.planned
        return cls(table.name, list(table.columns), *layout)


def shapes_of(tables: Sequence[FoundTable], schema: Schema | None) -> list[Shape]:
    """With a schema, all its tables; parents come before their children."""
    if schema:
        found = {table.name: table for table in tables}
        return [_planned(table, schema, found.get(table.name)) for table in schema.tables]
    return [
        Shape(name, list(table.columns), table.kind, table.corner, found=table)
        for name, table in zip(titles(tables), tables, strict=True)
    ]


def titles(tables: Sequence[FoundTable]) -> list[str]:
    """Without a schema, two tables may share a name. The second then goes by "NAME (2)"."""
    return distinct_names([table.name for table in tables])


def _planned(table: TableSchema, schema: Schema, found: FoundTable | None) -> Shape:
    fields = {column.name: column for column in table.columns}
    return Shape(
        table.name,
        list(fields),
        corner=table.key.name if table.key else "",
        parent=table.parent,
        single=table.has_one_row,
        planned=True,
        fields=fields | ({NAME: table.key} if table.key else {}),
        children=tuple(child.name for child in schema.children(table)),
        found=found,
    )


def shape_for(name: str, earlier: Sequence[StoredTable], shapes: Sequence[Shape]) -> Shape | None:
    """What one of the `earlier` tables is now: by its name or, where a model chose that, by its columns."""
    table = next((own for own in earlier if own.name == name), None)
    named = [shape for shape in shapes if shape.name == name] or [
        shape for shape in shapes if _key(shape.name) == _key(name)
    ]
    names = [own.name for own in earlier] + [shape.name for shape in shapes]
    has_namesakes = any(own.endswith(" (2)") for own in names)
    if table is None or (len(named) == 1 and (named[0].planned or not has_namesakes)):
        return named[0] if len(named) == 1 else None
    columns, others = _columns(table.columns), {_key(own.name) for own in earlier if own is not table}
    alike = [shape for shape in shapes if _columns(shape.columns) == columns and shape.kind == table.kind]
    if sum(_columns(own.columns) == columns for own in earlier) > 1:
        return named[0] if len(named) == 1 and named[0] in alike else None
    if not has_namesakes:
        alike = [shape for shape in alike if _key(shape.name) not in others]
    return alike[0] if len(alike) == 1 else None


def _key(name: str) -> str:
    return loose(name_key(name))


def _columns(columns: Iterable[str]) -> set[str]:
    return set(map(loose, columns))


def version_of(row: StoredRow) -> Version:
    has_name = row.name not in ("", WHOLE_DOCUMENT)
    return ({NAME: (row.name,)} if has_name else {}) | row.cells


def in_words(version: Version) -> str:
    """A row's name or, without one, its first values."""
    values = version.get(NAME) or [v for column, own in version.items() if column != PARENT for v in own]
    text = " ".join(", ".join(values).split())
    return text if len(text) <= _WORDS else f"{text[: _WORDS - 1]}…"


def answer_hash(tables: Sequence[StoredTable]) -> str:
    return hashlib.sha256(msgspec.json.encode(tables)).hexdigest()[:16]
