"""Digits with marks between them, and what they mean under either decimal mark."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Literal

DecimalMark = Literal[".", ","]

NUMERAL = re.compile(r"\d+(?:[.,]\d+|'\d{3}(?!\d))*", re.ASCII)
"""In folded text. A space may also part two numbers, so it ends a numeral here."""
_INDIAN = r"[1-9]\d?(?:,\d\d)+,\d{3}"


def _form(mark: str, groups: str, *others: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<group>[{groups}])\d{{3}}(?:(?P=group)\d{{3}})*"
    whole = "|".join((r"0|[1-9]\d*", grouped, *others))
    return re.compile(rf"(?P<whole>{whole})?(?:[{mark}](?P<fraction>\d+))?", re.ASCII)


_FORMS: dict[DecimalMark, re.Pattern[str]] = {".": _form(".", ", '", _INDIAN), ",": _form(",", ". '")}


@lru_cache(maxsize=16384)
def readings(numeral: str) -> dict[DecimalMark, str]:
    """The number, with a point and no grouping, under each mark that allows the numeral. "007" has none."""
    numbers = {}
    for mark, form in _FORMS.items():
        if numeral and (found := form.fullmatch(numeral)):
            whole = re.sub(r"\D", "", found["whole"] or "0")
            numbers[mark] = _trimmed(f"{whole}.{found['fraction'] or ''}")
    return numbers


@lru_cache(maxsize=16384)
def is_ambiguous(numeral: str) -> bool:
    """True for "1,200" and "1.200"."""
    return len(set(readings(numeral).values())) > 1


def shifted(number: str, places: int) -> str:
    """Times a power of ten, exactly."""
    return _trimmed(format(Decimal(f"{number}e{places}"), "f")) if places else number


def _trimmed(number: str) -> str:
    return number.rstrip("0").rstrip(".") if "." in number else number
