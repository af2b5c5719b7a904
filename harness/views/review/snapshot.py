"""One writing of a run's folder, from which any document can be read at once."""

import os
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec

from harness.runs.folder import EXAMPLES, PREDICTIONS, SCORES, Run
from harness.runs.records import Prediction
from harness.views.review.refusals import Replaced
from metrics.errors import InputError, require
from strategies.task import Example

T = TypeVar("T")


class Snapshot:
    """No file stays open, since on Windows that would keep a rerun from replacing it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.stamps = self._present_stamps()
        self.run = Run(folder)
        self._starts = {name: self._line_starts(name) for name in (EXAMPLES, PREDICTIONS)}
        require(
            len(self._starts[EXAMPLES]) == len(self._starts[PREDICTIONS]),
            f"{folder / EXAMPLES} and {PREDICTIONS} differ in their number of lines",
        )

    def __len__(self) -> int:
        return len(self._starts[PREDICTIONS]) - 1

    def is_current(self) -> bool:
        return self._present_stamps() == self.stamps

    def example(self, position: int) -> Example:
        return self._record(EXAMPLES, position, Example)

    def prediction(self, position: int) -> Prediction:
        return self._record(PREDICTIONS, position, Prediction)

    def _record(self, name: str, position: int, shape: type[T]) -> T:
        with self._opened(name) as file:
            file.seek(self._starts[name][position])
            line = file.readline()
        try:
            return msgspec.json.decode(line, type=shape)
        except ValueError as error:
            raise InputError(f"{self._folder / name}, line {position + 1}: {error}") from error

    def _line_starts(self, name: str) -> "array[int]":
        with self._opened(name) as file:
            return array("q", accumulate(map(len, file), initial=0))

    @contextmanager
    def _opened(self, name: str) -> Iterator[BinaryIO]:
        try:
            with (self._folder / name).open("rb", buffering=1 << 16) as file:
                if _stamp(os.fstat(file.fileno())) != self.stamps[name]:
                    raise Replaced
                yield file
        except FileNotFoundError as error:
            raise Replaced(error.filename) from None

    def _present_stamps(self) -> dict[str, str]:
        """While a run moves its files in, the scores are absent."""
        try:
            return {name: _stamp((self._folder / name).stat()) for name in (SCORES, EXAMPLES, PREDICTIONS)}
        except FileNotFoundError as error:
            raise Replaced(error.filename) from None


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_ino} {status.st_mtime_ns} {status.st_size}"
