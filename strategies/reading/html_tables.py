"""One HTML table."""

import re
from html.parser import HTMLParser

from strategies.reading.grid import Unreadable
from strategies.reading.parts import TextRows
from strategies.reading.spans import Cell, lay_out

_BREAKS = ("br", "p", "div", "li", "ul", "ol", "hr")
_TAGS = "|".join(_BREAKS) + (
    "|table|caption|colgroup|col|thead|tbody|tfoot|tr|th|td"
    "|a|abbr|b|code|del|em|font|i|img|mark|s|small|span|strong|sub|sup|time|u"
)
# Models leave "<5", "<ann@x.org>" and "&copy=1" unescaped, and the parser would swallow or change them.
_STRAY = re.compile(
    rf"""<(?!/?(?:{_TAGS})(?:\s(?:[^<>"']|"[^<>"]*+"|'[^<>']*+')*+|/)?>|!--[^<>]*-->)|&(?!#?\w{{1,30}};)""",
    re.IGNORECASE,
)


def html_rows(markup: str) -> TextRows:
    parser = _TableParser()
    parser.feed(_STRAY.sub(lambda found: "&lt;" if found[0] == "<" else "&amp;", markup))
    parser.close()
    parser.end_cell()
    rows = lay_out(parser.rows, parser.header_rows, placeholders=False)
    return TextRows(rows, parser.header_rows, " ".join("".join(parser.caption).split()))


class _TableParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[Cell]] = []
        self.header_rows = 0
        self.caption: list[str] = []
        self._text: list[str] | None = None
        self._span = (1, 1)
        self._in_head = False
        self._in_body = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "table" and self.rows:
            raise Unreadable  # a table inside a cell
        if tag in ("tr", "td", "th", "thead", "tbody", "tfoot"):
            self.end_cell()
        if tag in ("thead", "tbody"):
            self._in_head = tag == "thead"
        elif tag == "caption":
            self._text = self.caption
        elif tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self._start_cell(tag, dict(attrs))
        elif tag in _BREAKS:
            self.handle_data(" ")
        elif tag == "sup":
            self.handle_data("^")  # or 10<sup>3</sup> would be 103

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th", "tr", "caption"):
            self.end_cell()
        elif tag == "thead":
            self._in_head = False
        elif tag in _BREAKS:
            self.handle_data(" ")

    def handle_data(self, data: str) -> None:
        if self._text is not None:
            self._text.append(data)
        elif any(map(str.isalnum, data)):
            raise Unreadable  # a value outside any cell

    def end_cell(self) -> None:
        if self._text is not None and self._text is not self.caption:
            self.rows[-1].append(Cell(" ".join("".join(self._text).split()), *self._span))
        self._text = None

    def _start_cell(self, tag: str, attributes: dict[str, str | None]) -> None:
        if not self.rows:
            self.rows.append([])
        self._text = []
        self._span = (_count(attributes.get("colspan")), _count(attributes.get("rowspan")))
        if self._in_body:
            return
        if tag == "th" or self._in_head:
            self.header_rows = len(self.rows)
        elif self.rows[-1] or len(self.rows) > 1:  # the corner of a header is often a <td>
            self.header_rows = min(self.header_rows, len(self.rows) - 1)
            self._in_body = True


def _count(attribute: str | None) -> int:
    return max(1, int(attribute)) if attribute and attribute.isdecimal() and len(attribute) < 9 else 1
