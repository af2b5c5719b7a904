"""A cell as SpreadsheetML. Text stays text, and nothing is cut silently."""

import re
from datetime import date
from html import escape

from msgspec import Struct

from harness.spreadsheet_text import spelt_out

MAX_CHARACTERS = 32_767
CUT = "[CUT from "
DOUBTFUL_FILL, DISPUTED_FILL, CORRECTED_FILL, CONFIRMED_FILL = "FFF2B3", "F8CBAD", "C9DDF7", "D3EBCD"
CONFLICT_FILL, HEADER_FILL, OWN_HEADER_FILL = "E6C8F0", "DDE3EB", "EDEDED"
TEXT_FORMAT = "@"
DAY_ZERO = date(1899, 12, 30)
_NEEDS_CARE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff_&<>]").search
_FIRST_OWN_FORMAT = 164  # the lower numbers are built in


class Link(Struct, frozen=True, gc=False):
    """The only kind of formula."""

    formula: str
    label: str


Value = str | int | float | bool | date | Link | None


class Styled(Struct, frozen=True, gc=False):
    value: Value
    fill: str | None = None
    number_format: str | None = None
    wrap: bool = False
    bold: bool = False


_Look = tuple[str | None, str | None, bool, bool, str]
"""As in `Styled`, and whether the cell is a "link", or text that must stay "quoted"."""


class Styles:
    """Numbers each look that a workbook's cells have."""

    def __init__(self) -> None:
        self._looks: dict[_Look, int] = {(None, None, False, False, ""): 0}

    def number(self, cell: Styled, role: str = "") -> int:
        look = cell.fill, cell.number_format, cell.wrap, cell.bold, role
        return self._looks.setdefault(look, len(self._looks))

    def cell(self, content: Styled | Value) -> str:
        """It has no address: a row's cells follow each other."""
        cell = content if type(content) is Styled else Styled(content)  # type: ignore[arg-type]
        value = cell.value
        if value is None or value == "":
            return f'<c s="{self.number(cell)}"/>' if cell.fill or cell.number_format else "<c/>"
        if isinstance(value, str):
            # Quoted, it also stays text when someone edits it.
            style = self.number(cell, "quoted" if value[0] in "=+-@" else "")
            if _NEEDS_CARE(value) or len(value) > MAX_CHARACTERS // 2:
                value = escape(spelt_out(fitted(value)), quote=False)
            return f'<c s="{style}" t="inlineStr"><is><t xml:space="preserve">{value}</t></is></c>'
        if isinstance(value, Link):
            formula = escape(value.formula, quote=False)
            return f'<c s="{self.number(cell, "link")}" t="str"><f>{formula}</f><v>{value.label}</v></c>'
        if isinstance(value, bool):
            return f'<c s="{self.number(cell)}" t="b"><v>{value:d}</v></c>'
        if isinstance(value, date):
            style = self.number(Styled(None, cell.fill, "yyyy-mm-dd", bold=cell.bold))
            return f'<c s="{style}"><v>{(value - DAY_ZERO).days}</v></c>'
        return f'<c s="{self.number(cell)}"><v>{value}</v></c>'

    def xml(self) -> str:
        """What the style sheet holds."""
        fills = list(dict.fromkeys(look[0] for look in self._looks if look[0]))
        formats = dict.fromkeys(look[1] for look in self._looks if look[1])
        codes = {text: number for number, text in enumerate(formats, _FIRST_OWN_FORMAT)}

        def style(fill: str | None, number_format: str | None, wrap: bool, bold: bool, role: str) -> str:
            alignment = ' horizontal="left" wrapText="1" indent="1"' if wrap else ""
            font = 2 if role == "link" else int(bold)
            return (
                f'<xf numFmtId="{codes.get(number_format or "", 0)}" fontId="{font}" '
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
