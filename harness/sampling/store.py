"""The sample store: one append-only JSON Lines file per request."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec
from filelock import BaseFileLock, FileLock

from metrics.errors import require
from strategies.model import Sample

FORMAT = 1


class _Line(msgspec.Struct, omit_defaults=True):
    format: int
    request: msgspec.Raw = msgspec.Raw()
    index: int | None = None
    sample: Sample | None = None
    too_long_for: int | None = None
    """The `context_window` setting (0 for none) under which the prompt did not fit."""


class _Version(msgspec.Struct):
    format: int


class RequestFile:
    """The samples of one request. Read it at any time; write to it only while holding `lock`."""

    def __init__(self, store: Path, request: Mapping[str, Any]) -> None:
        self._request = msgspec.json.encode(request, order="sorted")
        key = hashlib.sha256(self._request).hexdigest()[:40]
        self.path = store / key[:2] / f"{key}.jsonl"
        self.samples: dict[int, Sample] = {}
        self.too_long_for: set[int] = set()
        self.read()

    def read(self) -> None:
        try:
            lines = self.path.read_bytes().split(b"\n")
        except FileNotFoundError:
            return
        for raw in filter(None, lines):
            line = _decode(raw, _Line) or _decode(raw, _Version)
            require(
                not line or line.format <= FORMAT,
                f"{self.path} was written by a later release of table-harness",
            )
            if isinstance(line, _Line):
                if line.index is not None and line.sample is not None:
                    self.samples.setdefault(line.index, line.sample)
                elif line.too_long_for is not None:
                    self.too_long_for.add(line.too_long_for)

    def lock(self) -> BaseFileLock:
        """The system frees it when its process dies."""
        return FileLock(self.path.with_suffix(".lock"), thread_local=False)

    def begin(self) -> None:
        """Write the request, which also shows that there is room before anything is paid for."""
        if not self.path.exists() or not self.path.stat().st_size:
            self._append([_Line(FORMAT, msgspec.Raw(self._request))])

    def add(self, samples: Mapping[int, Sample]) -> None:
        self.samples.update(samples)  # first, so that this run can still use them if the disk is full
        self._append(_Line(FORMAT, index=index, sample=sample) for index, sample in samples.items())

    def mark_too_long(self, window: int) -> None:
        self.too_long_for.add(window)
        self._append([_Line(FORMAT, too_long_for=window)])

    def sync(self) -> None:
        """What is written survives a killed process; after this, also a power cut. It can take a while."""
        with self.path.open("ab") as file:
            os.fsync(file.fileno())

    def _append(self, lines: Iterable[_Line]) -> None:
        with self.path.open("a+b") as file:
            if file.tell():
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":  # a torn line must not take the next one with it
                    file.write(b"\n")
            file.write(b"".join(msgspec.json.encode(line) + b"\n" for line in lines))


def _decode(raw: bytes, shape: type[_Line] | type[_Version]) -> _Line | _Version | None:
    try:
        line: _Line | _Version = msgspec.json.decode(raw, type=shape)
    except ValueError:
        return None
    return line
