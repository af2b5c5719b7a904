"""The contents of a run folder. docs/formats.md describes them for users."""

from typing import Any, Literal

from msgspec import Struct

from harness.sampling.usage import Meter
from metrics.table import Kind, Table
from metrics.verdicts import Verdict

FORMAT = 1
Status = Literal["ok", "empty", "failed", "pending"]


class CellRecord(Struct, omit_defaults=True, gc=False):
    row: str
    column: str
    value: str
    support: float
    """The share of readable samples that have this cell."""
    rivals: dict[str, float] = {}
    probability: float | None = None
    verdict: Verdict | None = None
    risk: float | None = None
    flags: tuple[str, ...] = ()
    mention: tuple[int, int] | None = None
    passage: tuple[int, int] | None = None


class TableRecord(Struct, kw_only=True):
    name: str
    kind: Kind
    corner: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    cells: list[CellRecord]
    gold: int | None = None
    """The position of the gold table that it was paired with."""

    @property
    def table(self) -> Table:
        cells = tuple((cell.row, cell.column, cell.value) for cell in self.cells)
        return Table(self.name, self.rows, self.columns, cells, self.kind, self.corner)


class Missed(Struct, gc=False):
    """A gold cell that the prediction lacks."""

    gold: int
    row: str
    column: str
    value: str
    verdict: Verdict
    sampled: bool
    """Whether any sample had it."""


class Outcome(Struct, kw_only=True):
    """The small part of a prediction, which is all that statistics read."""

    id: int | str
    status: Status
    scores: dict[str, float] = {}
    errors: dict[str, int] = {}
    agreement: float | None = None


class Prediction(Outcome, kw_only=True):
    tables: list[TableRecord] = []
    samples: int = 0
    failures: dict[str, int] = {}
    missed: list[Missed] = []
    disputed: list[tuple[str, CellRecord]] = []
    """With `export`: by table name, the strongest value of each cell that was left empty despite support."""


class Summary(Struct, kw_only=True):
    format: int
    examples: int
    scores: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    signature: str
    data_hash: str
    scorer: str
    dataset_size: int
    scored: int
    complete: bool
    stop_reason: str | None
    uses_gold: bool
    uses_labels: bool
    uses_utility: bool
    public: bool
    agreement: float | None
    mean_samples: float
    counts: dict[str, int]
    statuses: dict[str, int]
    errors: dict[str, int]
    models: dict[str, int]
    usage: Meter
    seconds: dict[str, float]
    notes: list[str]
    skipped: list[str]
    sweep: str | None
    settings: dict[str, Any]

    @property
    def marks(self) -> list[str]:
        marks = {
            "uses gold": self.uses_gold,
            "uses labels": self.uses_labels,
            "incomplete": not self.complete,
        }
        return [mark for mark, applies in marks.items() if applies]
