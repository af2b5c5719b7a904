"""Keep text as text in a spreadsheet."""

import re

OWN_SHEETS = ("Review", "Status")
OTHER_CELLS = "Other cells"
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)*%?", re.ASCII)


def guarded(text: str) -> str:
    """For a CSV: an apostrophe before whatever a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and guarded(text[1:]) == text else text
