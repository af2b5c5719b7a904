"""One column of a table, in the pandas type that its schema gives it."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

import pandas

from harness.number_formats import cell_number
from strategies.evidence.risk import not_clear
from strategies.tables.findings import Finding
from strategies.tables.schema import Column
from strategies.tables.values import amount_and_unit

AS_WRITTEN, CURRENCY = " as written", " currency"
_DTYPES = {
    "text": "string",
    "integer": "Int64",
    "number": "Float64",
    "money": "Float64",
    "percent": "Float64",
    "date": "datetime64[s]",
    "boolean": "boolean",
}
_FLOAT_DIGITS = 15


class _Typed(NamedTuple):
    value: Any = None
    currency: str | None = None
    misfit: str | None = None
    """The text of a value that has no such form."""


def series_of(column: Column, cells: Sequence[Sequence[Finding]]) -> Iterator[tuple[str, Any]]:
    """The column, and then those that hold what its type cannot, each with the ending of its name."""
    typed = [[_of_finding(finding, column) for finding in shown] for shown in cells]
    if column.many:
        yield "", _lists([[own.misfit or own.value for own in members] for members in typed])
        if column.type == "money":
            yield CURRENCY, _lists([[own.currency for own in members] for members in typed])
        return
    single = [members[0] if members else _Typed() for members in typed]
    dtype = _DTYPES.get(column.type) or pandas.CategoricalDtype(list(dict.fromkeys(column.choices)))
    yield "", pandas.Series([own.value for own in single], dtype=dtype)
    if column.type == "money":
        yield CURRENCY, pandas.Series([own.currency for own in single], dtype="string")
    if any(own.misfit for own in single):
        yield AS_WRITTEN, pandas.Series([own.misfit for own in single], dtype="string")


def _lists(values: list[list[Any]]) -> Any:
    return pandas.Series(values, dtype=object)


def _of_finding(finding: Finding, column: Column) -> _Typed:
    # What its document left ambiguous may look clear without the document.
    if finding.flags and not_clear(column) in finding.flags:
        return _Typed(misfit=finding.value)
    return _of_text(finding.value, column) if finding.value else _Typed()


@lru_cache(maxsize=16384)
def _of_text(text: str, column: Column) -> _Typed:
    written = column.canonical(text)
    if written is None:
        return _Typed(misfit=text)
    if column.type in ("text", "choice"):
        return _Typed(written)
    if column.type == "boolean":
        return _Typed(written == "true")
    if column.type == "date":
        return _Typed(date.fromisoformat(written))
    amount, unit = amount_and_unit(written)
    digits = amount.lstrip("-0.").replace(".", "")
    if column.type == "integer":
        return _Typed(int(amount)) if len(digits) < 20 and abs(int(amount)) < 2**63 else _Typed(misfit=text)
    if len(digits) > _FLOAT_DIGITS:  # it would be rounded
        return _Typed(misfit=text)
    return _Typed(float(cell_number(amount, unit, False)[0]), unit or None)
