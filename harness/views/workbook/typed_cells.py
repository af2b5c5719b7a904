"""A value as a spreadsheet holds it, and whether a cell still holds it."""

import re
from datetime import date, timedelta
from functools import lru_cache

from harness.number_formats import cell_number
from harness.spreadsheet_text import unspelt
from harness.views.workbook.xlsx_cells import DAY_ZERO, TEXT_FORMAT, Styled, Value, fitted
from strategies.evidence.risk import not_clear
from strategies.tables.findings import Finding
from strategies.tables.notation.numerals import is_ambiguous
from strategies.tables.notation.units import WORLD
from strategies.tables.schema import Column
from strategies.tables.values import Numeral, amount_and_unit

_EXACT_DIGITS = 15  # a spreadsheet rounds longer numbers
TEXT_TYPES = ("text", "choice")
_UNSEEN = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|x005F_")
_AS_TEXT = re.compile(r"-?[0-9]+([.,][0-9]+)?")
_DAYS = range(10_000, 200_000)  # a smaller number among dates is as likely a year


def held(shown: list[Finding], column: Column, is_name: bool = False) -> Styled:
    """Without its colour. A list has a member a line."""
    if len(shown) > 1:
        return Styled("\n".join(member.value for member in shown), None, TEXT_FORMAT, wrap=True)
    text = shown[0].value if shown else ""
    if column.type in TEXT_TYPES:
        return Styled(text, None, TEXT_FORMAT)  # so that a "007" typed over it stays one
    # What its document left ambiguous may look clear without the document.
    if not text or (shown[0].flags and not_clear(column) in shown[0].flags):
        return Styled(text)
    if is_name and column.canonical(text) != text:  # a name that was read is in its written form
        return Styled(text)
    return _typed(text, column)


@lru_cache(maxsize=16384)
def _typed(text: str, column: Column) -> Styled:
    """The text itself if it does not fit the type or would be altered."""
    canonical = column.canonical(text)
    if canonical is None:
        return Styled(text)
    if column.type == "boolean":
        return Styled(canonical == "true")
    if column.type == "date":
        return Styled(date.fromisoformat(canonical) if canonical >= "1900-03" else text)
    amount, unit = amount_and_unit(canonical)
    if sum(map(str.isdigit, amount)) > _EXACT_DIGITS:
        return Styled(text)
    value, number_format = cell_number(amount, unit, column.type == "money")
    return Styled(value, number_format=number_format)


def plain(text: str) -> str:
    """Without what saving may change: line ends and control characters."""
    if text.isprintable() and "_" not in text:
        return str(text).strip()
    return _UNSEEN.sub("", unspelt(re.sub(r"\r\n?", "\n", text))).strip()


def comparable(value: Value) -> Value:
    if isinstance(value, str):
        return plain(value)
    return float(f"{value:.{_EXACT_DIGITS}g}") if isinstance(value, float) else value


def held_now(cell: str, column: Column) -> Value:
    """What a saved cell holds, whatever its format."""
    if column.type in TEXT_TYPES or not cell:
        return comparable(cell)
    if not isinstance(cell, Numeral):
        return comparable(_typed(cell.strip(), column).value)
    number, _ = cell_number(*amount_and_unit(cell), is_money=False)
    if column.type == "date" and number in _DAYS:
        return DAY_ZERO + timedelta(number)
    return bool(number) if column.type == "boolean" and number in (0, 1) else comparable(number)


def is_unchanged(cell: str, shown: list[Finding], column: Column, is_name: bool) -> bool:
    """Another format is no change, not even one with another currency: a sort may leave formats behind."""
    if not shown:
        return not cell.strip()
    if len(shown) == 1 and cell == shown[0].value and not shown[0].flags:
        return True
    was = held(shown, column, is_name).value
    if isinstance(was, str):
        return comparable(cell) == comparable(fitted(was)) and not _settles(cell, column)
    is_bare = _AS_TEXT.fullmatch(cell) and not is_ambiguous(cell.lstrip("-"))
    if is_bare and comparable(float(cell.replace(",", "."))) == comparable(was):
        return True  # also where numbers were turned into text
    is_retyped = not isinstance(cell, Numeral) and has_another_currency(cell, shown, column)
    return held_now(cell, column) == comparable(was) and not is_retyped


def has_another_currency(cell: str, shown: list[Finding], column: Column) -> bool:
    if column.type != "money" or not shown or cell == shown[0].value:
        return False
    new, old = (_currency(text, column) for text in (cell, shown[0].value))
    return bool(new) and new != old and (WORLD.currency(new) or new) != (WORLD.currency(old) if old else "")


def _settles(cell: str, column: Column) -> bool:
    """As the number 1.234 does for the text "1.234", which might have been 1234."""
    return isinstance(cell, Numeral) and column.canonical(cell) not in (None, cell)


def _currency(text: str, column: Column) -> str:
    written = column.canonical(text) if column.type == "money" else None
    return amount_and_unit(written)[1] if written else ""


def values_in(cell: str, shown: list[Finding], column: Column) -> tuple[str, ...]:
    """What a changed cell says. An amount keeps its currency unless it shows another."""
    if not isinstance(cell, Numeral) or column.type in TEXT_TYPES:
        members = cell.splitlines() if column.many else [cell]
        return tuple(str(member).strip() for member in members if member.strip())
    if isinstance(value := held_now(cell, column), date | bool):
        return (str(value).lower(),)
    if shown and not _currency(cell, column) and (currency := _currency(shown[0].value, column)):
        cell = Numeral(f"{currency} {cell}")
    return (str(column.canonical(cell) or cell),)
