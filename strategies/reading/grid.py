from collections.abc import Sequence
from typing import NamedTuple

MAX_CHARACTERS = 1_000_000
MAX_CELLS = 50_000
MAX_TABLES = 100


class Grid(NamedTuple):
    """A table as written: a header line and rows for a matrix, attribute and value pairs for a record."""

    name: str
    lines: Sequence[Sequence[str]]

    @property
    def size(self) -> int:
        return len(self.lines) * len(self.lines[0]) if self.lines else 0


class Unreadable(Exception):
    """Table data that cannot be placed without losing or moving a value."""
