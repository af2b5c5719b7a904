"""Typed values: one written form for each, so that equal values vote together."""

import re
from datetime import date, datetime
from decimal import Decimal
from typing import Literal

ValueType = Literal["text", "integer", "number", "date", "boolean", "choice"]
DateOrder = Literal["day_first", "month_first"]
DecimalMark = Literal[".", ","]

_BOOLEANS = {"true": "true", "yes": "true", "false": "false", "no": "false"}
_NUMERIC_DATE = re.compile(r"(\d{1,2})([./-])(\d{1,2})\2(\d{4})")
_WORDED_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d-%b-%Y")
_DATE_NOISE = re.compile(r"(?<=\d)(st|nd|rd|th)\b|\bof\b|[,.]|(?<=\bsep)t\b|^[a-z]{3,6}day\b")


class Numeral(str):
    """A number from a source that has only one way to write it: its decimal mark is a point."""


def number(text: str, decimal: DecimalMark | None = None) -> str | None:
    """Digits with a point and no grouping. None for "007", "1,5" and, without a mark, "1.200"."""
    if isinstance(text, Numeral):
        decimal = "."
    mark = decimal or "."
    group = "[, '\u00a0\u202f]" if mark == "." else "[. '\u00a0\u202f]"
    whole = rf"0|[1-9]\d*|[1-9]\d{{0,2}}(?:{group}\d{{3}})+"
    found = re.fullmatch(rf"([-+−]?)({whole})?(?:{re.escape(mark)}(\d+))?", text, re.ASCII)
    if not found or not (found[2] or found[3]):
        return None
    if decimal is None and re.fullmatch(r"[-+−]?[1-9]\d{0,2}\.\d{3}", text):
        return None
    digits = re.sub(r"\D", "", found[2] or "0") + f".{found[3] or ''}".rstrip("0").rstrip(".")
    return ("-" if found[1] in ("-", "−") and Decimal(digits) else "") + digits


def iso_date(text: str, order: DateOrder | None = None) -> str | None:
    """None for a date that is partial or, like 01/02/2024 without an order, ambiguous."""
    readings: set[date] = set()
    if found := _NUMERIC_DATE.fullmatch(text):
        day_first, month_first = "%d %m %Y", "%m %d %Y"
        forms = {"day_first": (day_first,), "month_first": (month_first,), None: (day_first, month_first)}
        text, formats = " ".join(found.group(1, 3, 4)), tuple(forms[order])
    else:
        text, formats = " ".join(_DATE_NOISE.sub(" ", text.lower()).split()), _WORDED_DATES
    for form in formats:
        try:
            readings.add(datetime.strptime(text, form).date())
        except ValueError:
            continue
    return readings.pop().isoformat() if len(readings) == 1 else None


def boolean(text: str) -> str | None:
    return _BOOLEANS.get(text.casefold())
