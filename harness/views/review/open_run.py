"""One writing of a run, with its corrections as they are now."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import msgspec

from harness.corrections.audit import Audit
from harness.corrections.ledger import Ledger
from harness.runs.folder import EXAMPLES
from harness.runs.originals import Originals
from harness.runs.records import Prediction
from harness.runs.schema import schema_of
from harness.views.review.layout import SeenTables, described
from harness.views.review.lists import Lists
from harness.views.review.refusals import Absent, Replaced
from harness.views.review.snapshot import Snapshot
from strategies.task import Example

GONE = "This document is no longer in the run."
_DOCUMENTS_KEPT = 8


class _Text(msgspec.Struct):
    id: int | str
    text: str


class OpenRun:
    """The documents that left the run, and still have corrections, follow the run's own."""

    def __init__(self, folder: Path) -> None:
        self.snapshot = Snapshot(folder)
        self.run, self.schema = self.snapshot.run, schema_of(self.snapshot.run)
        self.name = digest_of(self.snapshot.stamps)
        self.ledger = Ledger(folder, self.schema)
        self.audit = Audit(self.run, self.ledger)
        self.positions: dict[str, int] = {}
        self.may_teach: set[str] = set()
        """The documents that the method read whole, and has an answer for."""
        self._seen = SeenTables()
        self._last_search: tuple[str, set[int]] | None = None
        self._recent: dict[str, tuple[Example, Prediction]] = {}
        self._make_lists(with_ok=False)
        self.ledger.labels()  # the first time is slow, and the page should not wait for it
        self.tables = described(self.schema or self._seen.schema())

    @cached_property
    def originals(self) -> Originals:
        return Originals(self.run.folder)

    @cached_property
    def renamed(self) -> dict[str, str]:
        """For a document that is gone, the one that has its text now."""
        return self.ledger.renamed(self.run.examples())

    def list_all_cells(self) -> None:
        if not (earlier := self.lists).with_ok:
            self._make_lists(with_ok=True)
            earlier.close()

    def _make_lists(self, with_ok: bool) -> None:
        changed, mark = self.ledger.changed_since(0)
        drawn = self.ledger.drawn
        lists = Lists(((p, str(p.id) in drawn) for p in self._predictions(set(changed))), with_ok)
        if not self.snapshot.is_current():
            lists.close()
            raise Replaced
        self.lists, self._mark = lists, mark
        self._recent.clear()
        self._list_anew(key for key in changed if not self.has(key))

    def _predictions(self, corrected: set[str]) -> Iterator[Prediction]:
        for position, prediction in enumerate(self.run.predictions()):
            key = str(prediction.id)
            if key not in self.positions:
                self.positions[key] = position
                if prediction.parts == 1 and prediction.own.status not in ("failed", "pending"):
                    self.may_teach.add(key)
                if not self.schema:
                    self._seen.add(prediction)
            if key in corrected or prediction.uncorrected:
                prediction = self.ledger.applied(self.snapshot.example(position), prediction)
            yield prediction

    def catch_up(self) -> None:
        """With what was recorded since, by this process or another."""
        changed, mark = self.ledger.changed_since(self._mark)
        self._list_anew(changed)
        self._mark = mark

    def _list_anew(self, keys: Iterable[str]) -> None:
        gone = []
        for key in keys:
            if key in self._recent:  # not read again: a rerun must not fail an edit that is saved
                example, earlier = self._recent[key]
                self._recent[key] = example, self.ledger.applied(example, earlier)
            if self.has(key):
                self.lists.update(self.positions[key], self.document(key)[1], key in self.ledger.drawn)
            elif self.run.summary.examples == self.run.summary.dataset_size:  # else it may only wait its turn
                gone.append(key)
                self.lists.remove(self.positions.setdefault(key, len(self.positions)))
        for key, prediction in self._gone(gone).items():
            if prediction.conflicts:
                self.lists.update(self.positions[key], prediction, in_audit=False)

    def _gone(self, keys: Sequence[str]) -> dict[str, Prediction]:
        found = {key: Prediction(id=key, status="empty", reason=GONE) for key in keys}
        for conflict in self.ledger.orphans(set(self.ledger.documents()) - set(keys)) if keys else ():
            if conflict.document in found:
                found[conflict.document].conflicts.append(conflict)
        return found

    def has(self, key: str) -> bool:
        return self.positions.get(key, len(self.snapshot)) < len(self.snapshot)

    def listed(self) -> Sequence[int]:
        own = range(len(self.snapshot))
        if len(self.positions) == len(own):
            return own
        return [*own, *sorted(at for at in self.lists.positions_in("conflict") if at not in own)]

    def document(self, key: str) -> tuple[Example, Prediction]:
        if key not in self.positions:
            raise Absent(f"This run has no document {key[:200]!r}.")
        if not self.has(key):
            return Example(key, "", error=GONE), self._gone([key])[key]
        if key not in self._recent:
            if len(self._recent) >= _DOCUMENTS_KEPT:
                del self._recent[next(iter(self._recent))]
            example, own = (
                self.snapshot.example(self.positions[key]),
                self.snapshot.prediction(self.positions[key]),
            )
            self._recent[key] = example, self.ledger.applied(example, own)
        return self._recent[key]

    def holding(self, words: str) -> set[int]:
        """The positions of the documents with these in their id or text, whatever the case."""
        if not self._last_search or self._last_search[0] != words:
            folded = words.casefold()
            texts = enumerate(self.run.records(EXAMPLES, _Text))
            self._last_search = words, {at for at, d in texts if folded in f"{d.id}\n{d.text}".casefold()}
        return self._last_search[1]


def digest_of(content: object) -> str:
    return hashlib.sha256(msgspec.json.encode(content)).hexdigest()[:24]
