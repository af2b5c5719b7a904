"""Amounts and percentages as a spreadsheet holds them: a number, and a format that shows the unit."""

import re
from decimal import Decimal

from strategies.tables.notation.numerals import shifted
from strategies.tables.notation.units import WORLD
from strategies.tables.values import Numeral

# [$€-407], quoted text, an escaped character or a bare sign; colours and padding show nothing.
_LITERAL = re.compile(r'\[\$([^\]-]*)[^\]]*\]|"([^"]*)"|\\(.)|\[[^\]]*\]|[_*].|([$€£¥₠-₿])')


def cell_number(amount: str, unit: str, is_money: bool) -> tuple[int | float, str | None]:
    """The value and its number format, from a number with a point, and "%", a currency or nothing."""
    places = len(amount.partition(".")[2].rstrip("0"))
    if unit == "%":
        return float(shifted(amount, -2)), f"0.{'0' * places}%" if places else "0%"
    value = float(amount) if places else int(amount)
    if not is_money:
        return value, None
    digits = f"#,##0.{'0' * max(2, places)}"
    if not unit:
        return value, digits
    return value, f'"{unit} "{digits}' if unit.isalpha() else f'"{unit}"{digits}'


def shown_number(value: float, number_format: str) -> str:
    """With the unit that its format shows, and with all its digits."""
    digits = format(Decimal(f"{value:.15g}"), "f")
    if set(number_format) == {"0"}:
        return digits.zfill(len(number_format))
    for_positives = number_format.split(";")[0]
    if "%" in _LITERAL.sub("", for_positives):
        return Numeral(f"{shifted(digits, 2)}%")
    unit = "".join(map("".join, _LITERAL.findall(for_positives))).strip()
    if unit == "%":
        return Numeral(f"{digits}%")
    if unit and WORLD.currency(unit):
        return Numeral(f"{unit} {digits}" if unit[-1].isalpha() else f"{unit}{digits}")
    return Numeral(digits)
