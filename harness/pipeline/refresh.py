"""A run's files with its folder's corrections. A folder without any loads none of their code."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from harness.pipeline.workers import mapping_over, usable_workers
from harness.runs.folder import (
    BESIDE,
    CSV_FOLDER,
    PREDICTIONS,
    REPORT,
    SCHEMA,
    WORKBOOK,
    Run,
    corrections_path,
)
from harness.runs.writer import line_of
from harness.saving import Staging, is_unchanged
from harness.views.comparison.comparison import comparisons
from harness.views.report.page import write_page
from strategies.tables.schema import Schema

if TYPE_CHECKING:
    from harness.corrections.ledger import Ledger

_LOCK = ".replacing.lock"
_WORTH_FORKING = 2_000_000  # bytes of predictions


def refresh(folder: Path, margin: float | None = None) -> list[str]:
    """Writes predictions.jsonl and the views anew, without a model. Returns what the user must be told.

    `margin` is the one that the audit aims at.
    """
    notices = take_up_edits(folder)
    if not corrections_path(folder).exists():
        return notices
    from harness.corrections.ledger import Ledger

    with replacing(folder):
        run = Run(folder)
        ledger = Ledger.of(run)
        with Staging(folder) as staging:
            write_corrected(run, ledger, staging.path)
            notices += staging.move_in()
        with Staging(folder) as staging:
            write_views(run, ledger.schema, ledger, staging.path, margin)
            (staging.path / SCHEMA).unlink(missing_ok=True)  # a suggestion, which the user may be editing
            notices += staging.move_in(outdated={CSV_FOLDER})
    return notices


def take_up_edits(folder: Path) -> list[str]:
    """Before a workbook is replaced, and before anything is bought: a damaged file is refused here."""
    ledger_in(folder, None)
    places = (folder, folder / BESIDE)
    if all(not (own / WORKBOOK).exists() or is_unchanged(own, WORKBOOK) for own in places):
        return []
    from harness.views.workbook.taking_up import take_up

    return take_up(folder)


def ledger_in(folder: Path, schema: Schema | None) -> "Ledger | None":
    if not corrections_path(folder).exists():
        return None
    from harness.corrections.ledger import Ledger

    return Ledger(folder, schema)


def replacing(folder: Path) -> AbstractContextManager[object]:
    """So that a refresh puts no earlier run's tables among a later one's files."""
    path = corrections_path(folder)
    return FileLock(path.with_name(_LOCK)) if path.exists() else nullcontext()


def write_corrected(run: Run, ledger: "Ledger", aside: Path) -> None:
    """`aside` may be the run's own folder."""
    from harness.corrections.ledger import corrected

    draft = aside / f"{PREDICTIONS}.draft"
    with draft.open("wb") as file:
        file.writelines(line_of(prediction) for _, prediction in corrected(run, ledger))
    draft.replace(aside / PREDICTIONS)


def write_views(
    run: Run, schema: Schema | None, ledger: "Ledger | None", aside: Path, margin: float | None = None
) -> None:
    write_page(comparisons([run]), aside / REPORT)
    if run.summary.settings.get("export"):
        from harness.views.workbook.export import export_tables

        is_large = (run.folder / PREDICTIONS).stat().st_size > _WORTH_FORKING
        workers = usable_workers(run.summary.settings.get("workers")) if is_large else 1
        export_tables(run, schema, aside, ledger, margin, mapping_over(workers))
