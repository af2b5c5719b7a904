"""What a run says about a value. The selector, the stages after it and the run folder share these types."""

from typing import Literal

from msgspec import Struct

from metrics.table import Cell, Kind, Table
from metrics.verdicts import Verdict
from strategies.tables.rows import Rows

Span = tuple[int, int]
"""Where some characters start and end."""
Origin = Literal["confirmed", "corrected"]


class Finding(Struct, omit_defaults=True, gc=False):
    row: str
    column: str
    value: str
    support: float
    """The share of all samples, unusable ones too, that give this value in any spelling."""
    at: int | None = None
    """The position of its row in the table; None if the row was left out."""
    as_written: float | None = None
    """The share that write row, column and value just so, where that is less than the support."""
    rivals: dict[str, float] = {}
    spellings: dict[str, float] = {}
    """Other ways in which samples wrote the value."""
    probability: float | None = None
    verdict: Verdict | None = None
    risk: float | None = None
    flags: tuple[str, ...] = ()
    mention: Span | None = None
    passage: Span | None = None
    page: int | None = None
    """Of the passage, from 1."""
    citation: Span | None = None
    """The lines that most samples cited for it, of those that bear the value out."""
    cited_elsewhere: float = 0.0
    """Of the samples that cited a place for it, the share that cited another, or a wrong one."""
    within: Span | None = None
    """In a document read in parts, the stretch that it came from."""
    origin: Origin | None = None
    """Of a value that a user vouches for: whether the method has it too."""
    was: str | None = None
    """In a corrected cell, what the method has there: "" for a blank, and a list's members a line each."""

    @property
    def cell(self) -> Cell:
        return self.row, self.column, self.value

    def as_blank(self) -> tuple[float, dict[str, float]]:
        """For a cell that was left empty: the blank's support, and its rivals, this value among them."""
        offered = ({self.value: self.support} if self.value else {}) | self.rivals
        return max(0.0, 1 - sum(offered.values())), offered


class FoundTable(Struct, kw_only=True):
    name: str
    kind: Kind
    corner: str
    rows: tuple[str, ...]
    """The rows' names, in order and with repeats."""
    columns: tuple[str, ...]
    cells: list[Finding]
    gold: int | None = None
    """The position of the gold table that it was paired with."""
    parents: tuple[int | None, ...] = ()
    """In a child table, the position of each row's row in the parent table."""
    unplaced: list[Finding] = []
    """Values for which the schema has no place, each with its path in the answer as its column."""
    doubtful_names: list[Finding] = []
    """For each row whose name the text does not bear out, a finding with that name as its value."""

    def __post_init__(self) -> None:
        if self.cells and self.cells[0].at is None:  # stored without positions, and so with distinct names
            positions = {name: at for at, name in enumerate(self.rows)}
            for finding in self.cells:
                finding.at = positions.get(finding.row)

    def by_row(self) -> list[list[Finding]]:
        rows: list[list[Finding]] = [[] for _ in self.rows]
        for finding in self.cells:
            if finding.at is not None:
                rows[finding.at].append(finding)
        return rows

    def as_rows(self) -> Rows:
        cells = (tuple(finding.cell for finding in row) for row in self.by_row())
        return Rows(
            self.name, self.columns, tuple(zip(self.rows, cells, strict=True)), self.kind, self.corner
        )

    @property
    def table(self) -> Table:
        return self.as_rows().table
