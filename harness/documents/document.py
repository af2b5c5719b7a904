from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

MAX_TEXT = 10_000_000
PAGE_BREAK = "\n\f"
INPUT_MARK = " (input)"
"""In the output, it may end the name of a column that came with the documents, and so holds no labels."""


@dataclass
class Conversion:
    """How a run wants its files converted."""

    store: Path | None = None
    workers: int | None = None
    limit: int | None = None
    """Of the documents that the run covers, if they are the first ones. Later files are not converted."""
    show: bool = False


class Original(NamedTuple):
    """A file that a document was converted from."""

    file: Path
    digest: str
    """Of its content when it was read."""


class Document(NamedTuple):
    place: str
    """Where it is, for error messages."""
    id: int | str
    text: str
    error: str | None = None
    """Why it could not be read."""
    problem: str | None = None
    """What is missing from its text."""
    carried: dict[str, str] | None = None
    """The other columns of its row."""
    converted_from: Path | None = None
