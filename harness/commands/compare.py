"""Compare runs: tables with significance tests, and a report."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from harness.console import console, note
from harness.runs.folder import REPORT, SCORES, Run, find_runs
from harness.saving import Staging
from harness.views.report.comparison import Comparison, comparisons
from harness.views.report.page import write_page
from harness.views.report.tables import print_comparison, write_tables
from metrics.errors import require


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("python -m harness compare", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="RUN_OR_SWEEP_DIR")
    parser.add_argument("--output", required=True, type=Path, metavar="DIR")
    parser.add_argument("--baseline", help="a run's folder, or settings such as 'selector=mbr n=4'")
    parser.add_argument("--seed", type=int, default=0, help="for the bootstrap")
    options = parser.parse_args(arguments)
    require(options.seed >= 0, "--seed must not be negative")
    runs: dict[Path, Run] = {}
    for folder in options.folders:
        found = find_runs(folder)
        require(found, f"{folder} holds no run: there is no scores.json in or below it")
        runs |= {run.folder.resolve(): run for run in found}
    require(
        not (options.output / SCORES).exists(), f"--output {options.output} is a run's folder: choose another"
    )
    compare(list(runs.values()), options.output, options.baseline, options.seed)


def compare(
    runs: Sequence[Run], output: Path, baseline: str | None = None, seed: int = 0
) -> list[Comparison]:
    found = comparisons(runs, baseline, seed)
    with Staging(output) as staging:
        write_tables(found, staging.path)
        write_page(found, staging.path / REPORT)
        for notice in staging.move_in():
            note(notice)
    out = console()
    for comparison in found:
        print_comparison(comparison, out)
    out.print(f"Report: {output / REPORT}", soft_wrap=True)
    return found
