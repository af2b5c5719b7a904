"""LiveSum (Deng et al. 2024): football commentary, and counts of what happened."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.datasets.lines import Benchmark
from harness.documents.sheets import read_json
from metrics.errors import require
from metrics.table import Table
from strategies.task import Example


@dataclass(kw_only=True)
class LiveSum(Benchmark):
    """`path` holds SPLIT.json."""

    text_key: str = "text"

    def has_split(self, split: str) -> bool:
        return (self.folder / f"{split}.json").is_file()

    def size_at(self, folder: Path) -> int:
        return sum(1 for split in ("test", "train") for _ in self._read(folder / f"{split}.json"))

    def read(self, split: str) -> Iterator[Example]:
        return self._read(self.folder / f"{split}.json")

    def _read(self, path: Path) -> Iterator[Example]:
        records = read_json(path)
        require(isinstance(records, list), f"{path} must hold a list of records")
        for number, record in enumerate(records, 1):
            yield self._example(record, f"{path}, record {number}")

    def _example(self, record: Any, place: str) -> Example:
        require(isinstance(record, dict), f"{place} is not an object")
        for key in ("id", "table", self.text_key):
            hint = " (dataset.text_key names the commentary's key)" if key == self.text_key else ""
            require(key in record, f"{place} has no {key!r}, only {', '.join(record)}{hint}")
        text, table = record[self.text_key], record["table"]
        text = "\n".join(map(str, text)) if isinstance(text, list) else text
        require(isinstance(text, str) and isinstance(table, str), f"{place}: text and table must be strings")
        lines = filter(None, map(str.strip, table.replace("<NEWLINE>", "\n").splitlines()))
        rows = [[cell.strip() for cell in row] for row in csv.reader(lines)]
        require(len(rows) > 1 and len(set(map(len, rows))) == 1, f"{place}: the table is malformed")
        name = str(record["id"])
        gold = Table.matrix(rows, self.tally.name if self.tally else "")
        return Example(
            int(name) if name.isdecimal() and name == str(int(name)) else name, text.strip(), (gold,)
        )
