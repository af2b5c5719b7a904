"""Keep text as text in a spreadsheet, and name its sheets and columns."""

import re
from collections.abc import Iterable, Sequence

OWN_SHEETS = ("Review", "Status")
"""A table cannot have these names."""
LEGEND, ACCURACY, BASELINE = "Legend", "Accuracy", "Baseline"
"""These give way to a table's name, and are then numbered."""
OTHER_CELLS = "Other cells"
CHECKED, PAGE, LINK, REF = "checked", "source page", "review link", "row ref"
CORRECTED, CONFIRMED = "corrected cells", "confirmed cells"
OWN_COLUMNS = (CHECKED, PAGE, CORRECTED, CONFIRMED, LINK, REF)
"""What may follow a table's columns."""
OWN_MARK = " (review)"
LINK_START = 'IFERROR(HYPERLINK("#"&ADDRESS('
# XML cannot hold these, so the format spells them out; text that looks spelt out must be so too.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SPELT_OUT = re.compile(r"_x(?![Dd][89A-Fa-f])([0-9A-Fa-f]{4})_")
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)*%?", re.ASCII)


class Names:
    """Hands out names that are safe, and distinct, as both sheet and file names."""

    def __init__(self, reserved: Sequence[str] = ()) -> None:
        self._taken = {name.casefold() for name in (*reserved, "History", "con", "prn", "aux", "nul")}

    def take(self, wanted: str) -> str:
        stem = re.sub(r"[^\w ()&,+-]", "_", wanted).strip()[:31].strip() or "Table"
        name, number = stem, 1
        while name.casefold() in self._taken or re.fullmatch(r"(?i)(com|lpt)\d", name):
            number += 1
            name = f"{stem[:25]} ({number})"
        self._taken.add(name.casefold())
        return name


def tables_by_sheet(tables: Iterable[str]) -> dict[str, str]:
    """For the sheets and CSV files of an export, whose names may be cut or numbered, their tables' names."""
    names = Names(OWN_SHEETS)
    return {names.take(table): table for table in tables}


def own_name(wanted: str, theirs: Iterable[str]) -> str:
    """For one of our columns, which gives way to the user's."""
    taken = {name.strip().casefold() for name in theirs}
    while wanted in taken:
        wanted += OWN_MARK
    return wanted


def column_letters(number: int) -> str:
    """A for 1, and AA for 27."""
    before, last = divmod(number - 1, 26)
    return (column_letters(before) if before else "") + chr(ord("A") + last)


def spelt_out(text: str) -> str:
    """For an XLSX file."""
    return _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def unspelt(text: str) -> str:
    return _SPELT_OUT.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text


def guarded(text: str) -> str:
    """For a CSV: an apostrophe before whatever a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and guarded(text[1:]) == text else text
