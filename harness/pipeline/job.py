"""What the stages of one run share."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from harness.experiment import Experiment
from harness.sampling.purchasing import Purchasing
from harness.sampling.stored_model import StoredModels
from harness.sampling.usage import Plan
from metrics.reuse import Reuse
from strategies.model import Model, Sample
from strategies.parts.part import OF_A_PART, Part
from strategies.reader import Reader
from strategies.tables.notation.source import Source
from strategies.task import Brief, Example

if TYPE_CHECKING:
    from harness.pipeline.teaching.teacher import Teacher


@dataclass(frozen=True)
class Job:
    experiment: Experiment
    shots: tuple[Example, ...]
    purchasing: Purchasing
    reuse: Reuse
    """Shared by a sweep's jobs. Results are keyed by the config, since an object may hide its settings."""
    teaching: "Teacher | None" = None

    @cached_property
    def model(self) -> StoredModels:
        """Behind the store and the budget. Any stage that is a coroutine may call it."""
        return StoredModels(self.experiment.model.members, self.purchasing)

    @cached_property
    def judging(self) -> "Job":
        """With the scorers' model, on the same budget. Its seed is fixed, so that all runs share verdicts."""
        ours = self.purchasing
        purchasing = Purchasing(ours.store, 0, ours.budget, ours.plan)
        return replace(self, experiment=self.experiment.for_judging(), purchasing=purchasing)

    @cached_property
    def workers(self) -> int:
        """Twice the calls in flight, so that those waiting to retry leave no slot idle."""
        return 2 * sum(member.concurrency for member in self.experiment.model.members)

    @cached_property
    def leads(self) -> bool:
        """Whether it is a sweep's first job on these samples with this selector, whose work others reuse."""
        key = self.experiment.source_of_samples
        if self.matches.get(key):
            return False
        self.matches.put(key, True, 1)
        return bool(self.matches.get(key))

    def buying_nothing(self, plan: Plan | None = None) -> "Job":
        """The same job over the store alone, with a meter of its own. A `plan` learns from what it reads."""
        ours = self.purchasing
        closed = Purchasing(ours.store, ours.seed, ours.budget, plan, ours.needs_logprobs)
        closed.stop("it only reads the store")
        return replace(self, purchasing=closed)

    @cached_property
    def over_the_store(self) -> "Job":
        return self.buying_nothing()

    async def generate(self, brief: Brief, model: Model, indices: Sequence[int]) -> list[Sample]:
        return await self._generator(brief, model, indices)

    @cached_property
    def _generator(self) -> Callable[[Brief, Model, Sequence[int]], Awaitable[list[Sample]]]:
        if not self.experiment.config["generator"].get("reuse_columns"):
            return self.experiment.generator
        from harness.pipeline.added_columns import AddedColumns

        may_buy = self.purchasing.plan is None and not self.purchasing.stop_reason
        return AddedColumns(self.experiment, self.buying_nothing().model, keeps_history=may_buy)

    def brief(self, example: Example, part: Part | None = None) -> Brief:
        """With gold only for a generator that declares that it uses it."""
        experiment, task = self.experiment, self.experiment.task
        if part and not part.is_whole:
            example = replace(example, text=part.text)
            task = replace(task, description=f"{task.description} {OF_A_PART}".lstrip())
        return Brief(
            example if experiment.generator.uses_gold else replace(example, gold=None), task, self.shots
        )

    def reader(self, text: str, source: Source | None = None) -> Reader:
        return Reader(self.experiment.generator, self.experiment.task, self.readings, text, source)

    @cached_property
    def readings(self) -> Reuse:
        return self.reuse.within("readings", _text(self.experiment.config["generator"]), self.experiment.task)

    @cached_property
    def matches(self) -> Reuse:
        return self.reuse.within("matches", _text(_without_beta(self.experiment.config["selector"])))

    @cached_property
    def scores(self) -> Reuse:
        config = self.experiment.config
        return self.reuse.within("scores", _text([config["scorer"], config.get("scorers")]))


def _text(settings: Any) -> str:
    return json.dumps(settings, default=repr)


def _without_beta(selector: dict[str, Any]) -> dict[str, Any]:
    """A utility's beta changes no match between cells."""
    utility = selector.get("utility")
    return selector | {"utility": utility | {"beta": None}} if isinstance(utility, dict) else selector
