"""A folder's corrections: recording them, and applying them to whatever the method answers now."""

import secrets
import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from harness.corrections.applying import applied, conflicts_of
from harness.corrections.edits import Check, Edit, Settle
from harness.corrections.handles import Handles
from harness.corrections.history import History, copied, histories, standing
from harness.corrections.labels import Label, label_of
from harness.corrections.recording import Recorder
from harness.corrections.shapes import answer_hash, shapes_of
from harness.runs.corrections import FORMAT, Action, Change, CorrectionsFile, Draw, Source, StoredTable
from harness.runs.folder import Run
from harness.runs.records import Conflict, Prediction
from harness.runs.schema import schema_of
from metrics.errors import InputError, require
from strategies.tables.schema import Schema
from strategies.task import Example, fingerprint

DOCUMENT_GONE = "its document is gone"
_PREFIX = 6  # characters of a move's id, with which those of its copies start


class Entry(NamedTuple):
    example: Example
    shown: Prediction
    edits: Sequence[Edit]
    batch: str = ""
    """Any mark of the caller's. An entry with one that its document has already is passed over."""
    text: str | None = None
    """The `fingerprint` of what the edits were made on, if that is not the example's text."""


class Ledger:
    """Every method first reads what other processes have added. Threads may share one."""

    def __init__(self, folder: Path, schema: Schema | None = None) -> None:
        self.schema, self._file = schema, CorrectionsFile(Path(folder))
        self._turn, self._holds_the_file = threading.RLock(), False
        self._changed: list[str] = []
        self._forget()
        self._read_on()

    @classmethod
    def of(cls, run: Run) -> "Ledger":
        return cls(run.folder, schema_of(run))

    def _forget(self) -> None:
        self._by_id: dict[str, Action] = {}
        self._by_document: dict[str, list[Action]] = {}
        self._answers: dict[str, list[StoredTable]] = {}
        self._draws: list[Draw] = []
        self._drawn: set[str] = set()
        self._labels: dict[str, Label | None] = {}

    def _read_on(self) -> None:
        with self._turn:
            if not self._file.has_changed():
                return
            actions, is_replaced = self._file.read_on()
            if is_replaced:
                self._changed += self._by_document
                self._forget()
            for action in actions:
                self._take(action)

    def _take(self, action: Action) -> None:
        if action.id in self._by_id:  # as when two copies of the file were joined
            return
        self._by_id[action.id] = action
        if action.draw:
            self._draws.append(action.draw)
            self._drawn.update(action.draw.documents)
            self._changed += action.draw.documents
            return
        self._by_document.setdefault(action.document, []).append(action)
        self._labels.pop(action.document, None)
        self._changed.append(action.document)
        if action.tables is not None:
            self._answers[action.answer] = action.tables

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Nobody else adds anything meanwhile. It is re-entrant."""
        with self._turn, ExitStack() as stack:
            if not self._holds_the_file:
                stack.enter_context(self._file.locked())
                stack.callback(setattr, self, "_holds_the_file", False)
                self._holds_the_file = True
            self._read_on()
            yield

    def _append(self, actions: Sequence[Action]) -> None:
        if actions:
            self._file.append(actions)
            self._read_on()

    def record(
        self, example: Example, shown: Prediction, edits: Sequence[Edit], source: Source = "review"
    ) -> str:
        """One action, all or nothing, which is on disk when its id is returned.

        `shown` is what the user saw: a result of `applied`, of any age. A value that does not fit its type
        is refused in the review page. From a workbook it is kept, and flagged.
        """
        require(edits, "there is nothing to record")
        return self.record_all([Entry(example, shown, edits)], source)[0]

    def record_all(self, entries: Iterable[Entry], source: Source = "workbook") -> list[str]:
        """An action for each. Nothing is recorded if one is refused."""
        with self.locked():
            actions, stored = [], set[str]()
            for entry in entries:
                if entry.edits and not (entry.batch and entry.batch in self.batches(str(entry.example.id))):
                    actions.append(action := self._action(entry, source))
                    if action.answer in self._answers or action.answer in stored:
                        action.tables = None
                    stored.add(action.answer)
            self._append(actions)
        return [action.id for action in actions]

    def batches(self, document: str) -> list[str]:
        """The oldest first, with those that were undone."""
        self._read_on()
        return [action.batch for action in self._by_document.get(document, []) if action.batch]

    def _action(self, entry: Entry, source: Source) -> Action:
        example, shown, edits = entry[:3]
        tables = [shape.stored() for shape in shapes_of(shown.own.tables, self.schema)]
        text, earlier = entry.text or fingerprint(example.text), self._by_document.get(str(example.id), [])
        action = _new(document=str(example.id), source=source, text=text, answer=answer_hash(tables))
        action.tables, action.batch = tables, entry.batch
        recorder = Recorder(action, histories(earlier).get(text, History()), example.text, shown, self.schema)
        for edit in edits:
            recorder.add(edit)
        recorder.finish()
        checks = {conflict.id for conflict in shown.conflicts if conflict.kind == "check"}
        if any(
            isinstance(e, Check) or (isinstance(e, Settle) and e.keep and e.conflict in checks) for e in edits
        ):
            by_text = histories([*earlier, action])
            checked = applied(example.text, text, shown.own, by_text, self._answers, self.schema)
            handles = Handles(action, by_text[text])
            recorder.change("check", tables=handles.all_of(checked, shapes_of(checked.tables, self.schema)))
        return action

    def undo(self, action_id: str) -> str:
        """Returns the document's id. To undo an undo is to redo."""
        with self.locked():
            action = self._by_id.get(action_id)
            if action is None or action.draw:
                raise InputError("there is no such action to undo")
            require(action in standing(self._by_document[action.document]), "that is undone already")
            undo = _new(document=action.document, undoes=action.id)
            others = [
                _new(id=undo.id[:_PREFIX] + own.id[_PREFIX:], document=own.document, undoes=own.id)
                for own in self._copies(action)
            ]
            self._append([*others, undo])
        return action.document

    def actions(self, document: str | None = None) -> list[Action]:
        """What users did and have not undone, the oldest first."""
        with self._turn:
            self._read_on()
            own = list(self._by_id.values()) if document is None else self._by_document.get(document, [])
            return [action for action in standing(own) if action.changes]

    def documents(self) -> list[str]:
        """The ids of those that anything was recorded for."""
        with self._turn:
            self._read_on()
            return list(self._by_document)

    def changed_since(self, mark: int) -> tuple[list[str], int]:
        """Documents' ids, and the mark to ask with next time. The first is 0."""
        with self._turn:
            self._read_on()
            return list(dict.fromkeys(self._changed[mark:])), len(self._changed)

    def applied(self, example: Example, prediction: Prediction) -> Prediction:
        """It starts from the method's own answer, so it may be given what it returned."""
        with self._turn:
            self._read_on()
            if not (actions := self._by_document.get(str(example.id))):
                return prediction.own
            text, by_text = example.text, histories(actions)
            return applied(text, fingerprint(text), prediction.own, by_text, self._answers, self.schema)

    def labels(self) -> dict[str, Label]:
        """By the id of each checked document, in the order of checking."""
        with self._turn:
            for document in self.documents():
                if document not in self._labels:
                    by_text = histories(self._by_document[document])
                    found = [label for key, own in by_text.items() if (label := label_of(key, own))]
                    self._labels[document] = found[-1] if found else None
            checked = [(document, label) for document, label in self._labels.items() if label]
            checked.sort(key=lambda pair: (pair[1].time, pair[0]))
            return {
                key: replace(label, audit=True) if key in self._drawn else label for key, label in checked
            }

    def record_draw(self, seed: int, documents: Sequence[str], among: Sequence[str]) -> None:
        with self.locked():
            self._append([_new(draw=Draw(seed, list(documents), list(among)))])

    def draws(self) -> list[Draw]:
        self._read_on()
        return list(self._draws)

    @property
    def drawn(self) -> set[str]:
        """The audit's documents. It is the ledger's own set: do not change it."""
        self._read_on()
        return self._drawn

    def orphans(self, ids: Collection[str]) -> list[Conflict]:
        """The corrections of documents other than these."""
        with self._turn:
            gone = [document for document in self.documents() if document not in ids]
            return [conflict for document in gone for conflict in self._all_of(document)]

    def _all_of(self, document: str) -> list[Conflict]:
        return conflicts_of(document, histories(self._by_document.get(document, [])), DOCUMENT_GONE)

    def drop(self, document: str, *conflicts: str) -> str:
        """Settles conflicts of a document that is gone. Returns the action's id."""
        with self.locked():
            known = {conflict.id for conflict in self._all_of(document)}
            require(conflicts and known.issuperset(conflicts), "that conflict is settled already")
            action = _settling(document, conflicts)
            self._append([action])
        return action.id

    def renamed(self, examples: Iterable[Example]) -> dict[str, str]:
        """For each id with corrections of a text that it no longer has: the one document that has it now."""
        having: dict[str, list[str]] = {}
        for example in (own for own in examples if own.text.strip()):
            having.setdefault(fingerprint(example.text), []).append(str(example.id))
        with self._turn:
            return {
                document: having[text][0]
                for document in self.documents()
                for text, history in histories(self._by_document[document]).items()
                if len(having.get(text, ())) == 1 and having[text] != [document]
                if conflicts_of(document, {text: history}, "")
            }

    def move(self, document: str, example: Example) -> None:
        """Gives an example the corrections that were made on its text under another id."""
        with self.locked():
            text, actions = fingerprint(example.text), self._by_document.get(document, [])
            history = histories(actions).get(text, History())
            moving = [conflict.id for conflict in conflicts_of(document, {text: history}, "")]
            require(moving and document != str(example.id), f"{document} has no corrections of that text")
            action = _settling(document, moving)
            self._append([*copied(actions, text, str(example.id), action.id[:_PREFIX]), action])

    def _copies(self, action: Action) -> list[Action]:
        """What went with a move, or with the undoing of one, and still stands."""
        ids = (action.id[:_PREFIX] + own.id for own in self._by_document[action.document])
        copies = [self._by_id[key] for key in ids if key in self._by_id]
        stand = standing(self._by_document[copies[0].document]) if copies else []
        return [own for own in copies if own in stand and (own.changes or action.undoes)]


def _new(**fields: Any) -> Action:
    time = datetime.now(UTC).isoformat(timespec="milliseconds")
    fields.setdefault("id", secrets.token_hex(6))
    return Action(format=FORMAT, time=time, **fields)


def _settling(document: str, conflicts: Sequence[str]) -> Action:
    action = _new(document=document)
    action.changes = [Change(f"{action.id}.{at}", "settle", settles=own) for at, own in enumerate(conflicts)]
    return action


def corrected(run: Run, ledger: Ledger | None = None) -> Iterator[tuple[Example, Prediction]]:
    """With the corrections as they are now, which may be ahead of predictions.jsonl."""
    ledger = ledger or Ledger.of(run)
    for example, prediction in zip(run.examples(), run.predictions(), strict=True):
        yield example, ledger.applied(example, prediction)


def orphaned(run: Run, ledger: Ledger) -> list[Conflict]:
    """Of documents that are gone or renamed. Under a limit, the others only wait for their turn."""
    if not ledger.documents() or run.summary.examples < run.summary.dataset_size:
        return []
    return ledger.orphans({str(outcome.id) for outcome in run.outcomes()})
