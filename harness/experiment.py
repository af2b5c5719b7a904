"""One run's parts and settings, as plain objects."""

import hashlib
import json
import re
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from harness.datasets.base import Dataset
from harness.documents.document import Conversion
from harness.loggers import Logger
from harness.models.base import MAX_SAMPLES, Backend
from harness.models.ensemble import Ensemble
from harness.runs.layout import Layout
from harness.runs.settings import source
from metrics.counts import CountScorer
from metrics.errors import require
from metrics.scorers import F1Scorer, Scorer
from metrics.similarity import ChrF, ExactMatch, Similarity
from metrics.utility import Utility
from strategies.generators.base import Generator
from strategies.model import NO_LOGPROBS
from strategies.scorers.normalized import Normalized
from strategies.scorers.panel import Panel
from strategies.selectors.base import Selector, Traits
from strategies.stopping import Stopping
from strategies.task import Example, Task

MAX_DRAWS = 1000


@dataclass(kw_only=True)
class Experiment:
    dataset: Dataset
    model: Backend | Ensemble
    generator: Generator
    selector: Selector
    utility: Utility
    scorer: Scorer
    scorers: dict[str, Scorer] = field(default_factory=dict)
    """Further ones, by name."""
    judge: Backend | Ensemble | None = None
    """The model that scorers call: by default the run's. None once it is known that they call none."""
    logger: Logger
    stopping: Stopping | None
    adaptive: bool
    n: int | None
    draws: int | None = None
    limit: int | None
    seed: int
    store: str
    budget: float
    dry_run: bool
    shard: str | None
    export: bool
    workers: int | None = None
    comparison: Layout = field(default_factory=Layout)
    stop_on_failures: bool = True
    split: bool = False
    part_size: int = 16_000
    teach: bool = True
    config: dict[str, Any] = field(default_factory=dict, init=False)
    """The resolved config, to be saved."""
    settings: dict[str, Any] = field(default_factory=dict, init=False)
    """The same, flat and with each group's option, to label runs."""
    all_settings: dict[str, Any] = field(default_factory=dict, init=False)
    """With those that no label shows, such as `_target_`."""

    def __post_init__(self) -> None:
        require(self.n is None or 1 <= self.n <= MAX_SAMPLES, f"n must be from 1 to {MAX_SAMPLES}")
        require(self.n is not None or not self.generator.uses_model, "n must be a number")
        require(self.draws is None or 1 <= self.draws <= MAX_DRAWS, f"draws must be from 1 to {MAX_DRAWS}")
        require(not (self.draws and self.adaptive), "draws takes sub-pools of one size: set adaptive=false")
        require(self.limit is None or self.limit >= 1, "limit must be at least 1")
        require(0 <= self.seed < 20_000, "seed must be from 0 to 19999")
        require(self.workers is None or 1 <= self.workers <= 256, "workers must be from 1 to 256")
        require(self.part_size >= 1000, "part_size must be at least 1000 characters")
        require(self.budget >= 0, "budget must not be negative")
        require(not self.store_folder.is_file(), f"store: {self.store} is a file, not a folder")
        self.dataset.schema = self.generator.table_schema
        self.share = _parse_shard(self.shard or "1/1")
        self.traits = Traits.of(self.selector)
        self.panel = Panel([self.scorer, *self.scorers.values()])
        self.judge = self._checked_judge() if self.panel.asking else None
        takes_the_first = (
            self.generator.uses_model and not self.traits.skip_fitted and self.dataset.fraction == 1
        )
        self.dataset.conversion = Conversion(
            self.store_folder, self.workers, self.limit if takes_the_first else None
        )
        if not self.adaptive:
            self.stopping = None
        for member in self.model.members if self.generator.uses_model else ():
            require(
                member.logprobs or not self.traits.needs_logprobs,
                NO_LOGPROBS.format(source=f"{member.name} gives (model.logprobs=false)"),
            )
            require(
                member.json_mode or not self.generator.needs_json_mode,
                f"generator.json_mode=true, but {member.name} has no JSON mode (model.json_mode=false)",
            )

    def _checked_judge(self) -> Backend:
        judge, *others = (self.judge or self.model).members
        require(
            not others, "a scorer calls one model, not an ensemble: name it with judge=, such as judge=openai"
        )
        require(
            judge.takes_instructions,
            f"{judge.name} takes no instructions, so it cannot judge: name another, such as judge=openai",
        )
        require(
            judge.tier != "batch",
            "a scorer's calls cannot go in batches: give it a model of its own, such as judge=openai",
        )
        require(
            not self.draws, "draws would pay a scorer's model for every sub-pool: leave out one of the two"
        )
        return judge

    def check_scorers(self) -> None:
        """So that a scorer that cannot load, or a judge without a key, fails before anything is bought."""
        _ = self.scorer_signature
        if self.judge and self.judge is not self.model and self.generator.uses_model:
            self.judge.members[0].prepare()
            self.judge.members[0].connect()

    def for_judging(self) -> "Experiment":
        """With the scorers' model in place of the generator's."""
        judging = copy(self)
        judging.model = self.judge or self.model
        return judging

    @cached_property
    def scorer_signature(self) -> str:
        """An answer that `max_tokens` cuts off is no score at all, so that setting is left out."""
        if self.judge is None:
            return self.panel.signature
        identity = self.judge.members[0].identity()
        sampling = json.dumps(identity["sampling"] | {"max_tokens": None}, sort_keys=True)
        digest = hashlib.sha256(sampling.encode()).hexdigest()[:8]
        return f"{self.panel.signature} by {identity['model']} sampling {digest}"

    @property
    def store_folder(self) -> Path:
        return Path(self.store).expanduser()

    @cached_property
    def task(self) -> Task:
        return self.dataset.task

    @property
    def uses_gold(self) -> bool:
        return self.generator.uses_gold or self.traits.uses_gold

    @property
    def similarities(self) -> list[Similarity]:
        utility = self.traits.utility
        return [*self.panel.similarities, *([utility.similarity] if utility else [])]

    @property
    def may_fork(self) -> bool:
        """A plug-in may keep state, and torch does not survive a fork."""
        parts = self.dataset, self.generator, self.selector, self.utility
        is_ours = all(
            type(part).__module__.startswith(("harness.", "strategies.", "metrics.")) for part in parts
        )
        return (
            is_ours
            and all(type(member.scorer) in (F1Scorer, CountScorer) for member in self.panel.members)
            and all(type(similarity) in (ExactMatch, ChrF, Normalized) for similarity in self.similarities)
        )

    @property
    def has_several_models(self) -> bool:
        return len(self.model.members if self.generator.uses_model else self.generator.models) > 1

    @property
    def most_samples(self) -> int | None:
        """That any example can have."""
        caps = self.n, self.traits.max_samples, self.generator.most_available
        return min((cap for cap in caps if cap is not None), default=None)

    @property
    def source_of_samples(self) -> str:
        return repr((self.settings["dataset"], self.dataset.split, source(self.settings)))

    def samples_for(self, example: Example) -> int:
        if not example.text:
            return 0
        caps = self.n, self.traits.max_samples, self.generator.available(example.id)
        return min(cap for cap in caps if cap is not None)


def _parse_shard(shard: str) -> tuple[int, int]:
    """Share k is share 0, so that counting from 0 and from 1 both cover everything."""
    found = re.fullmatch(r"(\d+)/([1-9]\d*)", shard)
    index, count = (int(found[1]), int(found[2])) if found else (1, 0)
    require(index <= count, f"shard must be i/k with i from 1 to k, such as 1/4, not {shard}")
    return (index - 1) % count, count
