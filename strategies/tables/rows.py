"""The table as it was written: rows in order, each a thing of its own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from metrics.table import Kind, Row, Table, columns_and_rows

WHOLE_DOCUMENT = "(document)"
"""The name of the row in a table that has one row per document."""


@dataclass(frozen=True)
class Rows:
    """Rows may share a name or have none, and may be alike in every cell. A record's are its attributes."""

    name: str = ""
    columns: tuple[str, ...] = ()
    rows: tuple[Row, ...] = ()
    kind: Kind = "matrix"
    corner: str = ""

    @classmethod
    def matrix(cls, lines: Sequence[Sequence[str]], name: str = "") -> "Rows":
        if not lines or not lines[0]:
            return cls(name)
        return cls(name, *columns_and_rows(lines), "matrix", lines[0][0])

    @classmethod
    def record(cls, pairs: Iterable[Sequence[str]]) -> "Rows":
        return cls.of(Table.record(pairs))

    @classmethod
    def of(cls, table: "Table | Rows") -> "Rows":
        """For a table from outside: the Python API, a plug-in or gold."""
        if isinstance(table, Rows):
            return table
        rows = cls(table.name, table.columns, table.all_rows(), table.kind, table.corner)
        vars(rows)["table"] = table  # so that it comes back exactly as it was given
        return rows

    @cached_property
    def table(self) -> Table:
        """The view for scoring and MBR."""
        return Table.of_rows(self.name, self.columns, self.rows, self.kind, self.corner)

    @property
    def is_empty(self) -> bool:
        return not (self.rows and (self.columns or self.kind == "record"))
