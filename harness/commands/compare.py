"""Compare runs: tables with significance tests, figures and a report."""

import argparse
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from harness.console import console, note, plain
from harness.pipeline.workers import mapping_over, usable_workers
from harness.runs.folder import PREDICTIONS, REPORT, SCORES, Run, find_runs, is_left_over
from harness.runs.layout import Layout
from harness.saving import KEPT, Staging
from harness.views.comparison import files
from harness.views.comparison.comparison import Comparison, comparisons
from harness.views.comparison.curves import curves
from harness.views.report.page import write_page
from metrics.errors import require

_WORTH_FORKING = 5000  # examples, in all runs


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("python -m harness compare", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="RUN_OR_SWEEP_DIR")
    parser.add_argument("--output", required=True, type=Path, metavar="DIR")
    parser.add_argument("--baseline", help="a run's folder, or settings such as 'selector=mbr n=4'")
    parser.add_argument("--seed", type=int, default=0, help="for the bootstrap")
    for name in ("rows", "columns", "sections"):
        parser.add_argument(
            f"--{name}", type=_listed, default=[], metavar="SETTING,...", help=f"the {name} of table.tex"
        )
    parser.add_argument(
        "--scores", type=_listed, metavar="KEY,...", help="for table.tex and the figures; * is any text"
    )
    parser.add_argument(
        "--changes", action="store_true", help="give each change from the baseline in table.tex"
    )
    options = parser.parse_args(arguments)
    require(options.seed >= 0, "--seed must not be negative")
    runs: dict[Path, Run] = {}
    for folder in options.folders:
        require(
            not folder.is_file(),
            f"{folder} is a file. For a bundle: python -m harness rebuild {folder} --output {options.output}",
        )
        runs |= {run.folder.resolve(): run for run in _runs_in(folder)}
    require(
        not (options.output / SCORES).exists(), f"--output {options.output} is a run's folder: choose another"
    )
    compare(
        list(runs.values()),
        options.output,
        _layout(options, list(runs.values())),
        options.baseline,
        options.seed,
    )


def _runs_in(folder: Path) -> list[Run]:
    found = find_runs(folder)
    require(found, f"{folder} holds no run: there is no scores.json in or below it")
    for file in sorted(folder.glob(f"*/{PREDICTIONS}")):
        if file.parent.name != KEPT and not file.with_name(SCORES).is_file():
            note(f"{file.parent} is left out, since it has no {SCORES}.")
    current = [run for run in found if not is_left_over(run, folder)]
    if not current and len({run.summary.sweep for run in found}) == 1:
        return found
    require(current, f"the last sweep in {folder} left no run, and the others are of several: name them")
    if left := len(found) - len(current):
        note(f"{left} runs in {folder} are from an earlier sweep and are left out; name them to add them.")
    return current


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _layout(options: argparse.Namespace, runs: Sequence[Run]) -> Layout:
    """That of the runs' own sweep, unless another is given."""
    layout = runs[0].summary.layout
    if any(run.summary.layout != layout for run in runs):
        layout = Layout()
    if options.sections or options.rows or options.columns:
        layout = Layout(
            sections=options.sections, rows=options.rows, columns=options.columns, names=layout.names
        )
    return replace(layout, scores=options.scores or layout.scores, changes=options.changes or layout.changes)


def compare(
    runs: Sequence[Run], output: Path, layout: Layout, baseline: str | None = None, seed: int = 0
) -> list[Comparison]:
    workers = usable_workers(None)
    is_large = sum(run.summary.examples for run in runs) > _WORTH_FORKING
    found = comparisons(runs, baseline, seed, mapping_over(min(workers, len(runs)) if is_large else 1))
    table = files.laid_out(found, layout)
    with Staging(output) as staging:
        writers = [
            partial(files.write_figures, found, layout, staging.path),
            partial(write_page, found, staging.path / REPORT),
            partial(files.write_tables, found, table, staging.path),
        ]
        # Drawing takes as long as all the rest.
        at_once = min(workers, len(writers)) if any(map(curves, found)) else 1
        list(mapping_over(at_once)(lambda at: writers[at](), range(len(writers))))
        written = sorted(path.name for path in staging.path.iterdir() if path.name != REPORT)
        for notice in staging.move_in(outdated=files.optional_files(output)):
            note(notice)
    out = console()
    files.print_summary(found, table, out)
    out.print(plain(f"Report: {output / REPORT}\nBeside it: {', '.join(written)}"), soft_wrap=True)
    return found
