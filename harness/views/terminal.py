"""What a run prints."""

import shlex
from collections import Counter
from collections.abc import Mapping
from itertools import islice

from rich import box
from rich.console import Console
from rich.table import Table as RichTable

from harness.console import plain
from harness.corrections.state import cells_to_check, state_of
from harness.runs.folder import REPORT, WORKBOOK, Run, corrections_path
from harness.runs.records import Summary
from metrics.statistics import headline

_MARKS = {
    "uses gold": "USES GOLD: this run saw the answers of the examples it is scored on.",
    "uses labels": "USES LABELS: the selector was fitted on other labelled examples.",
    "incomplete": "INCOMPLETE: samples are still to buy, and these results will change.",
}
_TAUGHT = "USES LABELS: your checked documents have taught the others."
_PREVIEW_CELLS = 60
_COUNTED = ("cells corrected", "cells confirmed", "rows removed", "documents checked", "conflicts to settle")


def print_summary(run: Run, out: Console) -> None:
    summary = run.summary
    _print_first_prediction(run, out)
    if summary.scores:
        out.print(_score_table(summary))
    _print_marks(summary, out)
    usage, skipped = summary.usage, summary.skipped
    lines = {
        "Alone": _by_name(summary.alone, summary),
        "Ceilings": _by_name(summary.ceilings, summary),
        "Draws": _draws(summary),
        "Examples": _examples(summary),
        "Responses": _responses(summary),
        "Agreement": summary.agreement is not None
        and f"{summary.agreement:.1f}% mean support of the selected cells",
        "New": f"{usage.new}, {usage.retries:,} retries" if usage.retries else usage.new,
        "Reused": usage.reused,
        "Skipped": skipped and f"{len(skipped):,} files of other kinds: {_some(skipped)}",
        "By hand": _corrections(run),
        "Signature": summary.signature,
        "Workbook": summary.settings.get("export") and run.folder / WORKBOOK,
        "Report": run.folder / REPORT,
        "Run": run.folder,
    }
    _print_lines(summary, lines, out)


def print_extraction(run: Run, out: Console) -> None:
    """For someone who wants the tables: what became of the documents, and what is left to check."""
    summary = run.summary
    if summary.scores:
        out.print(_score_table(summary))
    _print_marks(summary, out)
    lines = {
        "Documents": _examples(summary, statuses=_corrected_statuses(run)),
        "Skipped": summary.skipped and f"{len(summary.skipped):,} files: {_some(summary.skipped)}",
        "Model": ", ".join(summary.models),
        "Responses": _responses(summary),
        "New": summary.usage.new,
        "Reused": summary.usage.reused,
        "Report": run.folder / REPORT,
        "Workbook": summary.settings.get("export") and run.folder / WORKBOOK,
        "By hand": _corrections(run),
        "Accuracy": _accuracy(run),
        "Check": _to_check(run),
        "Review": f"python -m harness review {shlex.quote(str(run.folder))}",
    }
    _print_lines(summary, lines, out)


def _print_marks(summary: Summary, out: Console) -> None:
    for mark in summary.marks:
        out.print(_TAUGHT if summary.taught and mark == "uses labels" else _MARKS[mark], style="bold yellow")


def _corrected_statuses(run: Run) -> Counter[str] | None:
    """A failed document that a user filled in is no longer one."""
    has_corrections = corrections_path(run.folder).exists()
    return Counter(prediction.status for prediction in run.predictions()) if has_corrections else None


def _to_check(run: Run) -> str:
    """As the workbook colours them."""
    cells = doubtful = disputed = documents = 0
    for prediction in run.predictions():
        kinds = [cell.kind for cell in cells_to_check(prediction)]
        cells += sum(len(table.cells) + len(table.doubtful_names) for table in prediction.tables)
        cells += len(prediction.disputed)
        disputed += kinds.count("blank")
        doubtful += len(kinds) - kinds.count("blank")
        documents += state_of(prediction) in ("unsure", "failed", "incomplete", "conflict")
    said = f"{doubtful + disputed:,} of {cells:,} cells need checking"
    if doubtful or disputed:
        said += f" ({doubtful:,} doubtful, {disputed:,} disputed blanks): see the sheet Review"
    if documents:
        said += f". Documents that failed, or are in doubt or conflict: {documents:,}; see the sheet Status"
    return f"{said}."


def _corrections(run: Run) -> str:
    if not corrections_path(run.folder).exists():
        return ""
    from harness.corrections.ledger import Ledger, orphaned

    counts = Counter({"conflicts to settle": len(orphaned(run, Ledger(run.folder)))})
    for prediction in run.predictions():
        cells = {(name, cell.at, cell.column): cell.origin for name, cell in prediction.marked}
        counts.update(f"cells {origin}" for origin in cells.values())
        counts["rows removed"] += len(prediction.removed)
        counts["documents checked"] += prediction.checked
        counts["conflicts to settle"] += len(prediction.conflicts)
    said = "; ".join(f"{what}: {counts[what]:,}" for what in _COUNTED if counts[what])
    return f"{said}. Scores are of the method's own answer" if said and run.scores else said


def _accuracy(run: Run) -> str:
    if not corrections_path(run.folder).exists():
        return ""
    from harness.corrections.audit import Audit
    from harness.corrections.ledger import Ledger

    audit = Audit(run, Ledger.of(run))
    return audit.statement().headline if audit.drawn else ""


def _remarks(summary: Summary) -> list[tuple[str, object]]:
    return [*(("Note", note) for note in summary.notes), *(("Teaching", line) for line in summary.teaching)]


def _print_lines(summary: Summary, lines: Mapping[str, object], out: Console) -> None:
    for title, value in [*_remarks(summary), *lines.items()]:
        if value:
            out.print(plain(f"{title:<10} {value}"), soft_wrap=True)


def print_job(run: Run, label: str, out: Console) -> None:
    """A line for a job of a sweep, whose comparison gives the rest."""
    summary, key = run.summary, headline(list(run.scores))
    parts = [f"{key} {run.scores[key]:.2f}"] if key else []
    parts += [_examples(summary, "examples"), *summary.marks]
    if summary.n != summary.settings["n"]:
        parts.append(f"it had n={summary.n}")
    if summary.usage.new.samples:
        parts.append(f"new: {summary.usage.new}")
    out.print(plain(f"#{run.folder.name} {label}: {'; '.join(parts)}"), soft_wrap=True)
    for _, note in _remarks(summary):
        out.print(plain(f"  {note}"), soft_wrap=True)


def _by_name(scores: dict[str, dict[str, float]], summary: Summary) -> str:
    key = headline(list(summary.scores))
    found = [f"{name} {own[key]:.2f}" for name, own in scores.items() if key in own]
    return f"{', '.join(found)} ({key})" if found else ""


def _draws(summary: Summary) -> str:
    if (draws := summary.draws) is None:
        return ""
    key = headline(list(summary.scores))
    said = f"Scores are means over {draws.count:,} sub-pools of {summary.n} from {draws.pool:.3g} samples"
    return f"{said}; between them, {key} is ±{draws.spread[key]:.2f} (SD)" if key in draws.spread else said


def _examples(summary: Summary, unit: str = "", statuses: Mapping[str, int] | None = None) -> str:
    parts = [f"{summary.examples:,} of {summary.dataset_size:,} {unit}".rstrip()]
    if 0 < summary.scored < summary.examples:
        parts.append(f"{summary.scored:,} scored")
    parts += [
        f"{count:,} {status}" for status, count in (statuses or summary.statuses).items() if status != "ok"
    ]
    if too_long := summary.counts["too_long"]:
        parts.append(f"{too_long:,} too long for the model")
    return ", ".join(parts)


def _responses(summary: Summary) -> str:
    counts = summary.counts
    parts = [f"{counts['samples']:,} ({summary.mean_samples:.3g} per example)"]
    parts += [f"{counts[name]:,} {name.replace('_', ' ')}" for name in ("unreadable", "cut_off", "refused")]
    if counts["pending"]:
        parts.append(f"{counts['pending']:,} still to buy")
    return ", ".join(parts)


def _some(names: list[str]) -> str:
    return ", ".join(names if len(names) <= 5 else [*names[:5], "..."])


def _print_first_prediction(run: Run, out: Console) -> None:
    for prediction in islice(run.predictions(), 1):
        for found in prediction.own.tables[:2]:
            if len(found.cells) <= _PREVIEW_CELLS and len(found.columns) <= 6:
                lines = [[plain(text) for text in line] for line in found.table.lines()]
                header = lines.pop(0) if found.kind == "matrix" else ["", ""]
                table = RichTable(plain(found.name), *header[1:], box=box.SIMPLE_HEAD)
                for line in lines:
                    table.add_row(*line)
                out.print(plain(f"Example {prediction.id}"), table)


def _score_table(summary: Summary) -> RichTable:
    """A row per score and a column per measure. The interval is that of the last F1 or accuracy."""
    rows: dict[str, dict[str, str]] = {}
    for key, value in summary.scores.items():
        name, _, measure = key.rpartition("/") if "/" in key else (key, "", "mean")
        rows.setdefault(name, {})[measure] = f"{value:.2f}"
        if measure in ("f1", "accuracy", "mean"):
            rows[name]["95% interval"] = "{:.1f} to {:.1f}".format(*summary.intervals[key])
    measures = list(dict.fromkeys(measure for row in rows.values() for measure in row))
    table = RichTable("score", box=box.SIMPLE_HEAD)
    for measure in measures:
        table.add_column(measure, justify="right")
    for name, row in rows.items():
        table.add_row(
            plain(name),
            *(row.get(measure, "") for measure in measures),
            style="bold" if "/cell/" in name else None,
        )
    return table
