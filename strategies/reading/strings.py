"""Tables that are written inside a JSON string."""

from collections.abc import Callable

from strategies.reading.grid import MAX_TABLES, Grid, Unreadable
from strategies.reading.json_spans import valid_text

ReadText = Callable[[str], list[Grid] | None]
ReadString = Callable[[str], list[Grid]]
"""Gives the tables in a string. It has none if it is a plain value."""


def string_reader(read: ReadText) -> ReadString:
    """Reads each string once, and only as many as a value may have tables."""
    known: dict[str, list[Grid]] = {}

    def read_string(string: str) -> list[Grid]:
        if string not in known and _may_hold_tables(string.strip()):
            if len(known) == MAX_TABLES:
                raise Unreadable
            try:
                known[string] = read(valid_text(string)) or []
            except Unreadable:
                known[string] = []  # it stays a value, as written
        return known.get(string, [])

    return read_string


def _may_hold_tables(text: str) -> bool:
    if text.startswith(('{"', "{'", "[{", "[[", "{\n", "[\n", "<table", "```")):
        return text.endswith(("}", "]", ">", "```"))
    return "\n" in text and ("|\n|" in text or "-|" in text or "- |" in text)
