"""The table as it was written: rows in order, each a thing of its own."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from metrics.table import Kind, Row, Table, columns_and_rows

WHOLE_DOCUMENT = "(document)"
"""The name of the row in a table that has one row per document."""


@dataclass(slots=True)
class Rows:
    """Rows may share a name or have none, and may be alike in every cell. A record's are its attributes."""

    name: str = ""
    columns: tuple[str, ...] = ()
    rows: tuple[Row, ...] = ()
    kind: Kind = "matrix"
    corner: str = ""
    _table: Table | None = field(default=None, repr=False, compare=False)
    problem: str | None = None
    """What the response had that could not be placed for certain."""
    parents: tuple[int | None, ...] = ()
    """In a child table, the position of each row's row in the parent table."""
    unplaced: tuple[tuple[str, str], ...] = ()
    """Values for which a nested schema has no place, each after its path."""
    columns_apart: "Rows | None" = field(default=None, repr=False, compare=False)
    """Where the header repeats a name: the same table, with those columns numbered and not merged."""

    @classmethod
    def matrix(cls, lines: Sequence[Sequence[str]], name: str = "") -> "Rows":
        if not lines or not lines[0]:
            return cls(name)
        corner, *header = lines[0]
        rows = cls(name, *columns_and_rows(lines), "matrix", corner)
        if len(set(header)) < len(header):
            rows.columns_apart = cls.matrix([[corner, *_numbered(header)], *lines[1:]], name)
        return rows

    @classmethod
    def record(cls, pairs: Iterable[Sequence[str]]) -> "Rows":
        return cls.of(Table.record(pairs))

    @classmethod
    def of(cls, table: "Table | Rows") -> "Rows":
        """For a table from outside: the Python API, a plug-in or gold."""
        if isinstance(table, Rows):
            return table
        return cls(table.name, table.columns, table.all_rows(), table.kind, table.corner, table)

    def with_rows(self, columns: tuple[str, ...], rows: tuple[Row, ...], name: str = "") -> "Rows":
        """Of the same kind, and unless another is given, of the same name."""
        return Rows(name or self.name, columns, rows, self.kind, self.corner)

    def under(self, link: str, labels: Sequence[str], parents: Sequence[int | None]) -> "Rows":
        """As a child table. Only its view for scoring and MBR has the column `link`, with parents' labels."""
        linked = tuple(
            (name, cells if at is None else (*cells, (name, link, labels[at])))
            for (name, cells), at in zip(self.rows, parents, strict=True)
        )
        view = Table.of_rows(self.name, (link, *self.columns), linked, self.kind, self.corner)
        return replace(self, _table=view, parents=tuple(parents))

    @property
    def table(self) -> Table:
        """The view for scoring and MBR. It is made once."""
        if self._table is None:
            self._table = Table.of_rows(self.name, self.columns, self.rows, self.kind, self.corner)
        return self._table

    @property
    def has_repeats(self) -> bool:
        """Whether some rows share a name."""
        return len(dict(self.rows)) < len(self.rows) if self._table is None else bool(self._table.listed)

    @property
    def size(self) -> int:
        """The number of cells, copies included."""
        return sum(len(cells) for _, cells in self.rows) if self.has_repeats else len(self.table.cells)

    @property
    def is_empty(self) -> bool:
        return not (self.rows and (self.columns or self.kind == "record"))


def _numbered(header: Sequence[str]) -> list[str]:
    """The second "T" is "T (2)", unless the header has that too."""
    written, uses, names = set(header), Counter[str](), []
    for name in header:
        uses[name] += 1
        while uses[name] > 1 and f"{name} ({uses[name]})".lstrip() in written:
            uses[name] += 1
        names.append(f"{name} ({uses[name]})".lstrip() if uses[name] > 1 else name)
    return names
