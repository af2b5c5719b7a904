"""What a line of prose says about the table below it."""

import re
from functools import lru_cache
from typing import NamedTuple

_FINAL = re.compile(r"final\s+(answer|output|version|tables?)(\s+tables?)?\b[\s*_:]*", re.IGNORECASE)
_GENERIC = re.compile(r"(the )?(tables?|output|answer|results?)?( ?\d+)?|(step|task) \d.*", re.IGNORECASE)
_NUMBERING = re.compile(r"(table\s*\d*\s*[:.\-–]|\d+[.)])\s+", re.IGNORECASE)
_IN_SENTENCE = re.compile(r"\bthe (?:\w+ )?[\"*]*([A-Z]\w+)[\"*]* [Tt]able\b")
_SENTENCE = re.compile(r"\b(here|is|are|below|following|we|i|let's|however|note)\b", re.IGNORECASE)
_REVISION = re.compile(r"\b(draft|final|revised|corrected|updated)\b", re.IGNORECASE)
_TRAILING_TABLE = re.compile(r"\s+table$", re.IGNORECASE)
_DECORATION = "#*_: \t\"'"


class Title(NamedTuple):
    name: str = ""
    marked: bool = False
    """A heading or bold, which a later plain line does not override."""
    final: bool = False
    """Announces the final answer: whatever came before was a draft."""


@lru_cache(maxsize=1024)
def read_title(line: str) -> Title:
    if len(line) > 200 or line.startswith(("```", '"""', "'''", "- ", "{", "}", "[", "]")) or '":' in line:
        return Title()
    text = line.strip(_DECORATION)
    final = _FINAL.match(text)
    if final:
        text = text[final.end() :]
    if numbering := _NUMBERING.match(text):
        text = text[numbering.end() :]
    text = _TRAILING_TABLE.sub("", text.strip(_DECORATION)).strip(_DECORATION)
    marked = line.startswith(("#", "**"))
    if (_SENTENCE.search(text) and not marked) or len(text.split()) > 8 or text.endswith((".", "!", "?")):
        found = _IN_SENTENCE.search(line) if line.endswith(":") else None
        text = found[1] if found else ""
    if _GENERIC.fullmatch(text) or not any(map(str.isalnum, text)):
        text = ""
    return Title(text, marked, bool(final))


@lru_cache(maxsize=1024)
def without_revision_words(name: str) -> str:
    """So that "Corrected Team" is known to replace "Team"."""
    return " ".join(_REVISION.sub("", name).replace("()", "").split())
