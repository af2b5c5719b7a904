"""Every place where a text states a value, in any spelling that is read as that value."""

import re

from msgspec import Struct

from strategies.evidence.tokens import words
from strategies.evidence.word_index import Place, WordIndex
from strategies.tables.notation.dates import DateOrder
from strategies.tables.notation.numerals import DecimalMark, readings
from strategies.tables.notation.quantities import Quantity, quantity
from strategies.tables.notation.source import Source
from strategies.tables.notation.stated_numbers import Spot
from strategies.tables.notation.units import COMMON, WORLD, may_be_same
from strategies.tables.schema import Column
from strategies.tables.values import iso_date

_DIGIT = re.compile(r"\d")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_LEADING_NUMBER = re.compile(r"([-−–]?)\d")


class Occurrences(Struct, gc=False):
    places: list[Place]
    """In order."""
    is_clear: bool = True
    """False if each of them could be another value, as "1.200" and "01/02/2024" can."""


def occurrences(value: str, column: Column | None, index: WordIndex, source: Source) -> Occurrences:
    """A column's own decimal mark and date order go before the document's."""
    if value.isdecimal() and _is_one_token(value, index, source):
        return _of_count(value, index, source) or _of_words(value, index, source)  # most numbers, so quick
    if not _DIGIT.search(value):
        return Occurrences(index.places(words(value)))
    if _ISO_DATE.fullmatch(value):
        return _of_date(value, column.date_order if column else None, index, source)
    is_money = column is not None and column.type == "money"
    if found := quantity(value, WORLD if is_money else COMMON):
        return _of_quantity(found, column.decimal if column else None, is_money, index, source)
    as_written = _of_words(value, index, source)
    if not as_written.places and (iso := iso_date(value, None, source)):
        return _of_date(iso, None, index, source)
    return as_written


def _is_one_token(digits: str, index: WordIndex, source: Source) -> bool:
    """In every spelling that the text has. For a year, it has no "1,984" or "1.984 thousand"."""
    if len(digits) <= 3:
        return not source.numbers.has_round_thousands
    if len(digits) > 4 or "0" in (digits[0], digits[-1]):
        return False
    text = source.folded
    return text.count(digits[1:]) == text.count(digits) == len(index.positions.get(digits, ()))


def _of_count(digits: str, index: WordIndex, source: Source) -> Occurrences | None:
    if digits == "0" or digits not in index.positions:
        return None
    starts, ends, signs = index.starts, index.ends, source.numbers.signs
    return Occurrences([(at, at) for at in index.positions[digits] if "+" in signs(starts[at], ends[at])])


def _of_words(value: str, index: WordIndex, source: Source) -> Occurrences:
    places = index.places(words(value))
    if places and value != "0" and (leading := _LEADING_NUMBER.match(value)):  # as in "-5 °C"
        sign, signs = "-" if leading[1] else "+", source.numbers.signs
        places = [place for place in places if sign in signs(index.starts[place[0]], index.ends[place[0]])]
    return Occurrences(places)


def _of_date(value: str, order: DateOrder | None, index: WordIndex, source: Source) -> Occurrences:
    spots = source.dates.spots(value, order or source.date_order)
    places = {index.place(spot.start, spot.end) for spot in spots}
    if not places:  # such as a code that looks like a date
        return Occurrences(index.places(words(value)))
    return Occurrences(sorted(places), not all(spot.is_ambiguous for spot in spots))


def _of_quantity(
    found: Quantity, declared: DecimalMark | None, is_money: bool, index: WordIndex, source: Source
) -> Occurrences:
    mark, numbers = declared or source.decimal.mark, source.numbers
    possible = readings(found.numeral)
    sizes = {found.size(size) for size in ([possible[mark]] if mark in possible else possible.values())}
    sign = "-" if found.is_negative else "+"
    spots = [spot for size in sizes for spot in numbers.spots(size, mark)]
    spots += [spot for size in sizes for spot in _in_words(size, index, source)]
    if sizes != {"0"}:
        spots = [spot for spot in spots if sign in numbers.signs(spot.start, spot.end)]
    if is_money and found.unit:
        spots = [spot for spot in spots if _allows(numbers.currencies(spot), found.unit)]
    is_clear = not spots or mark is not None or any(_needs_no_mark(spot, source) for spot in spots)
    return Occurrences(sorted({index.place(spot.start, spot.end) for spot in spots}), is_clear)


def _in_words(size: str, index: WordIndex, source: Source) -> list[Spot]:
    """As in "four"."""
    spots = (Spot(index.starts[at], index.ends[at]) for at in index.positions.get(size, ()))
    return [spot for spot in spots if not source.folded[spot.start].isdigit()] if len(size) < 3 else []


def _allows(beside: set[str], currency: str) -> bool:
    return not beside or any(may_be_same(currency, other) for other in beside)


def _needs_no_mark(spot: Spot, source: Source) -> bool:
    """Where nothing suggests a decimal comma, "1,200" is 1200."""
    if spot.needs == "." and not source.decimal.comma_is_possible:
        return "," in source.folded[spot.start : spot.end]
    return spot.needs is None
