"""The columns that came with the documents, in the user's sheet. They follow the tables' and Status's."""

from collections.abc import Iterable

from harness.documents.document import INPUT_MARK
from harness.views.workbook.layout import MAX_COLUMNS
from strategies.reading.wanted import loose
from strategies.tables.schema import Schema
from strategies.task import Example


class Carried:
    def __init__(self, examples: Iterable[Example]) -> None:
        names = list({name: None for example in examples for name in example.carried or ()})
        self._names, self._left_out = names[:MAX_COLUMNS], len(names[MAX_COLUMNS:])

    def header(self, taken: Iterable[str] | None) -> list[str]:
        """One that could pass for a `taken` column is marked; None takes every name."""
        theirs = None if taken is None else {"id", *map(loose, taken)}
        names = [
            name + INPUT_MARK if theirs is None or loose(name) in theirs else name for name in self._names
        ]
        return [*names, f"{self._left_out} more in examples.jsonl{INPUT_MARK}"] if self._left_out else names

    def header_in_tables(self, schema: Schema | None) -> list[str]:
        return self.header(
            [field.name for table in schema.tables for field in table.fields] if schema else None
        )

    def values(self, example: Example) -> list[str]:
        """One for each name of the header."""
        values = [(example.carried or {}).get(name, "") for name in self._names]
        return [*values, ""] if self._left_out else values
