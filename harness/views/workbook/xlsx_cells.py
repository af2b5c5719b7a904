"""A cell as SpreadsheetML. Text stays text, and nothing is cut silently."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import partial
from html import escape
from itertools import count

from msgspec import Struct

from harness.spreadsheet_text import spelt_out

MAX_CHARACTERS = 32_767
CUT = "[CUT from "
DOUBTFUL_FILL, DISPUTED_FILL, CORRECTED_FILL, CONFIRMED_FILL = "FFF2B3", "F8CBAD", "C9DDF7", "D3EBCD"
CONFLICT_FILL, HEADER_FILL, OWN_HEADER_FILL = "E6C8F0", "DDE3EB", "EDEDED"
TEXT_FORMAT = "@"
DAY_ZERO = date(1899, 12, 30)
_is_plain = re.compile(r"(?![=+\-@\s])[^\x00-\x1f\ufffe\uffff_&<>]{1,1000}+(?<!\s)").fullmatch
_BOOLEAN = '"TRUE";"TRUE";"FALSE"'  # or LibreOffice shows 1 and 0
_BUILT_IN = {None: 0, TEXT_FORMAT: 49}
_FIRST_OWN_FORMAT = 164


class Link(Struct, frozen=True, gc=False):
    """The only kind of formula."""

    formula: str
    """Escaped for XML."""
    label: str


Value = str | int | float | bool | date | Link | None


class Styled(Struct, frozen=True, gc=False):
    value: Value
    fill: str | None = None
    number_format: str | None = None
    wrap: bool = False
    bold: bool = False


Look = tuple[str | None, str | None, bool, bool, str]
"""As in `Styled`, and whether the cell is a "link", or text that must stay "quoted"."""


class Styles:
    """Numbers each look that a workbook's cells have."""

    def __init__(self) -> None:
        self._looks = defaultdict[Look, int](count().__next__)
        self.number()  # the first is for cells that name none

    def number(
        self,
        fill: str | None = None,
        number_format: str | None = None,
        wrap: bool = False,
        bold: bool = False,
        role: str = "",
    ) -> int:
        return self._looks[fill, number_format, wrap, bold, role]

    def cell(self, cell: Styled | Value) -> str:
        """It has no address: a row's cells follow each other. The usual ones come first."""
        if not cell:
            if cell is None or cell == "":
                return "<c/>"
        elif type(cell) is str and _is_plain(cell):
            return f'<c t="inlineStr"><is><t>{cell}</t></is></c>'
        if not isinstance(cell, Styled):
            cell = Styled(cell)
        value = cell.value
        if isinstance(value, str) and value:
            if _is_plain(value):
                style = self._looks[cell.fill, cell.number_format, cell.wrap, cell.bold, ""]
                return f'<c s="{style}" t="inlineStr"><is><t>{value}</t></is></c>'
            # Quoted, it also stays text when someone edits it.
            role = "quoted" if value[0] in "=+-@" else ""
            style = self._looks[cell.fill, cell.number_format, cell.wrap, cell.bold, role]
            text = escape(spelt_out(fitted(value)), quote=False)
            return f'<c s="{style}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
        if isinstance(value, Link):
            return f'<c s="{self.number(role="link")}" t="str"><f>{value.formula}</f><v>{value.label}</v></c>'
        if isinstance(value, date):
            style = self.number(cell.fill, "yyyy-mm-dd", False, cell.bold)
            return f'<c s="{style}"><v>{(value - DAY_ZERO).days}</v></c>'
        if isinstance(value, bool):
            return f'<c s="{self.number(cell.fill, _BOOLEAN)}" t="b"><v>{value:d}</v></c>'
        style = self._looks[cell.fill, cell.number_format, cell.wrap, cell.bold, ""]
        return f'<c s="{style}"/>' if value is None or value == "" else f'<c s="{style}"><v>{value}</v></c>'

    @property
    def looks(self) -> list[Look]:
        return list(self._looks)

    def adopt(self, looks: list[Look], sheets: Iterable[list[bytes]]) -> None:
        """Renumbers rows from a forked copy of this, which may have met new looks in another order."""
        pairs = enumerate(map(self._looks.__getitem__, looks))
        numbers = {b'<c s="%d"' % theirs: b'<c s="%d"' % ours for theirs, ours in pairs if theirs != ours}
        renumbered = partial(re.compile(b"|".join(numbers)).sub, lambda found: numbers[found[0]])
        for rows in sheets if numbers else ():
            rows[:] = map(renumbered, rows)

    def xml(self) -> str:
        """What the style sheet holds."""
        fills = list(dict.fromkeys(look[0] for look in self._looks if look[0]))
        formats = dict.fromkeys(look[1] or "" for look in self._looks if look[1] not in _BUILT_IN)
        codes = {text: number for number, text in enumerate(formats, _FIRST_OWN_FORMAT)}

        def style(fill: str | None, number_format: str | None, wrap: bool, bold: bool, role: str) -> str:
            alignment = ' horizontal="left" wrapText="1" indent="1"' if wrap else ""
            alignment = ' horizontal="center"' if role == "link" else alignment
            code = _BUILT_IN.get(number_format, codes.get(number_format or ""))
            font = 2 if role == "link" else int(bold)
            return (
                f'<xf numFmtId="{code}" fontId="{font}" '
                f'fillId="{fills.index(fill) + 2 if fill else 0}" borderId="0" xfId="0" '
                f'quotePrefix="{role == "quoted":d}" applyNumberFormat="1" applyFont="1" applyFill="1" '
                f'applyAlignment="1"><alignment vertical="top"{alignment}/></xf>'
            )

        font = '<font>{}<sz val="11"/>{}<name val="Calibri"/></font>'.format
        solid = '<fill><patternFill patternType="solid"><fgColor rgb="FF{}"/></patternFill></fill>'.format
        reserved = [f'<fill><patternFill patternType="{kind}"/></fill>' for kind in ("none", "gray125")]
        parts = {
            "numFmts": [
                f'<numFmt numFmtId="{at}" formatCode="{escape(text)}"/>' for text, at in codes.items()
            ],
            "fonts": [font("", ""), font("<b/>", ""), font("<u/>", '<color rgb="FF0B57A4"/>')],
            "fills": [*reserved, *map(solid, fills)],
            "borders": ["<border><left/><right/><top/><bottom/><diagonal/></border>"],
            "cellStyleXfs": ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>'],
            "cellXfs": [style(*look) for look in self._looks],
            "cellStyles": ['<cellStyle name="Normal" xfId="0" builtinId="0"/>'],
        }
        return "".join(
            f'<{tag} count="{len(own)}">{"".join(own)}</{tag}>' for tag, own in parts.items() if own
        )


def fitted(text: str) -> str:
    """As much as a cell holds."""
    if len(text) < MAX_CHARACTERS // 7 or _units(spelt_out(text)) <= MAX_CHARACTERS:
        return text
    notice = f"{CUT}{len(text):,} characters; predictions.jsonl has all] "
    kept = notice + text[: MAX_CHARACTERS - len(notice)]
    while (excess := _units(spelt_out(kept)) - MAX_CHARACTERS) > 0:
        kept = kept[: -max(1, excess // 7)]  # no character takes more than seven
    return kept


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
