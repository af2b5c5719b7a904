"""Some documents' rows, ready for their files. A large run's drafts are made on all cores."""

from collections import defaultdict
from dataclasses import dataclass, field
from io import StringIO

from harness.views.workbook.xlsx_cells import Look


@dataclass
class Draft:
    rows: defaultdict[str, list[bytes]] = field(default_factory=lambda: defaultdict(list))
    """By sheet."""
    risks: list[float] = field(default_factory=list)
    """Of its rows in Review."""
    csv: defaultdict[str, StringIO] = field(default_factory=lambda: defaultdict(StringIO))
    strays: list[list[str]] = field(default_factory=list)
    baseline: bytes = b""
    looks: list[Look] = field(default_factory=list)
    """By the numbers that its cells have for them."""
