"""The tables and columns that a document may have, so that the page can offer those that it lacks."""

from collections import Counter
from typing import Any

from harness.runs.records import Prediction
from strategies.tables.schema import Column, Schema, TableSchema

MOST_TABLES, MOST_COLUMNS = 100, 500


class SeenTables:
    """Of a run without a schema. Names stay as they are written, since edits go by them."""

    def __init__(self) -> None:
        self._uses = Counter[str]()
        self._keys: dict[str, Column | None] = {}
        self._columns: dict[str, Counter[str]] = {}

    def add(self, prediction: Prediction) -> None:
        for table in prediction.tables:
            is_record = table.kind == "record"
            if table.name not in self._uses:
                self._keys[table.name] = None if is_record else Column(table.corner)
                self._columns[table.name] = Counter()
            self._uses[table.name] += 1
            self._columns[table.name].update(table.rows if is_record else table.columns)

    def schema(self) -> Schema:
        return Schema(tuple(self._table(name) for name, _ in self._uses.most_common(MOST_TABLES)))

    def _table(self, name: str) -> TableSchema:
        columns = tuple(Column(column) for column, _ in self._columns[name].most_common(MOST_COLUMNS))
        return TableSchema(name, columns, self._keys[name])


def described(schema: Schema) -> list[dict[str, Any]]:
    return [
        {
            "name": table.name,
            "key": table.key and _column(table.key),
            "oneRow": table.has_one_row,
            "parent": table.parent,
            "link": table.link,
            "columns": [_column(column) for column in table.columns],
        }
        for table in schema.tables
    ]


def _column(column: Column) -> dict[str, Any]:
    return {name: getattr(column, name) for name in ("name", "type", "description", "choices", "many")}
