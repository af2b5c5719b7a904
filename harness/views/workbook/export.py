"""Write tables.xlsx and the CSV files."""

import hashlib
from functools import partial
from pathlib import Path

from harness.documents.folders import DOCUMENT_FILES
from harness.runs.folder import CSV_FOLDER, PREDICTIONS, SCHEMA, WORKBOOK, Run
from harness.spreadsheet_text import OWN_SHEETS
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


def export_tables(run: Run, schema: Schema | None, folder: Path | None = None, ledger: None = None) -> None:
    """Into `folder`, by default the run's, with the ledger's corrections."""
    folder, layout = folder or run.folder, schema
    if layout is None:
        layout, agreed = observed_schemas(run.predictions(), (example.text for example in run.examples()))
        if agreed.tables:
            save_schema(agreed, folder / SCHEMA)
    (folder / CSV_FOLDER).mkdir()
    notice = f"This run is marked: {', '.join(run.summary.marks)}." if run.summary.marks else ""
    carried, name = Carried(run.examples()), _baseline_id(run, layout)
    has_pages = any("\f" in example.text for example in run.examples())
    with Book(Names(OWN_SHEETS)) as book:
        outputs = Outputs(book, folder / CSV_FOLDER, notice, has_pages, False)
        tables = TableSheets(outputs, Lines(layout), carried.header_in_tables(schema))
        review, status = Review(book, notice), StatusSheet(book, notice, schema, carried, set())
        write_legend(book)
        baseline = BaselineWriter(book)
        for position, (example, prediction) in enumerate(zip(run.examples(), run.predictions(), strict=True)):
            places = tables.add(prediction, carried.values(example), partial(line_ref, name, position))
            review.add(prediction, example.text, places)
            status.add(example, prediction)
            baseline.add("", prediction)
        for skipped in run.summary.skipped:
            status.add_skipped(skipped, _why_skipped(skipped))
        review.finish()
        sheets = [page.name for page in book.pages]
        baseline.finish(
            Header(id=name, layout=layout.tables, tables=tables.columns, status=status.columns, sheets=sheets)
        )
        book.save(folder / WORKBOOK)


def _baseline_id(run: Run, layout: Schema) -> str:
    """The same run and corrections give the same workbook."""
    with (run.folder / PREDICTIONS).open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(repr(layout.tables).encode())
    return digest.hexdigest()[:16]


def _why_skipped(name: str) -> str:
    if name.lower().endswith(DOCUMENT_FILES):
        return "it lies in the output folder, or belongs to a saved web page or an open Word file"
    if name.lower().endswith((".csv", ".tsv", ".xlsx", ".json", ".jsonl")):
        return "a sheet of texts is read only if it is named by itself, and not within a folder"
    return "this kind of file is not read"
