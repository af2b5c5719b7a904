"""A value that is one number, with its sign, magnitude and unit. Anything more or less is not read."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from strategies.tables.notation.characters import tidied
from strategies.tables.notation.numerals import readings, shifted
from strategies.tables.notation.units import (
    CODES_LIKE_WORDS,
    COMMON,
    INITIALS,
    PERCENT,
    WORLD,
    Vocabulary,
    without_vaguer,
)

_PARTS = re.compile(r"(\D{0,14}?)((?:(?<!\w)[.,])?\d(?:[\d.,' ]*\d)?)(\D{0,50})")
_NO_CENTS = re.compile(r"^[.,/]--?")  # as in "19,-"
_SIGN = re.compile(r"[-−+]")
_LINK = re.compile(r"^(?:de |d['’]|of )")  # as in "2 millions de dollars"
_LONGEST = 400


class Quantity(NamedTuple):
    numeral: str
    is_negative: bool = False
    power: int = 0
    unit: str = ""
    """"%", a currency or nothing."""

    def size(self, reading: str) -> str:
        """Without the sign, from one reading of the numeral."""
        return shifted(reading, self.power)


@lru_cache(maxsize=16384)
def quantity(value: str, vocabulary: Vocabulary = WORLD, is_money: bool = False) -> Quantity | None:
    found = _PARTS.fullmatch(tidied(value)) if len(value) <= _LONGEST else None
    if not found or not readings(found[2]):
        return None
    before, numeral, after = found[1], found[2], _NO_CENTS.sub("", found[3])
    in_brackets = "(" in before and ")" in after
    if in_brackets:
        before, after = before.replace("(", "", 1), after.replace(")", "", 1)
    signs = _SIGN.findall(before)
    # A minus may follow an amount, as in "30.00-", but "5-" is the start of a range.
    if not numeral.isdigit() and "-" in (after[:1], after[-1:]):
        signs.append("-")
        after = after.replace("-", "", 1)
    if len(signs) > 1 or (in_brackets and signs == ["+"]):
        return None
    meaning = _power_and_unit(_SIGN.sub("", before).strip(), " ".join(after.split()), vocabulary, is_money)
    if meaning is None:
        return None
    return Quantity(numeral, in_brackets or signs in (["-"], ["−"]), *meaning)


def _power_and_unit(
    before: str, after: str, vocabulary: Vocabulary, is_money: bool
) -> tuple[int, str] | None:
    if (before, after) == ("%", "") or (not before and PERCENT.fullmatch(after)):
        return 0, "%"
    if not is_money and (before in CODES_LIKE_WORDS or after in CODES_LIKE_WORDS):
        return None
    # Tried first, so that "$2.5 million" loads no other language's currencies.
    splits = sorted(_splits(after), key=lambda split: not COMMON.magnitude(split[0]))
    for magnitude, rest in splits:
        units = _currencies([before, _LINK.sub("", rest)], vocabulary)
        if units is None or len(units) > 1:
            continue
        power = None
        if not magnitude:
            power = 0
        elif units or is_money:
            power = INITIALS.get(magnitude.lower())
        if power is None:
            power = vocabulary.magnitude(magnitude)
        if power is not None:
            return power, next(iter(units), "")
    return None


def _splits(words: str) -> Iterator[tuple[str, str]]:
    """Each way to cut "Mio. EUR" or "万円" in two, but not within a word of Latin letters."""
    for at in range(len(words) + 1):
        around = words[at - 1 : at + 1] if 0 < at < len(words) else ""
        if not (around.isalpha() and max(around) < "\u0590"):
            yield words[:at].strip(), words[at:].strip()


def _currencies(words: list[str], vocabulary: Vocabulary) -> set[str] | None:
    """None if one of the words is no currency."""
    found = set()
    for word in filter(None, words):
        if currency := vocabulary.currency(word):
            found.add(currency)
        elif word.endswith("$") and (currency := vocabulary.currency(word[:-1].strip())):  # "USD $5"
            found |= {"$", currency}
        else:
            return None
    return without_vaguer(found)
