"""What the readers find in a response: lines of prose, and tables in one of three states."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class TextRows:
    """A table written as rows of text."""

    rows: Sequence[Sequence[str]]
    header_rows: int = 0
    """How many rows a rule or a tag sets apart as the header."""
    caption: str = ""
    doubtful: bool = False
    """Nothing marks it as a table, so another reader may know better."""


@dataclass(slots=True)
class Data:
    """A JSON or YAML value. Every number in it is text."""

    value: Any
    in_sentence: bool = False
    doubtful: bool = False


@dataclass(slots=True)
class Broken:
    """What was meant as a table, but is cut off or malformed."""

    in_sentence: bool = False
    doubtful: bool = False


Part = str | TextRows | Data | Broken
