"""From run folders to a bundle."""

import hashlib
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import yaml

from harness.bundles import contents
from harness.bundles.contents import Manifest, PackedCase, PackedComparison, PackedRun, Reading
from harness.bundles.prompts import Drawn, PromptWriter
from harness.bundles.withholding import Withholding
from harness.runs.folder import CONFIG, PREDICTIONS, SAMPLES, SPARES, Run, find_runs, is_left_over
from harness.runs.layout import Layout
from harness.runs.records import Outcome
from harness.runs.schema import schema_of
from harness.runs.settings import source
from harness.saving import save_file
from metrics.errors import InputError, require
from metrics.grading import Grading
from strategies.model import Sample
from strategies.selectors.calibration.calibration import Calibration
from strategies.tables.schema_file import schema_as_data
from strategies.task import Example

_OUR_GENERATORS = ("strategies.generators.", "harness.bundles.")
_encode = msgspec.json.Encoder().encode


@dataclass
class Packed:
    manifest: Manifest
    examples: int
    samples: int
    notices: list[str] = field(default_factory=list)
    """What the user must be told."""


class _Owner(msgspec.Struct):
    """What a line of a run's samples has besides the sample."""

    id: int | str
    uses_gold: bool = False


class _Graded(msgspec.Struct):
    gradings: list[Grading] = []


class _Distinct:
    """A file that takes each line once."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self.numbers = file, dict[bytes, int]()

    def number(self, content: object) -> int:
        line = _encode(content)
        if (key := hashlib.sha256(line).digest()) not in self.numbers:
            self.numbers[key] = len(self.numbers)
            self._file.write(line + b"\n")
        return self.numbers[key]


def pack(folder: Path, output: Path) -> Packed:
    runs = [run for run in find_runs(folder) if not is_left_over(run, folder)]
    require(runs, f"{folder} holds no run: there is no scores.json in or below it")
    for run in runs:
        require(
            not run.summary.taught,
            f"{run.folder} learnt from checked documents, which a bundle does not hold: "
            "run it again with teach=false",
        )
    with tempfile.TemporaryDirectory() as scratch:
        with _Packer(Path(scratch), folder, runs) as packer:
            packed = packer.write()
        packed.notices += save_file(output, lambda path: _zip(Path(scratch), path))
    return packed


class _Packer(ExitStack):
    def __init__(self, scratch: Path, top: Path, runs: list[Run]) -> None:
        super().__init__()
        self._scratch, self._top, self._runs = scratch, top, runs
        self._examples = _Distinct(self.enter_context(self._new(contents.EXAMPLES)))
        self._samples = _Distinct(self.enter_context(self._new(contents.SAMPLES)))
        self._calibrations: dict[bytes, int] = {}
        self._prompts: dict[str, tuple[int, PromptWriter]] = {}
        self._notices: list[str] = []

    def write(self) -> Packed:
        comparisons = [
            self._comparison(*numbered) for numbered in enumerate(_compared(self._top, self._runs))
        ]
        layouts = [comparison.layout for comparison in comparisons]
        laid_out = [key for own in layouts for key in (*own.sections, *own.rows, *own.columns)]
        withholding = Withholding([run.summary for run in self._runs], laid_out)
        runs = [self._run(number, run, withholding) for number, run in enumerate(self._runs)]
        if withholding.kept:
            self._notices.append(f"Tables may show these, so they stay in: {', '.join(withholding.kept)}")
        manifest = Manifest(contents.FORMAT, version("table-harness"), runs, comparisons)
        (self._scratch / contents.MANIFEST).write_bytes(msgspec.json.format(_encode(manifest), indent=1))
        return Packed(manifest, len(self._examples.numbers), len(self._samples.numbers), self._notices)

    def _comparison(self, number: int, place: Path) -> PackedComparison:
        numbers = [at for at, run in enumerate(self._runs) if run.folder.is_relative_to(place)]
        runs, tables = [self._runs[at] for at in numbers], self._scratch / contents.TABLE.format(number, "")
        layout = runs[0].summary.layout
        if any(run.summary.layout != layout for run in runs):
            layout = Layout()
        contents.write_tables(runs, layout, tables)
        for name in contents.TABLE_FILES:
            if contents.table_in(place, name) not in (None, contents.table_in(tables, name)):
                self._notices.append(
                    f"{place / name} was made with other options, runs or another release. "
                    "The bundle has what `compare` writes by default."
                )
                break
        return PackedComparison(place.relative_to(self._top).as_posix(), numbers, layout)

    def _run(self, number: int, run: Run, withholding: Withholding) -> PackedRun:
        config = yaml.safe_load((run.folder / CONFIG).read_text("utf-8"))
        with self._new(contents.CASES.format(number)) as cases:
            graded = run.records(PREDICTIONS, _Graded)
            for (example, outcome, samples, spares), own in zip(_cases(run), graded, strict=True):
                told = replace(example, error=example.error and "its file could not be read", carried=None)
                own_samples, own_spares = (
                    list(map(self._samples.number, pool)) for pool in (samples, spares)
                )
                case = PackedCase(self._examples.number(told), outcome, own_samples, own_spares)
                case.answers = {
                    key: said for grading in own.gradings for key, said in grading.answers.items()
                }
                cases.write(_encode(case) + b"\n")
        kept = {key: value for key, value in config.items() if key in contents.CONFIG_KEYS}
        return PackedRun(
            "run" if run.folder == self._top else run.folder.relative_to(self._top).as_posix(),
            withholding.summary(run.summary),
            withholding.config(kept),
            _reading(run, withholding.config(config["generator"], "generator.")),
            self._calibration(run, config["selector"]),
            self._write_prompts(run, config) if "model" in run.summary.settings else None,
        )

    def _calibration(self, run: Run, selector: dict[str, Any]) -> int | None:
        if selector["_target_"] != contents.CALIBRATED:
            return None
        try:
            content = _encode(Calibration.load(Path(selector["path"]).expanduser()))
        except InputError as error:
            raise InputError(
                f"{run.folder} needs its calibration; bundle where it was run. {error}"
            ) from error
        number = self._calibrations.setdefault(content, len(self._calibrations))
        with self._new(contents.CALIBRATION.format(number)) as file:
            file.write(content)
        return number

    def _write_prompts(self, run: Run, config: dict[str, Any]) -> int | None:
        key = repr((run.summary.data_hash, source(run.summary.settings)))
        if key not in self._prompts:
            file = self.enter_context(self._new(contents.PROMPTS.format(len(self._prompts))))
            self._prompts[key] = len(self._prompts), PromptWriter(file)
        number, writer = self._prompts[key]
        pools = (
            Drawn(example, samples + spares, outcome.failures.get("pending", 0))
            for example, outcome, samples, spares in _cases(run)
        )
        try:
            writer.add(config, pools)
        except InputError as error:
            self._notices.append(f"The prompts of {run.folder} are missing: {error}")
            return None
        return number

    def _new(self, name: str) -> BinaryIO:
        (self._scratch / name).parent.mkdir(parents=True, exist_ok=True)
        return (self._scratch / name).open("wb")


def _compared(top: Path, runs: list[Run]) -> list[Path]:
    """The folders that get tables: each that has them now, and the top if that leaves a run out."""
    above = [
        [
            place
            for place in run.folder.parents
            if place.is_relative_to(top) and (place / "comparison.md").is_file()
        ]
        for run in runs
    ]
    return list(dict.fromkeys(place for places in above for place in places or [top]))


def _cases(run: Run) -> Iterator[tuple[Example, Outcome, list[Sample], list[Sample]]]:
    examples, outcomes = run.examples(), run.outcomes()
    samples, spares = _pools(run, SAMPLES), _pools(run, SPARES)
    try:
        yield from zip(examples, outcomes, samples, spares, strict=True)
    except ValueError as error:
        raise InputError(f"{run.folder} is damaged: {error}") from error


def _pools(run: Run, name: str) -> Iterator[list[Sample]]:
    """For each example in turn. The file has them in that order, and no line for one without samples."""
    lines = zip(run.records(name, _Owner), run.records(name, Sample), strict=True)
    groups = groupby(
        lines if name == SAMPLES or (run.folder / name).is_file() else (), lambda line: line[0].id
    )
    group = next(groups, None)
    for outcome in run.outcomes():
        if group is None or group[0] != outcome.id:
            yield []
            continue
        yield [sample for _, sample in group[1]]
        group = next(groups, None)
    require(group is None, f"{name} does not follow the order of {PREDICTIONS}")


def _reading(run: Run, generator: dict[str, Any]) -> Reading:
    first = next(run.records(SAMPLES, _Owner), None)
    is_plug_in = not (generator["_target_"].startswith(_OUR_GENERATORS) or generator.get("schema"))
    without_template = {key: None if key == "template" else value for key, value in generator.items()}
    return Reading(
        tuple("null" if marker is None else marker for marker in generator.get("missing", ())),
        generator.get("merge_records", True),
        bool(first and first.uses_gold),
        schema_as_data(schema) if (schema := schema_of(run)) else None,
        without_template if is_plug_in else None,
    )


def _zip(folder: Path, path: Path) -> None:
    """Without dates or owners, so the same runs give the same bytes."""
    with zipfile.ZipFile(path, "w") as archive:
        for file in sorted(found for found in folder.rglob("*") if found.is_file()):
            member = zipfile.ZipInfo(file.relative_to(folder).as_posix())
            member.compress_type, member.file_size = zipfile.ZIP_DEFLATED, file.stat().st_size
            member.external_attr = 0o644 << 16
            with file.open("rb") as content, archive.open(member, "w") as packed:
                shutil.copyfileobj(content, packed)
