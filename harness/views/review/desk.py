"""What the review page can ask and do. Each answer starts from the folder as it is at that moment."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.corrections.edits import Edit, Settle
from harness.corrections.state import state_of
from harness.documents.document import PAGE_BREAK
from harness.runs.corrections import Action
from harness.runs.originals import Originals
from harness.views.offers import offers
from harness.views.review.cells import TO_CHECK, queued
from harness.views.review.lists import CellQuery, DocumentQuery, as_cell
from harness.views.review.open_run import GONE, OpenRun, digest_of
from harness.views.review.pictures import may_have_pictures
from harness.views.review.refusals import Stale
from metrics.errors import require
from strategies.reading.json_spans import valid_text
from strategies.selectors.calibration.fitting import MIN_EXAMPLES

Answer = dict[str, Any]


class Desk:
    """Any thread may call it."""

    def __init__(self, folder: Path, notices: Sequence[str] = (), margin: float | None = None) -> None:
        self.margin = margin
        """The share for which the audit says how many more checks are needed, unless the page names one."""
        self.folder, self._notices = folder, list(map(valid_text, notices))
        self._turn = threading.Lock()
        self._open = OpenRun(folder)

    def close(self) -> None:
        with self._turn:
            self._open.lists.close()

    def tell(self, notices: Sequence[str]) -> None:
        self._notices = list(dict.fromkeys([*self._notices, *map(valid_text, notices)]))

    @contextmanager
    def _current(self) -> Iterator[OpenRun]:
        with self._turn:
            if not self._open.snapshot.is_current():
                earlier, self._open = self._open, OpenRun(self.folder)
                earlier.lists.close()
            self._open.catch_up()
            yield self._open

    @contextmanager
    def _writing(self) -> Iterator[OpenRun]:
        """No other server can record between our comparing a revision and our recording."""
        with self._current() as run, run.ledger.locked():
            run.catch_up()
            yield run

    def overview(self) -> Answer:
        with self._current() as run:
            return self._overview(run)

    def _overview(self, run: OpenRun) -> Answer:
        last, summary = _to_undo(run), run.run.summary
        # Where the user's own checks are the labels, `teaching` says so in plainer words.
        marks = [mark for mark in summary.marks if mark != "uses labels" or not summary.teaching]
        teachers = (key for key, label in run.ledger.labels().items() if not label.audit)
        return {
            "title": valid_text(self.folder.resolve().name),
            "run": run.name,
            "notices": [*self._notices, *(f"This run is marked: {mark}." for mark in marks)],
            "teaching": summary.teaching,
            "labels": sum(key in run.may_teach for key in teachers),
            "labelsNeeded": MIN_EXAMPLES,
            "documents": run.lists.states.total(),
            "states": +run.lists.states,
            "progress": run.lists.progress(),
            "undo": last and {"action": last.id, "document": last.document},
            "hasSchema": run.schema is not None,
            "tables": run.tables,
        }

    def queue(self, query: CellQuery) -> Answer:
        with self._current() as run:
            if query.state == "ok":
                run.list_all_cells()
            return run.lists.queue(query)

    def documents(self, query: DocumentQuery) -> Answer:
        with self._current() as run:
            positions = run.listed()
            if query.order == "teach":
                positions = [run.positions[key] for key in offers(run.run, run.ledger)]
            for only in (
                run.lists.positions_in(query.state) if query.state else None,
                run.holding(query.q) if query.q else None,
            ):
                if only is not None:
                    positions = [at for at in positions if at in only]
            shown = positions[query.offset : query.offset + query.limit]
            return {"total": len(positions), "documents": run.lists.documents(shown)}

    def document(self, key: str) -> Answer:
        with self._current() as run:
            return _document(run, key)

    def source(self, key: str) -> tuple[str, Originals]:
        """A document's text, and where to look for its file."""
        with self._current() as run:
            return run.document(key)[0].text, run.originals

    def edit(self, key: str, revision: str, edits: Sequence[Edit]) -> Answer:
        require(edits, "There is no edit to save.")
        with self._writing() as run:
            if key not in run.positions:
                raise Stale(f"{GONE} The edit was not saved.")
            example, shown = run.document(key)
            if digest_of((example, shown)) != revision:
                message = "This document has changed since it was shown, so the edit was not saved."
                raise Stale(message, _document(run, key))
            action = run.ledger.record(example, shown, edits) if run.has(key) else _settle(run, key, edits)
            return {"action": action} | self._after_change(run, key)

    def undo(self, action: str) -> Answer:
        with self._writing() as run:
            key = next((known.document for known in run.ledger.actions() if known.id == action), None)
            if key is None or key not in run.positions:
                raise Stale("That has been undone already, or its document is not in this run.")
            if run.ledger.actions(key)[-1].id != action:
                raise Stale("This document has been edited since: undo that first.", _document(run, key))
            run.document(key)  # if the run is being replaced, this fails before anything is saved
            run.ledger.undo(action)
            return self._after_change(run, key)

    def _after_change(self, run: OpenRun, key: str) -> Answer:
        run.catch_up()
        return {"document": _document(run, key), "overview": self._overview(run)}

    def audit(self, size: int | None = None, margin: float | None = None) -> Answer:
        """With `size`, the sample first grows to that."""
        with self._current() as run:
            if size is not None:
                run.audit.draw(size)
            statement = run.audit.statement(self.margin if margin is None else margin)
            return {
                "drawn": statement.drawn,
                "checked": statement.checked,
                "next": next(iter(run.audit.waiting()), None),
                "statement": statement,
            }


def _to_undo(run: OpenRun) -> Action | None:
    """The last one of the review, unless the workbook has changed its document since."""
    closed = set()
    for action in reversed(run.ledger.actions()):
        if action.source == "review" and action.document in run.positions and action.document not in closed:
            return action
        closed.add(action.document)
    return None


def _document(run: OpenRun, key: str) -> Answer:
    example, prediction = run.document(key)
    cells = sorted((cell for cell in queued(prediction) if cell.state in TO_CHECK), key=lambda c: -c.risk)
    file = run.originals.name(key)
    return {
        "id": key,
        "revision": digest_of((example, prediction)),
        "state": state_of(prediction),
        "detail": prediction.reason or "",
        "hasLeft": not run.has(key),
        "inAudit": key in run.ledger.drawn,
        "sameTextAs": None if run.has(key) else run.renamed.get(key),
        "example": replace(example, gold=None),
        "prediction": prediction,
        "cells": [as_cell(key, cell) for cell in cells],
        "pages": example.text.count(PAGE_BREAK) + 1 if file and may_have_pictures(file) else 0,
    }


def _settle(run: OpenRun, key: str, edits: Sequence[Edit]) -> str | None:
    """The conflicts of a document that is gone. To keep one is to move all to where its text is now."""
    settled = [edit for edit in edits if isinstance(edit, Settle)]
    require(len(settled) == len(edits), f"{GONE} It cannot be edited.")
    if not any(edit.keep for edit in settled):
        return run.ledger.drop(key, *(edit.conflict for edit in settled))
    require(key in run.renamed, f"{GONE} No other has its text, so its corrections can only be dropped.")
    run.ledger.move(key, run.document(run.renamed[key])[0])
    return None
