from typing import NamedTuple

MAX_TEXT = 10_000_000


class Document(NamedTuple):
    place: str
    """Where it is, for error messages."""
    id: int | str
    text: str
    error: str | None = None
    """Why it could not be read."""
