"""What a user typed, read by its column's type."""

from collections.abc import Collection

from harness.runs.corrections import Values
from metrics.errors import require
from strategies.evidence.risk import not_clear
from strategies.tables.notation.source import Source
from strategies.tables.schema import Column
from strategies.tables.values import amount_and_unit

LONGEST = 32_767
"""Characters in a cell, as in a spreadsheet."""
_EXAMPLES = {"date": "2024-03-31", "boolean": "yes or no", "percent": "7.5%", "integer": "1200"}


def written(
    typed: Values, column: Column | None, source: Source, known: Collection[str], strict: bool
) -> Values:
    """In its written form. What the samples wrote is `known`, and stays as it is.

    Unless `strict`, a value that does not fit stays as it was typed, and is flagged wherever it is shown.
    """
    lines = (line for text in typed for line in (text.splitlines() if column and column.many else [text]))
    values = tuple(line if line in known else line.strip() for line in lines if line.strip())
    require(sum(map(len, values)) <= LONGEST, f"a cell holds at most {LONGEST:,} characters")
    require(not any(map(_is_broken, values)), "the value has a broken character")
    if column is None:
        return values
    is_one = len(values) < 2 or column.many or all(value in known for value in values)
    require(is_one or not strict, f"{column.name} holds one value, not {len(values)}")
    return tuple(value if value in known else _read(value, column, source, strict) for value in values)


def _read(value: str, column: Column, source: Source, strict: bool) -> str:
    canonical = column.canonical(value, source)
    if column.type == "choice":
        wanted = f"one of {', '.join(column.choices[:10])}"
    else:
        wanted = "the form " + _EXAMPLES.get(column.type, "1200,50" if column.decimal == "," else "1200.50")
    require(canonical or not strict, f"{value[:40]!r} is {not_clear(column)}: {column.name} takes {wanted}")
    return canonical or value


def in_currency_of(old: str, value: str, column: Column | None) -> str:
    """An amount keeps its currency unless another is typed, as in the workbook."""
    if not column or column.type != "money" or not (column.canonical(old) and column.canonical(value)):
        return value
    return (
        value
        if amount_and_unit(value)[1]
        else column.canonical(f"{amount_and_unit(old)[1]} {value}") or value
    )


def _is_broken(text: str) -> bool:
    return not text.isascii() and any("\ud800" <= character <= "\udfff" for character in text)
