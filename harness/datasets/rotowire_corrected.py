"""Map&Make's corrected Rotowire labels (Ahuja et al. 2025), for Wu et al.'s texts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from harness.datasets.download import Source
from harness.datasets.lines import Benchmark, LineDataset
from harness.documents.sheets import csv_rows
from metrics.errors import require
from metrics.table import Table
from strategies.task import Example
from strategies.text_files import read_lines


@dataclass(kw_only=True)
class CorrectedRotowire(Benchmark):
    """`path` holds team/N.csv and player/N.csv. Worked examples come with Wu et al.'s labels."""

    text_path: str | None = None
    """The folder with test.text. By default `path`, a `rotowire` folder beside it, or a download."""
    text_source: Source | None = None

    @cached_property
    def _original(self) -> LineDataset:
        nearby = [self.folder, self.folder.resolve().parent / "rotowire"] if self.path else []
        found = next((str(folder) for folder in nearby if (folder / "test.text").is_file()), None)
        return LineDataset(path=self.text_path or found, source=self.text_source)

    def has_split(self, split: str) -> bool:
        return self._original.has_split(split)

    def size_at(self, folder: Path) -> int:
        size = sum(1 for _ in (folder / "team").glob("*.csv"))
        for number in range(size):
            _tables(folder, number)
        return size

    def read(self, split: str) -> Iterator[Example]:
        require(self.split == "test", "the corrected labels cover dataset.split=test only")
        if split != "test":
            yield from self._original.read(split)
            return
        texts, count = self._original.folder / "test.text", 0
        for number, text in enumerate(read_lines(texts)):
            if text.strip():
                count = number + 1
                yield Example(number, text.strip(), _tables(self.folder, number))
        beyond = self.folder / "team" / f"{count}.csv"
        require(not beyond.exists(), f"{beyond} has no text: {texts} ends after {count} lines")


def _tables(folder: Path, number: int) -> tuple[Table, ...]:
    return tuple(_table(folder / name.lower() / f"{number}.csv", name) for name in ("Team", "Player"))


def _table(path: Path, name: str) -> Table:
    rows = list(csv_rows(path))
    for number, cells in rows:
        require(not any(cells[len(rows[0][1]) :]), f"{path}, line {number}: more cells than the header has")
    return Table.matrix([[cell.strip() for cell in cells] for _, cells in rows], name)
