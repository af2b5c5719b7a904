"""Record the edits that a user made in a run's tables.xlsx."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from pathlib import Path
from zipfile import is_zipfile

from harness.corrections.edits import (
    AddRow,
    Check,
    Confirm,
    Edit,
    RemoveRow,
    RenameRow,
    ReworkRow,
    SetCell,
    Uncheck,
)
from harness.corrections.ledger import Entry, Ledger
from harness.documents.sheets import open_xlsx
from harness.runs.folder import BESIDE, SCORES, WORKBOOK, Run
from harness.saving import WRITTEN, is_unchanged
from harness.views.workbook.accidents import not_meant, require_rows_whole
from harness.views.workbook.baseline import Baseline
from harness.views.workbook.differences import Differences, Document
from harness.views.workbook.pairing import Pair, SheetPairs, pair_up, written_sheets
from harness.views.workbook.repeats import Earlier, noting, remarks_on, without_reverting
from harness.views.workbook.saved import Remarks, Sheets, baseline_in, saved_rows
from harness.views.workbook.ticks import in_status, tick
from harness.views.workbook.typed_cells import plain
from metrics.errors import InputError
from strategies.tables.schema import Schema
from strategies.task import Example

_COUNTED: dict[type[Edit], str] = {
    SetCell: "cells changed",
    RenameRow: "row names given or confirmed",
    Confirm: "cells confirmed",
    AddRow: "rows added",
    ReworkRow: "added rows changed",
    RemoveRow: "rows removed",
    Check: "documents checked",
    Uncheck: "documents unchecked",
}


def take_up(folder: Path) -> list[str]:
    """Returns what the user must be told. If anything is ambiguous, nothing is recorded."""
    places = [folder, folder / BESIDE] if (folder / BESIDE / WRITTEN).exists() else [folder]
    changed = [own for own in places if (own / WORKBOOK).is_file() and not is_unchanged(own, WORKBOOK)]
    return [notice for own in changed for notice in _take_up(own)]


def _take_up(folder: Path) -> list[str]:
    path = folder / WORKBOOK
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    edits: list[Edit] = []
    remarks = remarks_on(digest, Ledger(folder).actions())
    if remarks is None:
        with ExitStack() as stack:
            try:
                sheets = stack.enter_context(open_xlsx(path, hidden=True))
                baseline = baseline_in(sheets, folder)
            except InputError as error:
                # What is no workbook at all is kept like any other file that is not ours.
                return [f"No edits can be taken up from {path}: {error}."] if is_zipfile(path) else []
            edits, remarks = _from_sheets(path, digest, sheets, baseline)
    counts = Counter(map(type, edits))
    summary = ", ".join(f"{words}: {counts[kind]:,}" for kind, words in _COUNTED.items() if counts[kind])
    return [
        *([f"Taken up from {path}: {summary}."] if edits else []),
        *(f"{path}: {remark}" for remark in remarks),
        f"{path}: Notes, formats and any edits in Review are not taken up, but the file is kept.",
    ]


def _from_sheets(path: Path, digest: str, sheets: Sheets, baseline: Baseline) -> tuple[list[Edit], list[str]]:
    header, remarks = baseline.header, Remarks()
    ledger = Ledger(path.parent, Schema(header.layout) if header.is_planned else None)  # as it was then
    try:
        found = [Differences(document, remarks).edits() for document in _documents(sheets, baseline, remarks)]
        with ledger.locked():
            entries = list(_entries(path.parent, baseline, found, ledger, remarks))
            if entries:
                entries[-1] = entries[-1]._replace(batch=noting(entries[-1].batch, digest, remarks))
            ledger.record_all(entries)
    except InputError as error:
        raise InputError(
            f"{path}: {error}. No edit was taken up, and the file is as you left it; "
            "to go on without it, move it away"
        ) from error
    return [edit for entry in entries for edit in entry.edits], list(remarks)


def _documents(sheets: Sheets, baseline: Baseline, remarks: Remarks) -> list[Document]:
    header = baseline.header
    ids = [plain(str(shown.prediction.id)) for shown in baseline.documents]
    documents = [Document(shown.prediction, header.is_planned) for shown in baseline.documents]
    for name in (own for own in sheets if own not in header.sheets):
        remarks.add("Your own sheets are not taken up", name)
    checks = in_status(saved_rows(sheets, header.status, 0, remarks) or [], baseline, ids, remarks)
    for position, is_checked in checks.items():
        documents[position].checked = is_checked
    tables = written_sheets(baseline)
    for sheet, columns in zip(tables, header.tables, strict=True):
        rows = saved_rows(sheets, columns, len(sheet.plan.header) - 1, remarks)
        if rows is not None:
            pair_up(sheet, rows, ids, remarks)
            require_rows_whole(sheet)
            sheet.is_read = True
    if staying := _staying([sheet for sheet in tables if sheet.is_read], documents, remarks):
        remark = "So many rows were deleted that they stay, unless their document is marked as checked"
        remarks.add(remark, f"{len(staying):,} rows")
    for sheet in tables:
        for pair in sheet.pairs.values():
            if pair in staying or not sheet.is_read:
                documents[pair.document].is_whole = False
            else:
                documents[pair.document].pairs.append(pair)
        for position, row in sheet.added:
            documents[position].added.append((sheet.plan, row))
    return documents


def _staying(sheets: list[SheetPairs], documents: list[Document], remarks: Remarks) -> set[Pair]:
    """A document that was cut from one sheet was cut from the others too."""
    staying = {pair for sheet in sheets for pair in not_meant(sheet, _vouched(sheet, documents, remarks))}
    touched = {pair.document for pair in staying}
    for sheet in sheets:
        cut = touched - sheet.documents_left()
        staying.update(pair for pair in sheet.pairs.values() if pair.document in cut)
    return staying


def _vouched(sheet: SheetPairs, documents: list[Document], remarks: Remarks) -> set[int]:
    """The documents that are newly marked as checked, in Status or in all their remaining rows."""
    ticked: dict[int, bool] = {}
    for pair in sheet.pairs.values():
        if pair.row:
            is_ticked = tick(pair.row, sheet.plan, remarks) is True
            ticked[pair.document] = is_ticked and ticked.get(pair.document, True)
    return {
        position
        for position, own in enumerate(documents)
        if own.checked or (ticked.get(position) and not own.shown.checked)
    }


def _entries(
    folder: Path, baseline: Baseline, found: list[list[Edit]], ledger: Ledger, remarks: Remarks
) -> Iterator[Entry]:
    pairs = list(zip(baseline.documents, found, strict=True))
    examples = _examples(folder, {str(shown.prediction.id) for shown, edits in pairs if edits})
    known = set(ledger.documents())
    for (text, shown), edits in pairs:
        name = str(shown.id)
        if not edits and name not in known:
            continue
        example = examples.get(name) or Example(shown.id, "")
        edits, batch = Earlier(baseline.header, ledger.batches(name)).fresh(edits, shown, remarks)
        if edits and name in known:
            edits = without_reverting(edits, shown, ledger.applied(example, shown))
        if edits:
            yield Entry(example, shown, edits, batch, text)


def _examples(folder: Path, ids: Collection[str]) -> dict[str, Example]:
    """Their texts settle how a typed value is read."""
    if not (ids and (folder / SCORES).is_file()):
        return {}
    return {str(example.id): example for example in Run(folder).examples() if str(example.id) in ids}
