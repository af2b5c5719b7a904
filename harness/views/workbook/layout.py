"""Which sheets and columns a run's tables make, and the schema that its documents agree on."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from harness.runs.records import Prediction
from metrics.table import distinct_names, name_key
from strategies.tables.findings import Finding, FoundTable
from strategies.tables.notation.numerals import is_ambiguous
from strategies.tables.notation.quantities import quantity
from strategies.tables.notation.source import Source
from strategies.tables.notation.units import COMMON
from strategies.tables.schema import Column, Schema, TableSchema
from strategies.tables.values import NUMERIC_TYPES, ValueType, integer

MAX_SHEETS = 100
MAX_COLUMNS = 500
AGREED = 0.3
"""A table or column is agreed on when this share of the documents (that have the table) has it."""
_TYPES: tuple[ValueType, ...] = ("integer", "number", "percent", "money", "date", "boolean")


def titled(prediction: Prediction) -> list[tuple[str, FoundTable]]:
    """Each table with the name of its sheet. Two tables of one document never share one."""
    titles = distinct_names([table.name or "Table" for table in prediction.tables])
    return list(zip(titles, prediction.tables, strict=True))


def header_of(finding: Finding, table: FoundTable) -> str:
    """A record lies across one row, with its attributes as columns."""
    return finding.row if table.kind == "record" else finding.column


def _plainly_is(kind: ValueType, value: str, source: Source) -> bool:
    """Nobody asked for a type, so it must lose no unit, and no sign may rest on brackets."""
    if kind in NUMERIC_TYPES:
        found = quantity(value, COMMON)
        if found is None or "(" in value:
            return False
        kinds = {"": ("integer", "number"), "%": ("percent",)}.get(found.unit, ("money",))
        # The sheets read "54,910" without its document.
        is_misread = is_ambiguous(found.numeral) and integer(found.numeral, None, source) is None
        if kind not in kinds or is_misread:
            return False
    return Column("", kind).canonical(value) is not None


@dataclass
class _SeenColumn:
    name: str
    documents: int = 0
    types: tuple[ValueType, ...] = _TYPES
    has_values: bool = False


@dataclass
class _SeenTable:
    name: str
    documents: int = 0
    keys: Counter[str] = field(default_factory=Counter)
    columns: dict[str, _SeenColumn] = field(default_factory=dict)

    def add(self, table: FoundTable, source: Source) -> None:
        record = table.kind == "record"
        self.documents += 1
        if not record:
            self.keys[table.corner] += 1
        for folded, name in {
            name.casefold(): name for name in (table.rows if record else table.columns)
        }.items():
            self.columns.setdefault(folded, _SeenColumn(name)).documents += 1
        for cell in table.cells:
            column = self.columns[header_of(cell, table).casefold()]
            column.has_values = True
            column.types = tuple(kind for kind in column.types if _plainly_is(kind, cell.value, source))

    def schema(self, least: float) -> TableSchema:
        common = sorted(self.columns.values(), key=lambda column: -column.documents)[:MAX_COLUMNS]
        columns = tuple(
            Column(column.name, column.types[0] if column.types and column.has_values else "text")
            for column in common
            if column.documents >= least * self.documents and column.name
        )
        taken = {"", *self.columns}
        names = [*(name for name, _ in self.keys.most_common()), "Name", "Row name"]
        key = (
            Column(next((name for name in names if name.casefold() not in taken), "Row"))
            if self.keys
            else None
        )
        return TableSchema(self.name, columns, key)


def observed_schemas(predictions: Iterable[Prediction], texts: Iterable[str]) -> tuple[Schema, Schema]:
    """All tables and columns, up to the limits; and those that the documents agree on."""
    seen: dict[str, _SeenTable] = {}
    documents = 0
    for prediction, text in zip(predictions, texts, strict=True):
        source = Source(text)
        documents += bool(prediction.tables)
        for title, table in titled(prediction):
            seen.setdefault(name_key(title), _SeenTable(title)).add(table, source)
    common = sorted(seen.values(), key=lambda table: -table.documents)[:MAX_SHEETS]
    agreed = [table for table in common if table.documents >= AGREED * documents] or common[:1]
    schemas = [table.schema(AGREED) for table in agreed]
    schemas = [
        s if s.columns else replace(s, columns=t.schema(0).columns[:10])
        for s, t in zip(schemas, agreed, strict=True)
    ]
    return Schema(tuple(table.schema(0) for table in common)), Schema(tuple(s for s in schemas if s.columns))
