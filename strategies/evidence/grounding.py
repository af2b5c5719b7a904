"""Where a text states a cell's value."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property, lru_cache, reduce
from itertools import accumulate
from operator import and_
from typing import NamedTuple

from metrics.table import Cell, Row
from strategies.tables import values

_TOKEN = re.compile(r"(\d+(?:[.,]\d+)*|[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+)")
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


@lru_cache(maxsize=4096)
def _row_words(row: str) -> tuple[str, ...]:
    return tuple(word for word in words(row) if len(word) > 2) or words(row)


@lru_cache(maxsize=4096)
def _column_words(column: str) -> frozenset[str]:
    stems = [word.removesuffix("s") for word in words(column) if len(word) > 3]
    return frozenset(form for stem in stems for form in (stem, f"{stem}s"))


class Grounding:
    """One text's index. It is built when it is first needed, and grows no faster than the text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.has_lines = "\n" in text
        self._by_value: dict[str, list[tuple[int, int]]] = {}
        self._lines_by_value: dict[str, frozenset[int]] = {}
        self._lines_by_row: dict[Row, frozenset[int]] = {}
        self._sentences_by_word: dict[str, set[int]] = {}

    def find(self, cell: Cell, line: int | None = None) -> Mention | None:
        """The mention of the value that fits the cell's row and column best, first on the row's `line`."""
        row, column, value = cell
        found = self._occurrences(value)
        on_line = self._within(found, line) if found and line is not None else []
        row_words, column_words = _row_words(row), _column_words(column or row)
        best, merit = None, -1
        for first, last in on_line or found[:_MAX_MENTIONS]:
            with_row = bool(on_line) or self._sentence_has(row_words, first)
            with_column = not (
                column_words.isdisjoint(self._words[max(0, first - _NEARBY) : first + _NEARBY + 1])
                and (
                    first == last
                    or column_words.isdisjoint(self._words[max(0, last - _NEARBY) : last + _NEARBY + 1])
                )
            )
            if 2 * with_row + with_column > merit:
                merit = 2 * with_row + with_column
                best = first, last, with_row, with_column
                if with_row and with_column:
                    break
        return best and Mention(self._starts[best[0]], self._ends[best[1]], best[2], best[3])

    def states(self, value: str) -> bool:
        return bool(self._occurrences(value))

    def quotes(self, value: str) -> bool:
        for first, last in self._occurrences(value)[:_MAX_MENTIONS]:
            around = self.text[max(0, self._starts[first] - len(value)) : self._ends[last] + len(value)]
            if value in around:
                return True
        return False

    def lines_with(self, row: Row) -> frozenset[int]:
        """The lines that hold all that the text states of the row; none if no one line does."""
        if row not in self._lines_by_row:
            name, cells = row
            stated = sorted(filter(None, map(self._lines_of, (name, *(cell[2] for cell in cells)))), key=len)
            self._lines_by_row[row] = reduce(and_, stated) if stated else frozenset()
        return self._lines_by_row[row]

    def share_present(self, value: str) -> float:
        """The share of the value's words that are anywhere in the text."""
        tokens = words(value)
        return sum(map(self._positions.__contains__, tokens)) / len(tokens) if tokens else 0.0

    def passage(self, mention: Mention) -> tuple[int, int]:
        """The sentence around a mention."""
        start = self._breaks[bisect_right(self._breaks, mention.start) - 1]
        end = self._breaks[bisect_left(self._breaks, mention.end)]
        return max(start, mention.start - _MAX_PASSAGE), min(end, mention.end + _MAX_PASSAGE)

    def _occurrences(self, value: str) -> list[tuple[int, int]]:
        """The first and last token of each."""
        if value not in self._by_value:
            found, tokens = [], words(value)
            if tokens and tokens[0] in self._positions:
                places = [self._positions.get(token, ()) for token in tokens]
                rarest = min(places, key=len)
                shift, size = places.index(rarest), len(tokens)
                starts = [at - shift for at in rarest]
                found = [(at, at + size - 1) for at in starts if self._words[at : at + size] == tokens]
            if len(value) == 10 and _ISO_DATE.fullmatch(value):
                found = sorted({*found, *self._dates.get(value, ())})
            self._by_value[value] = found
        return self._by_value[value]

    def _within(self, found: list[tuple[int, int]], line: int) -> list[tuple[int, int]]:
        start, stop = (bisect_left(found, (token, 0)) for token in self._line_starts[line : line + 2])
        return found[start : min(stop, start + _MAX_MENTIONS)]

    def _lines_of(self, value: str) -> frozenset[int]:
        if value not in self._lines_by_value:
            firsts = (first for first, _ in self._occurrences(value))
            self._lines_by_value[value] = frozenset(bisect_right(self._line_starts, at) - 1 for at in firsts)
        return self._lines_by_value[value]

    def _sentence_has(self, wanted: tuple[str, ...], position: int) -> bool:
        sentence = bisect_right(self._breaks, self._starts[position])
        for word in wanted:
            if word not in self._sentences_by_word:
                places = self._positions.get(word, ())
                self._sentences_by_word[word] = {
                    bisect_right(self._breaks, self._starts[at]) for at in places
                }
            if sentence in self._sentences_by_word[word]:
                return True
        return False

    @cached_property
    def _pieces(self) -> list[str]:
        """What stands before the first token, the first token, what stands after it, and so on."""
        return _TOKEN.split(self.text)

    @cached_property
    def _words(self) -> tuple[str, ...]:
        return tuple(map(_normal, self._pieces[1::2]))

    @cached_property
    def _offsets(self) -> list[int]:
        return list(accumulate(map(len, self._pieces)))

    @cached_property
    def _starts(self) -> list[int]:
        return self._offsets[:-1:2]

    @cached_property
    def _ends(self) -> list[int]:
        return self._offsets[1::2]

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, word in enumerate(self._words):
            positions.setdefault(word, []).append(position)
        return positions

    @cached_property
    def _breaks(self) -> list[int]:
        return [0, *(found.end() for found in _SENTENCE_END.finditer(self.text)), len(self.text)]

    @cached_property
    def _line_starts(self) -> list[int]:
        """The first token of each line, and then the number of tokens."""
        offsets = accumulate((len(line) + 1 for line in self.text.split("\n")), initial=0)
        return [bisect_left(self._starts, offset) for offset in offsets]

    @cached_property
    def _dates(self) -> dict[str, list[tuple[int, int]]]:
        dates: dict[str, list[tuple[int, int]]] = {}
        for found in _DATE.finditer(self.text):
            first, beyond = (bisect_left(self._starts, offset) for offset in found.span())
            for reading in {values.iso_date(found[0], "day_first"), values.iso_date(found[0], "month_first")}:
                dates.setdefault(reading or "", []).append((first, beyond - 1))
        return dates
