"""Write a run's samples as a file for generator=replay, so that others can reproduce it without a key."""

import argparse
import shutil
from pathlib import Path

from harness.runs.folder import SAMPLES, Run
from harness.saving import save_file
from metrics.errors import require


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("python -m harness export", description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN_DIR")
    parser.add_argument("--output", required=True, type=Path, metavar="FILE")
    options = parser.parse_args(arguments)
    run = Run(options.run)
    require(not options.output.exists(), f"{options.output} exists already")
    save_file(options.output, lambda path: shutil.copyfile(run.folder / SAMPLES, path))
    state = "" if run.summary.complete else " of an incomplete run"
    print(f"Wrote {run.summary.counts['samples']:,} samples{state} to {options.output}")
