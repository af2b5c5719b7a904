from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from metrics.errors import require
from metrics.table import Table
from strategies.generators.single_call import SingleCall
from strategies.model import Prompt
from strategies.tables.schema import PLACEHOLDER, Schema, TableSchema
from strategies.tables.schema_file import load_schema
from strategies.task import Brief


@dataclass(frozen=True, kw_only=True)
class FixedSchema(SingleCall):
    """Fill the tables of a user's schema, through structured output where the model has it."""

    schema: str
    """A YAML file or a JSON Schema."""
    packaged = "fixed_schema"

    def __post_init__(self) -> None:
        super().__post_init__()
        _ = self.table_schema

    @cached_property
    def table_schema(self) -> Schema:
        return load_schema(self.schema)

    def prompt(self, brief: Brief) -> Prompt:
        require(
            brief.task.kind == "matrix", "generator=fixed_schema makes matrices, but this dataset has records"
        )
        schema = self.table_schema
        skeleton = {
            table.name: [{field.name: PLACEHOLDER for field in table.fields}] for table in schema.tables
        }
        messages = self._template.messages(brief, schema=schema, skeleton=skeleton, as_rows=self._as_rows)
        return Prompt(messages, schema=schema.json_schema())

    def _as_rows(self, gold: Sequence[Table], text: str = "") -> dict[str, Any]:
        """A worked example's answer."""
        conformed = self.table_schema.conform_gold(gold, text) or ()
        lines = {rows.name: rows.table.lines()[1:] for rows in conformed}

        def row(table: TableSchema, line: list[str]) -> dict[str, str | None]:
            values = line if table.key else line[1:]
            return {field.name: value or None for field, value in zip(table.fields, values, strict=True)}

        return {
            table.name: [row(table, line) for line in lines.get(table.name, [])]
            for table in self.table_schema.tables
        }
