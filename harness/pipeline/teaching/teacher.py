"""What a run has learnt from its folder's checked documents, and how it applies that to a document."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from harness.corrections.labels import Label
from harness.corrections.ledger import Ledger
from harness.pipeline.case import Case
from harness.pipeline.job import Job
from harness.pipeline.teaching import telling
from harness.pipeline.teaching.changes import mark
from harness.pipeline.teaching.selecting import Lessons
from strategies.task import Example, fingerprint


@dataclass(frozen=True)
class Teacher:
    ledger: Ledger
    findings: list[str]
    """What it found in the checks, for the user."""
    lessons: Lessons | None = None
    labels: Mapping[str, Label] = field(default_factory=dict)
    """By id. The audit's documents are taught just like unchecked ones, which they stand for."""
    learnt_from: frozenset[str] = frozenset()
    """The fingerprints of their texts. These keep the run's own answer, so that no score is too good."""

    @property
    def is_applied(self) -> bool:
        return self.lessons is not None

    def applied(self, own: Case, job: Job) -> Case:
        if not self.lessons or own.error or not own.pools or self._is_labelled(own.example):
            return own
        if (taught := self.lessons.taught(own, job)) is None:
            return own
        case, schema = taught.case, self.lessons.schema
        for old, new, pool in zip(own.choices, case.choices, taught.pools, strict=True):
            link = schema.named[pool.old.ballot.model.name].link if schema else None
            case.prediction.taught += mark(case.prediction, old, new, pool, link)
        is_audited = (label := self.labels.get(str(own.example.id))) and label.audit
        keeps_corrections = is_audited or self._conflicts(case) <= self._conflicts(own)
        return case if case.prediction.taught and keeps_corrections else own

    def _is_labelled(self, example: Example) -> bool:
        label = self.labels.get(str(example.id))
        if label and not label.audit and label.is_for(example):
            return True
        return fingerprint(example.text) in self.learnt_from

    def _conflicts(self, case: Case) -> set[str]:
        """The user's corrections that would have no place in its tables."""
        return {conflict.id for conflict in self.ledger.applied(case.example, case.prediction).conflicts}

    def account(self, changed: Sequence[int], in_parts: int = 0) -> list[str]:
        """`changed` counts the cells of each document that teaching changed."""
        return [*self.findings, telling.of_changes(changed, in_parts)] if self.lessons else self.findings
