"""A value as a spreadsheet holds it."""

from datetime import date
from functools import lru_cache

from harness.number_formats import cell_number
from harness.views.workbook.xlsx_cells import TEXT_FORMAT, Styled
from strategies.evidence.risk import not_clear
from strategies.tables.findings import Finding
from strategies.tables.schema import Column
from strategies.tables.values import amount_and_unit

_EXACT_DIGITS = 15  # a spreadsheet rounds longer numbers
TEXT_TYPES = ("text", "choice")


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
