"""A comparison's examples and predictions, packed for a page that unpacks only what it shows.

The runs' own JSON lines are compressed as they are, a few examples to a pack: encoding them again would
cost several times as much. assets/scripts/archive.js reads the packs.
"""

import base64
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import deflate
import msgspec

from harness.runs.folder import BUFFER, EXAMPLES, PREDICTIONS
from harness.views.comparison.entrants import Entrant
from metrics.errors import require

PACK_BYTES = 1_000_000
"""Of lines, on average. Showing an example unpacks about this much."""
MOST_A_PACK = 256
_AT_ONCE = 4  # packs
_QUICK, _THOROUGH = 1, 6  # only a thorough search finds how much one run's line has of the next one's


class _Identity(msgspec.Struct):
    id: int | str


class _Lines:
    """Reads on where it stopped. It keeps no file open, since a sweep may have a thousand runs."""

    def __init__(self, path: Path) -> None:
        self._path, self._position, self._offset = path, 0, 0

    def at(self, positions: Sequence[int]) -> list[bytes]:
        if min(positions) < self._position:
            self._position = self._offset = 0
        found = dict.fromkeys(positions, b"")
        with self._path.open("rb", BUFFER) as file:
            file.seek(self._offset)
            for position in range(self._position, max(positions) + 1):
                line = file.readline()
                require(line, f"{self._path} ends before line {position + 1}")
                if position in found:
                    found[position] = line if line.endswith(b"\n") else line + b"\n"
            self._position, self._offset = max(positions) + 1, file.tell()
        return [found[position] for position in positions]


class Archive:
    def __init__(self, rows: Sequence[Entrant]) -> None:
        self._rows = rows
        size = _mean_line(rows[0], EXAMPLES) + sum(_mean_line(row, PREDICTIONS) for row in rows)
        self.per_pack = max(1, min(MOST_A_PACK, int(PACK_BYTES / (size or 1))))

    def ids(self) -> list[str]:
        first = self._rows[0]
        ids = [str(example.id) for example in first.run.records(EXAMPLES, _Identity)]
        return [ids[position] for position in first.positions]

    def packs(self) -> Iterator[tuple[bytes, bytes]]:
        """For each stretch of examples: those examples, and all runs' predictions for them."""
        effort, contents = _THOROUGH if len(self._rows) > 1 else _QUICK, self._contents()
        with ThreadPoolExecutor() as threads:
            while some := list(islice(contents, _AT_ONCE)):
                yield from threads.map(lambda both: (pack(both[0]), pack(both[1], effort)), some)

    def _contents(self) -> Iterator[tuple[bytes, bytes]]:
        first = self._rows[0]
        examples = _Lines(first.run.folder / EXAMPLES)
        predictions = [_Lines(row.run.folder / PREDICTIONS) for row in self._rows]
        for start in range(0, len(first.positions), self.per_pack):
            part = slice(start, start + self.per_pack)
            by_run = [
                lines.at(row.positions[part]) for row, lines in zip(self._rows, predictions, strict=True)
            ]
            yield b"".join(examples.at(first.positions[part])), _without_repeats(by_run)


def pack(content: bytes, effort: int = _QUICK) -> bytes:
    """Base64 has no "<", so nothing in it can end its element."""
    return base64.b64encode(deflate.zlib_compress(content, effort))


def _mean_line(row: Entrant, name: str) -> float:
    return (row.run.folder / name).stat().st_size / max(1, row.run.summary.examples)


def _without_repeats(by_run: Sequence[Sequence[bytes]]) -> bytes:
    """A line that gives each example's and run's line number, then the distinct lines.

    The runs of a sweep often agree on an example. Where they nearly do, being neighbours helps compression.
    """
    numbers: dict[bytes, int] = {}
    index = [
        [numbers.setdefault(line, len(numbers) + 1) for line in lines] for lines in zip(*by_run, strict=True)
    ]
    return b"".join([msgspec.json.encode(index), b"\n", *numbers])
