"""The contents of a run folder. docs/formats.md describes them for users."""

from typing import Any, Literal

from msgspec import Struct

from harness.sampling.usage import Meter
from metrics.verdicts import Verdict
from strategies.tables.findings import Finding, FoundTable

FORMAT = 1
Status = Literal["ok", "empty", "unsure", "failed", "pending"]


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
    tables: list[FoundTable] = []
    samples: int = 0
    failures: dict[str, int] = {}
    missed: list[Missed] = []
    disputed: list[tuple[str, Finding]] = []
    """By table name, the strongest value of each cell that was left empty despite support."""
    reason: str | None = None
    """Why it is unsure, or which limit it passed."""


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
