"""An audit: a random sample of a run's documents, whose checks say how accurate the method is."""

from functools import cached_property
from typing import TYPE_CHECKING

from harness.corrections.audit_sample import Sample, ranked, unseen_columns
from harness.corrections.audit_statement import FEWEST, NO_AUDIT, Statement
from harness.corrections.ledger import Ledger
from harness.runs.folder import PREDICTIONS, Run
from harness.runs.records import Outcome
from metrics.errors import require

if TYPE_CHECKING:
    from harness.corrections.audit_assessor import Assessor


class Audit:
    """Reads nothing of the run until something is drawn."""

    def __init__(self, run: Run, ledger: Ledger) -> None:
        self._run, self._ledger = run, ledger
        self._last: Sample | None = None
        self._assessor: Assessor | None = None

    @property
    def drawn(self) -> set[str]:
        """The ids to keep out of the risk queue and out of fitting."""
        return self._ledger.drawn

    def draw(self, size: int = 20) -> None:
        """Grows the sample to this size, and takes in the documents that were added since the last draw."""
        require(size >= 1, f"an audit needs at least one document, not {size}")
        with self._ledger.locked():
            sample, earlier = self._sample(), self.drawn
            seed = sample.draws[0].seed if sample else self._run.summary.settings.get("seed") or 0
            chosen = ranked(self._positions, seed)[: max(size, FEWEST, len(self.sample()))]
            documents = [key for key in chosen if key not in earlier]
            among = [key for key in self._positions if not (sample and key in sample.covered)]
            if documents or among:
                self._ledger.record_draw(seed, documents, among)

    def sample(self) -> list[str]:
        """In the order in which to check them."""
        return list(sample.documents) if (sample := self._sample()) else []

    def waiting(self) -> list[str]:
        """Those of the sample that have no check, or one from before their text or a column."""
        if (sample := self._sample()) is None:
            return []
        checks, schema = sample.checks(self._ledger.labels()), self._ledger.schema
        return [key for key in sample.documents if key not in checks or unseen_columns(schema, checks[key])]

    def statement(self, margin: float | None = None) -> Statement:
        """`margin` is a share, for which it also says how many more checks are needed."""
        require(
            margin is None or 0 < margin < 1,
            f"a margin is a share between 0 and 1, such as 0.03 for 3 points, not {margin}",
        )
        if (sample := self._sample()) is None:
            return NO_AUDIT
        from harness.corrections.audit_assessor import Assessor

        self._assessor = self._assessor or Assessor(sample, self._ledger)
        return self._assessor.statement(margin)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {str(own.id): at for at, own in enumerate(self._run.records(PREDICTIONS, Outcome))}

    def _sample(self) -> Sample | None:
        if not (draws := self._ledger.draws()):
            return None
        if self._last is None or self._last.draws != draws:
            self._last, self._assessor = Sample(self._run, self._positions, draws), None
        return self._last
