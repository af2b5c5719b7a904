"""Write tables.xlsx and the CSV files."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from harness.corrections.audit import Audit
from harness.corrections.ledger import Ledger, corrected, orphaned
from harness.documents.folders import DOCUMENT_FILES
from harness.runs.folder import CSV_FOLDER, EXAMPLES, PREDICTIONS, SCHEMA, WORKBOOK, Run
from harness.runs.records import Prediction, Summary
from harness.spreadsheet_text import OWN_SHEETS
from harness.views.accuracy_sheet import write_accuracy
from harness.views.workbook.baseline import BaselineWriter, Header, Shown, line_ref, packed
from harness.views.workbook.carried import Carried
from harness.views.workbook.drafts import Draft
from harness.views.workbook.layout import observed_schemas
from harness.views.workbook.legend import write_legend
from harness.views.workbook.lines import Lines
from harness.views.workbook.links import ALL_LINKED
from harness.views.workbook.review import Review
from harness.views.workbook.status import StatusSheet
from harness.views.workbook.table_sheets import Outputs, TableSheets
from harness.views.workbook.xlsx import Book, Names
from strategies.tables.schema import Schema
from strategies.tables.schema_file import save_schema
from strategies.task import Example, fingerprint

_STRETCH_BYTES = 300_000
_decode = msgspec.json.Decoder(tuple[Example, Prediction]).decode


class _Stretch(NamedTuple):
    start: int
    documents: list[bytes]
    """Each as JSON, which travels to another process more quickly than objects do."""


Spread = Callable[[Callable[[_Stretch], Draft], Iterable[_Stretch]], Iterable[Draft]]
"""Like `map`."""


def export_tables(
    run: Run,
    schema: Schema | None,
    folder: Path | None = None,
    ledger: Ledger | None = None,
    margin: float | None = None,
    spread: Spread = map,
) -> None:
    """Into `folder`, by default the run's, with the ledger's corrections. `margin` is for the audit."""
    folder, layout, ledger = folder or run.folder, schema, ledger or Ledger(run.folder, schema)
    if layout is None:
        predictions = (prediction for _, prediction in corrected(run, ledger))
        layout, agreed = observed_schemas(predictions, (example.text for example in run.examples()))
        if agreed.tables:
            save_schema(agreed, folder / SCHEMA)
    (folder / CSV_FOLDER).mkdir()
    with Book(Names(OWN_SHEETS)) as book:
        export = _Export(book, folder, run, schema, layout, ledger)
        write_accuracy(book, Audit(run, ledger).statement(margin))
        write_legend(book, run.summary)
        baseline = BaselineWriter(book, folder)
        for draft in spread(export.draft, _stretches(run)):
            export.keep(draft)
            baseline.add(draft.baseline)
        baseline.finish(export.finish())
        book.save(folder / WORKBOOK)


class _Export:
    """The sheets that have lines for each document."""

    def __init__(
        self, book: Book, folder: Path, run: Run, schema: Schema | None, layout: Schema, ledger: Ledger
    ) -> None:
        self._book, self._run, self._ledger = book, run, ledger
        self._layout, self._is_planned = layout, schema is not None
        self._id, self._carried = _baseline_id(run, layout, ledger), Carried(run.examples())
        notice, has_pages = _notice(run.summary), any("\f" in example.text for example in run.examples())
        links_all = run.summary.examples <= ALL_LINKED
        outputs = Outputs(book, folder / CSV_FOLDER, notice, has_pages, bool(ledger.actions()), links_all)
        self._tables = TableSheets(outputs, Lines(layout), self._carried.header_in_tables(schema))
        self._review = Review(book, notice, links_all)
        self._status = StatusSheet(book, notice, schema, self._carried, ledger.drawn)

    def draft(self, stretch: _Stretch) -> Draft:
        """It writes nothing, so another process may do it."""
        draft, shown = Draft(), []
        for position, (example, own) in enumerate(map(_decode, stretch.documents), stretch.start):
            prediction, ref = self._ledger.applied(example, own), partial(line_ref, self._id, position)
            places = self._tables.add(draft, prediction, self._carried.values(example), ref)
            self._review.add(draft, prediction, example.text, places)
            self._status.add(draft, example, prediction)
            shown.append(Shown(fingerprint(example.text), prediction))
        draft.baseline, draft.looks = packed(shown), self._book.styles.looks
        return draft

    def keep(self, draft: Draft) -> None:
        self._book.styles.adopt(draft.looks, draft.rows.values())
        for sheets in (self._tables, self._review, self._status):
            sheets.keep(draft)

    def finish(self) -> Header:
        summary, orphans = self._run.summary, Draft()
        self._review.add_conflicts(orphans, orphaned(self._run, self._ledger))
        self._review.keep(orphans)
        self._review.finish()
        for skipped in summary.skipped:
            self._status.add_skipped(skipped, _why_skipped(skipped))
        return Header(
            id=self._id,
            layout=self._layout.tables,
            is_planned=self._is_planned,
            tables=self._tables.columns,
            status=self._status.columns,
            sheets=[page.name for page in self._book.pages],
        )


def _stretches(run: Run) -> Iterator[_Stretch]:
    stretch, size = _Stretch(0, []), 0
    with (run.folder / EXAMPLES).open("rb") as examples, (run.folder / PREDICTIONS).open("rb") as predictions:
        for position, pair in enumerate(zip(examples, predictions, strict=True), 1):
            stretch.documents.append(document := b"[%s,%s]" % pair)
            size += len(document)
            if size >= _STRETCH_BYTES:
                yield stretch
                stretch, size = _Stretch(position, []), 0
    yield stretch


def _notice(summary: Summary) -> str:
    """It moves each header down a row, which checking documents must not do: the Legend tells of that."""
    marks = [mark for mark in summary.marks if not (summary.taught and mark == "uses labels")]
    return f"This run is marked: {', '.join(marks)}." if marks else ""


def _baseline_id(run: Run, layout: Schema, ledger: Ledger) -> str:
    """The same run and corrections give the same workbook."""
    with (run.folder / PREDICTIONS).open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(repr((layout.tables, run.summary.data_hash, ledger.changed_since(0))).encode())
    return digest.hexdigest()[:16]


def _why_skipped(name: str) -> str:
    if name.lower().endswith(DOCUMENT_FILES):
        return "it lies in the output folder, or belongs to a saved web page or an open Word file"
    if name.lower().endswith((".csv", ".tsv", ".xlsx", ".json", ".jsonl")):
        return "a sheet of texts is read only if it is named by itself, and not within a folder"
    return "this kind of file is not read"
