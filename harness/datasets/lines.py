"""Wu et al.'s format: SPLIT.text and SPLIT.data, one example a line."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

from harness.datasets.base import Dataset
from harness.datasets.download import Source
from metrics.errors import InputError, require
from metrics.table import Kind, Table
from strategies.task import Example
from strategies.text_files import read_lines


@dataclass(kw_only=True)
class Benchmark(Dataset):
    """A public dataset in a folder, which is downloaded unless `path` names it."""

    path: str | None = None
    source: Source | None = None
    public = True

    @cached_property
    def folder(self) -> Path:
        if self.path is not None:
            folder = Path(self.path).expanduser()
            require(folder.is_dir(), f"dataset.path: {self.path} is not a folder")
            return folder
        if self.source is None:
            raise InputError("dataset.path must name the dataset's folder")
        return self.source.fetch(self.size_at)

    def size_at(self, folder: Path) -> int:
        """The number of test examples in a download. Raises InputError if they are malformed."""
        raise NotImplementedError


@dataclass(kw_only=True)
class LineDataset(Benchmark):
    def has_split(self, split: str) -> bool:
        return (self.folder / f"{split}.text").is_file()

    def size_at(self, folder: Path) -> int:
        return sum(1 for _ in read_split(folder, "test", self.kind))

    def read(self, split: str) -> Iterator[Example]:
        return read_split(self.folder, split, self.kind)


@dataclass(kw_only=True)
class Demo(LineDataset):
    """Invented harbour logs that ship with the package."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.path = self.path or str(Path(__file__).with_name("demo"))


def read_split(folder: Path, split: str, kind: Kind) -> Iterator[Example]:
    texts, golds = folder / f"{split}.text", folder / f"{split}.data"
    for number, (text, gold) in enumerate(zip_longest(read_lines(texts), read_lines(golds))):
        if not ((text or "").strip() or (gold or "").strip()):
            continue
        if text is None or gold is None:
            short, long = (texts, golds) if text is None else (golds, texts)
            raise InputError(f"{long}, line {number + 1}: {short.name} ends after {number} lines")
        require(text.strip(), f"{texts}, line {number + 1}: the text is empty")
        try:
            tables = parse_gold(gold, kind)
        except InputError as error:
            raise InputError(f"{golds}, line {number + 1}: {error}") from None
        yield Example(number, text.strip(), tables)


def parse_gold(line: str, kind: Kind) -> tuple[Table, ...]:
    """Strict, unlike the reader of responses: gold is taken exactly as written."""
    require(line.strip(), "the line is empty")
    sections: dict[str, list[list[str]]] = {}
    name = ""
    for part in filter(None, map(str.strip, line.split("<NEWLINE>"))):
        if kind == "matrix" and part.endswith(":") and "|" not in part:
            name = part[:-1].strip()
            require(name not in sections, f"there are two tables called {name}")
            sections[name] = []
            continue
        cells, rows = list(map(str.strip, part[1:-1].split("|"))), sections.setdefault(name, [])
        if len(part) < 2 or part[0] != "|" or part[-1] != "|":
            raise InputError(f"a row must start and end with |, but one is {part[:60]!r}")
        width = 2 if kind == "record" else len(rows[0]) if rows else len(cells)
        if len(cells) != width and any(cells):
            raise InputError(f"a row has {len(cells)} cells in place of {width}: {part[:60]!r}")
        rows.append(cells)
    if kind == "record":
        return (Table.record(row for row in sections.get("", []) if any(row)),)
    return tuple(Table.matrix(rows, name) for name, rows in sections.items())
