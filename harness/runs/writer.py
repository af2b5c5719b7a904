"""Writing a run folder. An earlier run in the same place stays whole until the new one is."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
import yaml

from harness.runs.folder import CONFIG, CSV_FOLDER, EXAMPLES, PREDICTIONS, SAMPLES, SCORES, WORKBOOK
from harness.runs.records import Prediction, Summary
from metrics.errors import require
from metrics.memo import SWEEP_MEMO
from strategies.generators import replay
from strategies.model import PENDING, Sample
from strategies.task import Example

_encode = msgspec.json.Encoder().encode


def require_inputs_elsewhere(folder: Path, settings: dict[str, Any]) -> None:
    """Corrected tables, or a user's own files, must not be written over by the run that reads them."""
    written = {
        (folder / name).resolve() for name in (WORKBOOK, CSV_FOLDER, PREDICTIONS, EXAMPLES, SAMPLES, CONFIG)
    }
    for key in ("dataset.path", "dataset.gold", "dataset.examples", "generator.path"):
        if isinstance(value := settings.get(key), str):
            path = Path(value).expanduser().resolve()
            require(
                written.isdisjoint((path, path.parent)),
                f"this run would write over {key}={value}: use another run folder",
            )


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A folder to write in. Its contents move to `folder` at the end, the scores last."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=folder) as name:
        yield Path(name)
        if (folder / SCORES).exists():  # an earlier run's tables must not pass for this one's
            for stale in (folder / SCORES, folder / WORKBOOK, *(folder / CSV_FOLDER).glob("*.csv")):
                stale.unlink(missing_ok=True)
        for path in sorted(Path(name).iterdir(), key=lambda path: path.name == SCORES):
            if path.is_dir():
                shutil.copytree(path, folder / path.name, dirs_exist_ok=True)
            else:
                path.replace(folder / path.name)


class RunWriter(ExitStack):
    def __init__(self, folder: Path, samples_used_gold: bool) -> None:
        super().__init__()
        self._folder = folder
        self._files = {
            name: self.enter_context((folder / name).open("wb")) for name in (PREDICTIONS, EXAMPLES, SAMPLES)
        }
        self._marks = {"format": replay.FORMAT} | ({"uses_gold": True} if samples_used_gold else {})
        self.samples_digest = hashlib.sha1(usedforsecurity=False)

    def add(self, example: Example, samples: Sequence[Sample], prediction: Prediction) -> None:
        self._files[PREDICTIONS].write(_encode(prediction) + b"\n")
        self._files[EXAMPLES].write(_encode(example) + b"\n")
        start = _encode({"id": example.id} | self._marks)[:-1] + b","
        lines = b"".join(start + _encode(s)[1:] + b"\n" for s in samples if s.finish_reason != PENDING)
        self.samples_digest.update(lines)
        self._files[SAMPLES].write(lines)

    def finish(self, summary: Summary, config: dict[str, Any]) -> None:
        self.close()
        (self._folder / CONFIG).write_text(
            yaml.safe_dump(config, sort_keys=False, allow_unicode=True), "utf-8"
        )
        (self._folder / SCORES).write_bytes(msgspec.json.format(_encode(summary)) + b"\n")


def share_samples(folder: Path, digest: bytes) -> None:
    """Jobs of a sweep with the same samples hold one copy between them, as hard links."""
    path = folder / SAMPLES
    first = SWEEP_MEMO.fetch(digest, lambda: path, 200)
    if first != path:
        with suppress(OSError):  # not every file system has links
            os.link(first, path.with_suffix(".link"))
            path.with_suffix(".link").replace(path)
