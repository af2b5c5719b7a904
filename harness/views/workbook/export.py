"""Write tables.xlsx and the CSV files."""

import hashlib
from functools import partial
from pathlib import Path

from harness.corrections.audit import Audit
from harness.corrections.ledger import Ledger, corrected
from harness.corrections.shapes import text_hash
from harness.documents.folders import DOCUMENT_FILES
from harness.runs.folder import CSV_FOLDER, PREDICTIONS, SCHEMA, WORKBOOK, Run
from harness.spreadsheet_text import OWN_SHEETS
from harness.views.accuracy_sheet import write_accuracy
from harness.views.workbook.baseline import BaselineWriter, Header, line_ref
from harness.views.workbook.carried import Carried
from harness.views.workbook.layout import observed_schemas
from harness.views.workbook.legend import write_legend
from harness.views.workbook.lines import Lines
from harness.views.workbook.review import Review
from harness.views.workbook.status import StatusSheet
from harness.views.workbook.table_sheets import Outputs, TableSheets
from harness.views.workbook.xlsx import Book, Names
from strategies.tables.schema import Schema
from strategies.tables.schema_file import save_schema


def export_tables(
    run: Run,
    schema: Schema | None,
    folder: Path | None = None,
    ledger: Ledger | None = None,
    margin: float | None = None,
) -> None:
    """Into `folder`, by default the run's, with the ledger's corrections. `margin` is for the audit."""
    folder, layout, ledger = folder or run.folder, schema, ledger or Ledger(run.folder, schema)
    if layout is None:
        layout, agreed = observed_schemas(
            (own for _, own in corrected(run, ledger)), (example.text for example in run.examples())
        )
        if agreed.tables:
            save_schema(agreed, folder / SCHEMA)
    (folder / CSV_FOLDER).mkdir()
    # A notice moves each header down a row, which checking documents must not do. The Legend tells of that.
    marks = [mark for mark in run.summary.marks if not (run.summary.taught and mark == "uses labels")]
    notice = f"This run is marked: {', '.join(marks)}." if marks else ""
    carried, name = Carried(run.examples()), _baseline_id(run, layout, ledger)
    has_pages = any("\f" in example.text for example in run.examples())
    with Book(Names(OWN_SHEETS)) as book:
        outputs = Outputs(book, folder / CSV_FOLDER, notice, has_pages, bool(ledger.actions()))
        tables = TableSheets(outputs, Lines(layout), carried.header_in_tables(schema))
        review, status = Review(book, notice), StatusSheet(book, notice, schema, carried, ledger.drawn)
        write_accuracy(book, Audit(run, ledger).statement(margin))
        write_legend(book, run.summary)
        baseline, absent = BaselineWriter(book), set(ledger.documents())
        for position, (example, prediction) in enumerate(corrected(run, ledger)):
            places = tables.add(prediction, carried.values(example), partial(line_ref, name, position))
            review.add(prediction, example.text, places)
            status.add(example, prediction)
            baseline.add(text_hash(example.text), prediction)
            absent.discard(str(example.id))
        if run.summary.examples == run.summary.dataset_size:  # or the others only wait for their turn
            review.add_conflicts(ledger.orphans(set(ledger.documents()) - absent))
        for skipped in run.summary.skipped:
            status.add_skipped(skipped, _why_skipped(skipped))
        review.finish()
        sheets = [page.name for page in book.pages]
        baseline.finish(
            Header(
                id=name,
                layout=layout.tables,
                is_planned=schema is not None,
                tables=tables.columns,
                status=status.columns,
                sheets=sheets,
            )
        )
        book.save(folder / WORKBOOK)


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
