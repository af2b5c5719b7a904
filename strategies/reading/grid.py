from collections.abc import Sequence
from typing import NamedTuple

ATTRIBUTE_WORDS = frozenset(
    {"", "attribute", "attributes", "field", "key", "property", "category", "feature", "item", "aspect"}
)
VALUE_WORDS = frozenset({"value", "values", "detail", "details", "information", "info", "data", "content"})


class Grid(NamedTuple):
    """A table as written: a header line and rows for a matrix, attribute and value pairs for a record."""

    name: str
    lines: Sequence[Sequence[str]]

    @property
    def size(self) -> int:
        return len(self.lines) * len(self.lines[0]) if self.lines else 0
