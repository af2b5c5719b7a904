"""The decimal mark and the date order that a document's own unambiguous numbers and dates show."""

import re
from typing import NamedTuple

from strategies.tables.notation.dates import DateOrder, date_readings
from strategies.tables.notation.numerals import NUMERAL, DecimalMark, is_ambiguous, readings

# `re` scans fastest for a pattern that starts with a character, so these look back only after one.
_NUMERIC_DATE = re.compile(r"\d(?<![\d./-].)\d?(/|-|\. ?)\d\d?\1(\d{4}|\d\d)(?![./-]?\d)")
_MARKED = re.compile(r"[.,'](?<=\d.)\d")
_NO_QUANTITY = re.compile(
    r"^[ \t#*]*\d\d?\.\d\.?(?=[ \t]+[A-ZÀ-Þ]\w\w\w)"  # a heading's number
    r"|(?:§ ?|\b(?:v|version |section |clause |art\. ))\d+\.\d+\b"
    r"|(?<=[a-z],)\d[\d,.]*"  # the fields of a CSV line
    r"|\b\d\d?\.[0-5]\d ?(?:uhr|am|pm)\b"
    r"|(?<![\d.])(?:(?:25[0-5]|2[0-4]\d|1\d\d)\.){3}\d{3}(?![\d,])",  # a network address
    re.MULTILINE | re.IGNORECASE,
)
_ENGLISH = re.compile(r"\b(?:the|and|with)\b", re.IGNORECASE)
_PAIR = re.compile(r"[1-9]\d*,(?!00$)(?:\d\d?|\d{4,})")
_AMOUNT = re.compile(r"[€£$] ?\d+,\d\d\b|\d,\d\d ?(?:[€£$%]|[A-Z]{3}\b)")
# Accented Latin, Greek and Cyrillic. English borrows é too often for it to count.
_CONTINENTAL_LETTER = re.compile("[À-ÈÊ-ÖØ-èê-öø-ɏͰ-ӿḀ-ỿ]")


class DecimalEvidence(NamedTuple):
    mark: DecimalMark | None
    """The mark that all telling numbers use, if there are any."""
    comma_is_possible: bool
    """Something suggests that "1,200" may not be 1200."""


def decimal_evidence(text: str) -> DecimalEvidence:
    """From folded text."""
    shown: set[DecimalMark] = set()
    hinted: set[DecimalMark] = set()
    has_grouping_point = False
    is_english = bool(_ENGLISH.search(text))
    numerals = set(NUMERAL.findall(_NO_QUANTITY.sub(" ", text)) if _MARKED.search(text) else ())
    # English seldom has a decimal comma, so there a single "5,12" that is no amount may well be a list.
    pairs = list(filter(_PAIR.fullmatch, numerals))
    lone_pair = pairs[0] if is_english and len(pairs) == 1 and not _AMOUNT.search(text) else None
    for numeral in numerals:
        if len(marks := readings(numeral).keys()) == 1:
            (hinted if numeral == lone_pair or _may_be_a_list(numeral, is_english) else shown).update(marks)
        elif "." in numeral and is_ambiguous(numeral):
            has_grouping_point = True
    if len(shown) == 1 and hinted <= shown:
        return DecimalEvidence(min(shown), "," in shown)
    is_continental = not text.isascii() and 100 * len(_CONTINENTAL_LETTER.findall(text)) > len(text)
    return DecimalEvidence(None, bool(shown or hinted) or has_grouping_point or is_continental)


def _may_be_a_list(numeral: str, is_english: bool) -> bool:
    """As in "pages 10,11", "March 4,2021" and "the rooms 2,5". These raise doubt and decide nothing."""
    left, _, right = numeral.partition(",")
    if not (left.isdigit() and right.isdigit()) or left == "0" or len(numeral) > 9:
        return False
    is_year = len(right) == 4 and right[:2] in ("19", "20")
    return right == str(int(left) + 1) or is_year or (is_english and len(right) == 1)


def date_order(text: str) -> DateOrder | None:
    """From folded text."""
    orders: set[str] = set()
    for found in _NUMERIC_DATE.finditer(text):
        may_be_a_version = found[1] == "." and len(found[2]) == 2
        if len(possible := date_readings(found[0])) == 1 and not may_be_a_version:
            orders.update(possible)
    if orders == {"day_first"}:
        return "day_first"
    return "month_first" if orders == {"month_first"} else None
