"""What the readers find in a response: lines of prose, and tables in one of three states."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Rows(NamedTuple):
    """A table written as rows of text."""

    rows: Sequence[Sequence[str]]
    header_rows: int = 0
    """How many rows a rule or a tag sets apart as the header."""
    caption: str = ""
    doubtful: bool = False
    """Nothing marks it as a table, so another reader may know better."""


class Data(NamedTuple):
    """A JSON or YAML value. Every number in it is text."""

    value: Any
    in_sentence: bool = False
    doubtful: bool = False


class Broken(NamedTuple):
    """What was meant as a table, but is cut off or malformed."""

    in_sentence: bool = False
    doubtful: bool = False


Part = str | Rows | Data | Broken
