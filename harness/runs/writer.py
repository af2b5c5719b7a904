"""Writing a run folder's data files."""

import hashlib
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import yaml

from harness.runs.folder import BUFFER, CONFIG, EXAMPLES, PREDICTIONS, SAMPLES, SCORES, SPARES
from harness.runs.records import Prediction, Summary
from strategies.generators import replay
from strategies.model import PENDING, Sample
from strategies.task import Example

_encode = msgspec.json.Encoder().encode


def line_of(record: Prediction | Example) -> bytes:
    return _encode(record) + b"\n"


class RunWriter(ExitStack):
    def __init__(self, folder: Path, samples_used_gold: bool) -> None:
        super().__init__()
        self._folder = folder
        self._files = {name: self._open(name) for name in (PREDICTIONS, EXAMPLES, SAMPLES)}
        self._marks = {"format": replay.FORMAT} | ({"uses_gold": True} if samples_used_gold else {})
        self.samples_digest = hashlib.sha1(usedforsecurity=False)

    def add(
        self, example: Example, samples: Sequence[Sample], spares: Sequence[Sample], prediction: bytes
    ) -> None:
        """The prediction comes as its line."""
        self._files[PREDICTIONS].write(prediction)
        self._files[EXAMPLES].write(line_of(example))
        lines = self._lines(example, samples)
        self.samples_digest.update(lines)
        self._files[SAMPLES].write(lines)
        if spares:
            if SPARES not in self._files:
                self._files[SPARES] = self._open(SPARES)
            self._files[SPARES].write(self._lines(example, spares))

    def _open(self, name: str) -> BinaryIO:
        return self.enter_context((self._folder / name).open("wb", BUFFER))

    def _lines(self, example: Example, samples: Sequence[Sample]) -> bytes:
        start = _encode({"id": example.id} | self._marks)[:-1] + b","
        return b"".join(start + _encode(s)[1:] + b"\n" for s in samples if s.finish_reason != PENDING)

    def finish(self, summary: Summary, config: dict[str, Any]) -> None:
        self.close()
        (self._folder / CONFIG).write_text(
            yaml.safe_dump(config, sort_keys=False, allow_unicode=True), "utf-8"
        )
        (self._folder / SCORES).write_bytes(msgspec.json.format(_encode(summary)) + b"\n")
