"""Reading a run folder."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from harness.runs.records import FORMAT, Outcome, Prediction, Status, Summary
from metrics.errors import InputError, require
from metrics.table import Table
from strategies.tables.findings import Finding
from strategies.task import Example

T = TypeVar("T")
CONFIG, SCORES, REPORT, SCHEMA = "config.yaml", "scores.json", "report.html", "schema.yaml"
WORKBOOK, CSV_FOLDER = "tables.xlsx", "tables"
PREDICTIONS, EXAMPLES, SAMPLES = "predictions.jsonl", "examples.jsonl", "samples.jsonl"
SPARES, CORRECTIONS = "spares.jsonl", "corrections.jsonl"
BASELINES = "baselines"
"""The folder for what each workbook showed when it was written."""
BUFFER = 1 << 17
"""Bytes. A line of a run's files is often longer than Python's own buffer."""
BESIDE = "incomplete"
"""The folder, within an earlier run's, for a run that would cost it its tables."""


class _Own(msgspec.Struct):
    status: Status


class _Outcome(Outcome, kw_only=True):
    uncorrected: _Own | msgspec.UnsetType | None = msgspec.UNSET


class Run:
    """A finished run. Its files are read when they are asked for."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        path = self.folder / SCORES
        require(path.is_file(), f"{folder} is not a run's folder: it has no {SCORES}")
        raw = path.read_bytes()
        content = _decode(raw, dict[str, Any], path, 1)
        require(
            content.get("format") == FORMAT, f"{path} is not in format {FORMAT}; a later release may read it"
        )
        self.summary = _decode(raw, Summary, path, 1)

    @property
    def scores(self) -> dict[str, float]:
        return self.summary.scores

    @cached_property
    def tables(self) -> dict[int | str, list[Table]]:
        """Each example's tables, by id, with any corrections."""
        return {
            prediction.id: [found.table for found in prediction.tables] for prediction in self.predictions()
        }

    @cached_property
    def corrections(self) -> dict[int | str, list[tuple[str, Finding]]]:
        """By id, the cells of `tables` that a user corrected or confirmed, each after its table's name."""
        return {prediction.id: marked for prediction in self.predictions() if (marked := prediction.marked)}

    def outcomes(self) -> Iterator[Outcome]:
        """The method's own, whatever a user has done since."""
        for outcome in self.records(PREDICTIONS, _Outcome):
            if isinstance(outcome.uncorrected, _Own):
                outcome.status = outcome.uncorrected.status
            outcome.uncorrected = msgspec.UNSET  # so that it is written as any outcome is
            yield outcome

    def predictions(self) -> Iterator[Prediction]:
        return self.records(PREDICTIONS, Prediction)

    def examples(self) -> Iterator[Example]:
        """In the same order as the predictions."""
        return self.records(EXAMPLES, Example)

    def records(self, name: str, shape: type[T], only: set[int] | None = None) -> Iterator[T]:
        """The lines of one of the run's files, or those at the positions in `only`."""
        path, position = self.folder / name, -1
        with path.open("rb", BUFFER) as lines:
            for position, line in enumerate(lines):
                if only is None or position in only:
                    yield _decode(line, shape, path, position + 1)
        require(
            name not in (PREDICTIONS, EXAMPLES) or position + 1 == self.summary.examples,
            f"{path} has {position + 1:,} lines, but its run has {self.summary.examples:,} examples",
        )

    def __repr__(self) -> str:
        return f"<Run {self.folder}: {', '.join([f'{self.summary.examples} examples', *self.summary.marks])}>"

    def _repr_html_(self) -> str:
        from html import escape
        from itertools import islice

        shown = "".join(
            f"<h4>{escape(str(prediction.id))}: {prediction.status}</h4>"
            + "".join(found.table._repr_html_() for found in prediction.tables)
            + "".join(
                f"<p>Corrected: {escape(': '.join(filter(None, (table, cell.row, cell.column))))}</p>"
                for table, cell in prediction.marked
                if cell.origin == "corrected"
            )
            for prediction in islice(self.predictions(), 5)
        )
        return f"<p>{escape(repr(self))}</p>{shown}"


def _decode(raw: bytes, shape: type[T], path: Path, line: int) -> T:
    try:
        return msgspec.json.decode(raw, type=shape)
    except ValueError as error:
        raise InputError(f"{path}, line {line}: {error}") from error


def corrections_path(folder: Path) -> Path:
    """A run that was put beside an earlier one shares its corrections."""
    top = folder.absolute().parent
    return (top if folder.absolute().name == BESIDE and (top / SCORES).is_file() else folder) / CORRECTIONS


def find_runs(folder: Path) -> list[Run]:
    """The runs in and below a folder, with job 10 after job 9."""
    require(folder.is_dir(), f"{folder} is not a folder")
    if (folder / SCORES).is_file():
        return [Run(folder)]
    below = [child for child in folder.iterdir() if child.is_dir() and not child.name.startswith(".")]
    below.sort(key=lambda child: re.sub(r"\d+", lambda digits: digits[0].zfill(12), child.name))
    return [run for child in below if not child.is_symlink() for run in find_runs(child)]


def is_left_over(run: Run, top: Path) -> bool:
    """From an earlier sweep into the same folder, so that the later one's tables leave it out."""
    records = (place / "sweep.json" for place in run.folder.parents if place.is_relative_to(top))
    nearest = next(filter(Path.is_file, records), None)
    if nearest is None or run.summary.sweep is None:
        return False
    return run.summary.sweep.encode() not in nearest.read_bytes()
