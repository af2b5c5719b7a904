"""Check and correct a run in the browser, beside its sources."""

import argparse
import threading
import webbrowser
from contextlib import closing, suppress
from pathlib import Path

from harness.commands.dispatch import INTERRUPTED, Reported
from harness.console import console, note, plain
from harness.corrections.audit import Audit
from harness.corrections.ledger import Ledger
from harness.pipeline.refresh import refresh, take_up_edits
from harness.runs.folder import PREDICTIONS, SCORES, WORKBOOK, Run, corrections_path, find_runs
from harness.saving import require_writable
from harness.views.accuracy import print_statement
from harness.views.review.desk import Desk
from harness.views.review.server import Server
from metrics.errors import InputError, require


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("python -m harness review", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR", help="a run's folder")
    parser.add_argument("--port", type=int, help="by default a free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the link")
    parser.add_argument("--audit", type=int, metavar="N", help="draw until the audit has N documents")
    parser.add_argument("--margin", type=float, metavar="POINTS", help="say how many checks would reach it")
    options = parser.parse_args(arguments)
    folder = options.folder.expanduser()
    margin = None if options.margin is None else options.margin / 100
    require(margin is None or 0 < margin < 0.5, "--margin is in percentage points, above 0 and below 50")
    _require_run(folder)
    try:
        _serve(folder, options.port, options.audit, margin, not options.no_browser)
        _finish(folder, margin)
    except KeyboardInterrupt:
        note("Interrupted. No correction is lost: the next review or run puts them in the folder's files.")
        raise Reported(INTERRUPTED) from None


def _require_run(folder: Path) -> None:
    if not (folder / SCORES).is_file() and (runs := find_runs(folder)):
        raise InputError(
            f"{folder} is not one run's folder: name one of those in it, such as {runs[0].folder}"
        )
    Run(folder)
    require_writable(folder)


def _serve(
    folder: Path, port: int | None, audit_size: int | None, margin: float | None, with_browser: bool
) -> None:
    note(f"Reading {folder}...")
    notices = take_up_edits(folder)
    for notice in notices:
        note(notice)
    with closing(Desk(folder, notices, margin)) as desk, closing(Server(desk, port)) as server:
        if audit_size is not None:
            desk.audit(audit_size)
        print(plain(f"Review {folder} at {server.link}"))
        print(
            "Each correction is saved at once. Ctrl-C ends, and brings the folder's files up to date.",
            flush=True,
        )
        if with_browser:  # some systems wait for the browser to close
            threading.Thread(target=webbrowser.open, args=(server.link_for_once,), daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.answer()


def _finish(folder: Path, margin: float | None) -> None:
    print("\nBringing the folder's files up to date...", flush=True)
    for notice in refresh(folder, margin):
        note(notice)
    run = Run(folder)
    if not corrections_path(folder).exists():
        print("Nothing was corrected, so they are as they were.")
        return
    tables = folder / WORKBOOK if (folder / WORKBOOK).exists() else folder / PREDICTIONS
    print(plain(f"{tables} is up to date. Your corrections are kept in {corrections_path(folder)}"))
    statement = Audit(run, Ledger.of(run)).statement(margin)
    if statement.state != "none":
        print_statement(statement, console())
