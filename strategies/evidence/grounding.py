"""Where a text states a cell's value."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property, lru_cache
from typing import NamedTuple

from metrics.table import Cell
from strategies.tables import values

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<![A-Z]\.)\s+(?![a-z])|\n+|(?<=。)")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DATE = re.compile(
    r"\b(?:\d{1,4}[./-]\w{1,3}[./-]\d{1,4}|\d{1,2}\w{0,2} (?:of )?[A-Za-z]{3,9}\.?,? \d{4}"
    r"|[A-Za-z]{3,9}\.? \d{1,2}\w{0,2},? \d{4})\b"
)
_SMALL_NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty"
)
_NUMBER_WORDS = {word: str(number) for number, word in enumerate(_SMALL_NUMBERS.split())}
_NEARBY = 4  # tokens between a value and a word of its column
_MAX_MENTIONS = 200
_MAX_PASSAGE = 300  # characters on either side of the value


class Mention(NamedTuple):
    start: int
    end: int
    with_row: bool
    """The sentence also names the cell's row."""
    with_column: bool
    """A word of the cell's column stands close by."""


@lru_cache(maxsize=65536)
def _normal(token: str) -> str:
    if token[0].isdigit():
        return values.number(token, ".") or token
    lowered = token.casefold()
    return _NUMBER_WORDS.get(lowered, lowered)


@lru_cache(maxsize=16384)
def words(text: str) -> tuple[str, ...]:
    """In lower case, with "four" as "4" and "1,200" as "1200"."""
    return tuple(map(_normal, _TOKEN.findall(text)))


class Grounding:
    def __init__(self, text: str) -> None:
        self._text = text
        self._words = tuple(map(_normal, _TOKEN.findall(text)))
        self._positions: dict[str, list[int]] = {}
        for position, word in enumerate(self._words):
            self._positions.setdefault(word, []).append(position)
        self._breaks = [0, *(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]
        self._spans = [found.span() for found in _TOKEN.finditer(text)]
        self._by_value: dict[str, list[tuple[int, int, int]]] = {}
        self._by_row: dict[str, set[int]] = {}
        self._by_column: dict[str, set[int]] = {}

    def find(self, cell: Cell) -> Mention | None:
        """The mention of the value that fits the cell's row and column best."""
        row, column, value = cell
        if value not in self._by_value:
            self._by_value[value] = self._occurrences(value)
        best, merit = None, -1
        for first, last, sentence in self._by_value[value]:
            near = self._near(column or row)
            with_row, with_column = sentence in self._sentences(row), first in near or last in near
            if 2 * with_row + with_column > merit:
                merit = 2 * with_row + with_column
                best = first, last, with_row, with_column
        return best and Mention(self._spans[best[0]][0], self._spans[best[1]][1], best[2], best[3])

    def share_present(self, value: str) -> float:
        """The share of the value's words that are anywhere in the text."""
        tokens = words(value)
        return sum(map(self._positions.__contains__, tokens)) / len(tokens) if tokens else 0.0

    def passage(self, mention: Mention) -> tuple[int, int]:
        """The sentence around a mention."""
        start = self._breaks[bisect_right(self._breaks, mention.start) - 1]
        end = self._breaks[bisect_left(self._breaks, mention.end)]
        return max(start, mention.start - _MAX_PASSAGE), min(end, mention.end + _MAX_PASSAGE)

    def _occurrences(self, value: str) -> list[tuple[int, int, int]]:
        tokens = words(value)
        starts = self._positions.get(tokens[0], []) if tokens else []
        found = [(at, at + len(tokens) - 1) for at in starts if self._words[at : at + len(tokens)] == tokens]
        if _ISO_DATE.fullmatch(value):
            found += self._dates.get(value, [])
        return [(first, last, self._sentence(first)) for first, last in found[:_MAX_MENTIONS]]

    def _sentence(self, position: int) -> int:
        return bisect_right(self._breaks, self._spans[position][0])

    def _sentences(self, row: str) -> set[int]:
        if row not in self._by_row:
            names = [word for word in words(row) if len(word) > 2] or words(row)
            self._by_row[row] = {self._sentence(at) for word in names for at in self._positions.get(word, ())}
        return self._by_row[row]

    def _near(self, column: str) -> set[int]:
        if column not in self._by_column:
            stems = {word.removesuffix("s") for word in words(column) if len(word) > 3}
            places = [
                at for stem in stems for form in (stem, f"{stem}s") for at in self._positions.get(form, ())
            ]
            self._by_column[column] = {at + shift for at in places for shift in range(-_NEARBY, _NEARBY + 1)}
        return self._by_column[column]

    @cached_property
    def _dates(self) -> dict[str, list[tuple[int, int]]]:
        dates: dict[str, list[tuple[int, int]]] = {}
        for found in _DATE.finditer(self._text):
            first, beyond = (bisect_left(self._spans, (offset, 0)) for offset in found.span())
            for reading in {values.iso_date(found[0], "day_first"), values.iso_date(found[0], "month_first")}:
                dates.setdefault(reading or "", []).append((first, beyond - 1))
        return dates


grounding = lru_cache(maxsize=2)(Grounding)
"""The tables of one example share their text's index."""
