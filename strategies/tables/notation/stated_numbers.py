"""Where a text has which number, and with which sign and unit."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from strategies.tables.notation.characters import visible
from strategies.tables.notation.numerals import NUMERAL, DecimalMark, is_ambiguous, readings, shifted
from strategies.tables.notation.quantities import quantity
from strategies.tables.notation.units import COMMON, PERCENT, WORLD, without_vaguer

_SPACED = re.compile(r"(?<![\d.,'])(?=(\d{1,3}(?:(?:[ \n]|\r\n)\d{3}(?!\d)){1,6}(?:[.,]\d+)?))")
_HAS_SPACED = re.compile(r"\d(?:[ \n]|\r\n)\d{3}")  # many times quicker to look for
_CURRENCY = r"(?:[A-Z]{0,3}[$€£¥₠-₿฿]|[A-Z]{3}|kr\.?|Rs\.?|zł|%)"
_DASH_BEFORE = re.compile(rf"(?P<dash>[-−])(?P<gap> ?)(?P<currency>{_CURRENCY} ?)?\Z")
_JOINED = re.compile(r"[\d%)/+-]\Z|(?=[\x00-\u0dff])[^\W\d]\Z")  # scripts without spaces join nothing
_RANGE_START = re.compile(rf"\d ?(?:{_CURRENCY})? \Z")
_BRACKET_BEFORE = re.compile(rf"(?P<outside>{_CURRENCY} ?)?\( ?(?P<inside>{_CURRENCY} ?)?\Z")
_BRACKET_AFTER = re.compile(r"(?P<unit> ?[^\d()\n]{1,14})?\)")
_MINUS_AFTER = re.compile(rf"(?: ?{_CURRENCY})?-(?![\w-]| ?[$€£]?\d)")
_CENTS = re.compile(r"[.,]\d\d\Z")
_WORD_BEFORE = re.compile(r"([^\s\d(+−-]+)[ (+−-]{0,2}\Z")
_WORDS_AFTER = re.compile(r"\s{0,2}[^\d\s,;:()]{1,20}(?:\s[^\d\s,;:()]{1,20}){0,2}")
_WORD_END = re.compile(r"(?<=[^\s.])(?=[\s.$€£]|\Z)|(?<=[^\x00-\u0dff])")
# Most numbers in prose: whole, and after a word that is no sign or currency, or at the end of "7 - 9".
_PLAINLY_POSITIVE = re.compile(
    r"(?:(?<=[a-z,] )(?<!minus )(?<!Minus )(?<!egative )(?<!kr )(?<!Rs )|(?<=\d - ))\d+(?![.,']?\d)"
)
_NEAR = 16
_POWERS = (3, 4, 5, 6, 7, 8, 9, 11, 12)
_PLUS, _MINUS, _EITHER = frozenset("+"), frozenset("-"), frozenset("+-")


class Spot(NamedTuple):
    start: int
    end: int
    needs: DecimalMark | None = None
    """The mark under which it is this number, where under the other it is another."""


class StatedNumbers:
    def __init__(self, text: str) -> None:
        """`text` must be folded."""
        self._text = text
        self.has_round_thousands = ",000" in text or ".000" in text
        """Without them, no numeral is a small whole number under one mark only, as "12,000" is."""
        self._spots: dict[tuple[str, DecimalMark | None], list[Spot]] = {}

    def spots(self, size: str, mark: DecimalMark | None) -> list[Spot]:
        """Where a number stands, with any sign. Without a mark, "1,200" is both 1200 and 1.2."""
        if (size, mark) not in self._spots:
            self._spots[size, mark] = self._in_digits(size, mark) or list(self._with_magnitude(size, mark))
        return self._spots[size, mark]

    def signs(self, start: int, end: int) -> frozenset[str]:
        """Both, where a dash or bracket may or may not be a minus."""
        text = self._text
        if _PLAINLY_POSITIVE.match(text, start):
            return _PLUS
        before = visible(text[max(0, start - _NEAR) : start]).removesuffix(".")
        if ("-" in before or "−" in before) and (dash := _DASH_BEFORE.search(before)):
            return self._after_dash(dash, start, end)
        is_whole = text[start:end].isdigit()
        has_cents = not is_whole and bool(_CENTS.search(text, start, end))
        if "(" in before and (opening := _BRACKET_BEFORE.search(before)):
            closing = _BRACKET_AFTER.match(text, end)
            if closing:
                # Prose brackets numbers too: "thirty (30) days", "ten dollars ($10.00)".
                is_bare = not (opening["inside"] or closing["unit"])
                return _MINUS if opening["outside"] or (has_cents and is_bare) else _EITHER
        if not is_whole and _MINUS_AFTER.match(text, end):
            return _MINUS if has_cents else _EITHER
        return _EITHER if before.lower().rstrip("$€£").endswith(("minus ", "negative ")) else _PLUS

    def is_percentage(self, spot: Spot) -> bool:
        after = visible(self._text[spot.end : spot.end + _NEAR]).lstrip(" )\r\n")
        before = self._text[max(0, spot.start - 2) : spot.start]
        return bool(PERCENT.match(after)) or before in ("%", " %", "-%", "\n%")  # Turkish puts it first

    def currencies(self, spot: Spot) -> set[str]:
        """Those that stand right before and after it."""
        found = set()
        if word := _WORD_BEFORE.search(visible(self._text[max(0, spot.start - _NEAR) : spot.start])):
            # A sign may follow a word without a space, as in "Total:$5".
            found.add(WORLD.currency(word[1]) or COMMON.currency(word[1][-1]))
        for end in self._word_ends(spot):
            belongs_to_next = self._text[end : end + 1].isdigit()
            if not belongs_to_next and (amount := quantity(f"1{self._text[spot.end : end]}", WORLD, True)):
                found.add(amount.unit)
        return without_vaguer({currency for currency in found if currency and currency != "%"})

    def _after_dash(self, dash: re.Match[str], start: int, end: int) -> frozenset[str]:
        before = dash.string[: dash.start()]
        if _JOINED.search(before) and not COMMON.currency(before[-3:]):
            return _PLUS  # "7-9" and "K-17", but not "CHF-8.50"
        if dash["dash"] == "−":
            return _MINUS
        opens_line = not before.rpartition("\n")[2].strip(" \t>")
        if dash["gap"]:
            return _PLUS if opens_line or _RANGE_START.search(before) else _EITHER
        # "-3 bolts" may be a list's item, and "-VAT 20" too.
        is_bullet_like = self._text[start:end].isdigit() and re.match(r" \w", self._text[end : end + 2])
        return _EITHER if opens_line and (is_bullet_like or (dash["currency"] or "").isupper()) else _MINUS

    def _in_digits(self, size: str, mark: DecimalMark | None) -> list[Spot]:
        spots = self._by_size.get(size, [])
        return [spot for spot in spots if spot.needs in (None, mark)] if mark else spots

    def _with_magnitude(self, size: str, mark: DecimalMark | None) -> Iterator[Spot]:
        """As in "2.5 million"."""
        for power in _POWERS:
            if len(size) < power:
                break
            for spot in self._in_digits(shifted(size, -power), mark):
                for end in self._word_ends(spot):
                    amount = quantity(f"1{self._text[spot.end : end]}", WORLD, True)
                    if amount and amount.power == power:
                        yield spot._replace(end=end)
                        break

    def _word_ends(self, spot: Spot) -> list[int]:
        """Where a unit after it may end."""
        words = _WORDS_AFTER.match(self._text, spot.end)
        return [spot.end + end.start() for end in _WORD_END.finditer(words[0])] if words else []

    @cached_property
    def _by_size(self) -> dict[str, list[Spot]]:
        by_size: dict[str, list[Spot]] = defaultdict(list)
        for numeral, start, end in self._numerals():
            if numeral.isdigit() and numeral[0] != "0":  # most are, and have one reading
                by_size[numeral].append(Spot(start, end))
                continue
            ambiguous = is_ambiguous(numeral)
            for size, mark in {size: mark for mark, size in readings(numeral).items()}.items():
                by_size[size].append(Spot(start, end, mark if ambiguous else None))
        return by_size

    def _numerals(self) -> Iterator[tuple[str, int, int]]:
        text = self._text
        for found in NUMERAL.finditer(text):
            start, end = found.span()
            has_no_whole = (
                text[start - 1 : start] == "." and not text[max(0, start - 2) : start - 1].isalnum()
            )
            if has_no_whole:
                yield f".{found[0]}", start, end
            if not has_no_whole or text[start - 2 : start] == "..":  # dots also lead the eye to a price
                yield found[0], start, end
        # "1 300" may be one number or two, so every run of its groups counts.
        for found in _SPACED.finditer(text) if _HAS_SPACED.search(text) else ():
            for group in list(re.finditer(r"\S+", found[1]))[1:]:
                yield " ".join(found[1][: group.end()].split()), found.start(), found.start() + group.end()
