"""The contents of a run folder. docs/formats.md describes them for users."""

from math import ceil
from typing import Any, Literal

from msgspec import Struct, field
from msgspec.structs import replace

from harness.runs.layout import Layout
from harness.runs.settings import KEEPING_ONE, in_effect
from harness.sampling.usage import Meter
from metrics.grading import Grading
from metrics.verdicts import Verdict
from strategies.tables.findings import Finding, FoundTable

FORMAT = 1
Status = Literal["ok", "empty", "unsure", "failed", "pending"]
BEST_SAMPLE, IN_THE_POOL = "best sample", "right cells in the pool"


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
    failures: dict[str, int] = {}
    agreement: float | None = None
    alone: dict[str, dict[str, float]] = {}
    """In a pool of several models, each one's own scores."""
    ceilings: dict[str, dict[str, float]] = {}
    """Beside a selector that uses gold: the scores that selection can reach at most."""


class Conflict(Struct, kw_only=True):
    """A correction that has no sure place in this run, and so is not applied."""

    id: str
    document: str
    kind: Literal["set", "confirm", "rename", "move", "add_row", "remove_row", "check"]
    reason: str
    table: str = ""
    row: str = ""
    """The row as it was then, in a few words."""
    column: str = ""
    old: tuple[str, ...] = ()
    new: tuple[str, ...] = ()
    cells: dict[str, tuple[str, ...]] = {}
    """Of an added row, whose name is in `new`."""
    time: str = ""
    candidates: tuple[int, ...] = ()
    """Positions of the rows that it may be meant for, the likeliest first."""


class RowSource(Struct, array_like=True, gc=False):
    """Where a row of a corrected table comes from."""

    at: int | None
    """Its position in the method's table, if it is there."""
    handle: str | None = None
    """What the corrections call it, if there are any for it."""


class Uncorrected(Struct, kw_only=True):
    """The method's own answer for a document that a user has worked on."""

    tables: list[FoundTable]
    disputed: list[tuple[str, Finding]]
    status: Status
    reason: str | None
    sources: dict[str, list[RowSource]] = {}
    """By the name of each corrected table, one for each of its rows."""


class Prediction(Outcome, kw_only=True):
    tables: list[FoundTable] = []
    """With any corrections. Scores and verdicts are those of `own`."""
    samples: int = 0
    parts: int = 1
    """In how many parts the document was read. `samples` counts those of all."""
    missed: list[Missed] = []
    gradings: list[Grading] = []
    """What its scorers said besides the scores."""
    disputed: list[tuple[str, Finding]] = []
    """By table name, the strongest value of each cell that was left empty despite support."""
    reason: str | None = None
    """Why it is unsure, or which limit it passed."""
    checked: bool = False
    """Whether a user vouches for all of it."""
    since_check: list[str] = []
    """The columns that were added after a user did, and so keep it from being checked."""
    blanks: list[tuple[str, Finding]] = []
    """By table name, the cells that a user emptied or confirmed to be empty."""
    names: list[tuple[str, Finding]] = []
    """By table name, the row names that a user gave or confirmed, each as a finding's value."""
    removed: list[tuple[str, str]] = []
    """By table name, the method's rows that a user took out, each in a few words."""
    conflicts: list[Conflict] = []
    taught: int = 0
    """How many of the method's cells differ through what checked documents taught."""
    uncorrected: Uncorrected | None = None

    @property
    def marked(self) -> list[tuple[str, Finding]]:
        """By table name, each value, blank and row name that a user corrected or confirmed."""
        if self.uncorrected is None:
            return []
        cells = [(table.name, cell) for table in self.tables for cell in table.cells if cell.origin]
        return [*cells, *self.blanks, *self.names]

    @property
    def own(self) -> "Prediction":
        """As the method gave it, before any correction."""
        if (own := self.uncorrected) is None:
            return self
        answer = {"tables": own.tables, "disputed": own.disputed, "status": own.status, "reason": own.reason}
        unmarked: dict[str, Any] = {
            name: [] for name in ("since_check", "blanks", "names", "removed", "conflicts")
        }
        return replace(self, **answer, **unmarked, checked=False, uncorrected=None)


class Draws(Struct):
    """Of a run whose scores are means over random sub-pools."""

    count: int
    pool: float
    """The mean number of samples that they were drawn from."""
    spread: dict[str, float]
    """The standard deviation of each score between draws."""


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
    """As they were asked for."""
    n: int | None = None
    """The most samples that an example had or, in adaptive sampling, could have."""
    keeps_one: bool = False
    """Whether the selector returns a lone sample as it is."""
    draws: Draws | None = None
    alone: dict[str, dict[str, float]] = {}
    ceilings: dict[str, dict[str, float]] = {}
    lower_is_better: list[str] | None = None
    sampling_usage: Meter | None = None
    """Where a scorer calls a model: the part of `usage` that the samples took."""
    scoring_usage: Meter | None = None
    """The rest of it."""
    layout: Layout = field(default_factory=Layout)
    schema: dict[str, Any] | None = None
    """The user's, as the run followed it."""
    taught: bool = False
    """Whether it applied what the folder's checked documents teach."""
    teaching: list[str] = []
    """What they taught and changed, or why nothing."""

    def __post_init__(self) -> None:
        if self.n is None:  # stored without it
            asked = self.settings.get("n") if self.settings.get("adaptive") or not self.complete else None
            self.n, self.keeps_one = (
                asked or ceil(self.mean_samples),
                self.settings["selector"] in KEEPING_ONE,
            )

    @property
    def in_effect(self) -> dict[str, Any]:
        """The settings that made a difference."""
        return in_effect({"draws": None} | self.settings, self.n, self.uses_utility, self.keeps_one)

    @property
    def marks(self) -> list[str]:
        marks = {
            "uses gold": self.uses_gold,
            "uses labels": self.uses_labels,
            "incomplete": not self.complete,
        }
        return [mark for mark, applies in marks.items() if applies]
