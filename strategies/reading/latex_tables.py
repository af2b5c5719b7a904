"""One LaTeX tabular or array."""

import re
from functools import cache, lru_cache
from typing import Any

from strategies.reading.grid import MAX_CELLS, Unreadable
from strategies.reading.parts import TextRows
from strategies.reading.spans import Cell, lay_out

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_OPTION = r"(?:\[[^\[\]]{0,30}\])?"
_COLUMNS = re.compile(rf"\s*+(?:\{{[\d.]*+(?:\\\w++|cm|mm|in|pt)\}})?{_OPTION}\s*+{_GROUP}")
# Elsewhere a bare % is far more often a percentage than a comment.
_COMMENT = re.compile(r"(?:^|(?<=\\\\)|(?<=\\hline)|(?<=rule))[ \t]*+%.*", re.MULTILINE)
_RULE = re.compile(
    r"\\(?:hline|hdashline|(?:top|mid|bottom)rule|addlinespace|end(?:first)?head|end(?:last)?foot)\b"
    rf"{_OPTION}|\\(?P<partial>cline|cmidrule)(?:\(\w{{1,2}}\))?\{{[\d-]++\}}"
)
_STYLE = re.compile(rf"\\(?:rowcolor|cellcolor|color|textcolor|label){_OPTION}\{{[^{{}}]*+\}}")
_TOKEN = re.compile(r"(?P<row>\\\\(?:\[[\d.-]{1,6}\w\w\])?|\\tabularnewline)|\\.|(?P<mark>[&{}])")
_SPAN = re.compile(rf"\\multi(column|row){_OPTION}\{{(\d{{1,4}})\}}(?:{_GROUP}|\*)\s*+\{{(.*)\}}", re.DOTALL)
_BOLD = re.compile(r"\\(?:textbf|text|mathbf|textit|emph)\{([^\\{}$]*+)\}")
_TWO_PRICES = re.compile(r"\$\d[^$]*[ /–-]\$\d")
_MAX_CELL = 2_000  # characters with markup; the converter is slow on more


def latex_rows(body: str) -> TextRows:
    """`body` is what stands between the environment's name and its end."""
    columns = _COLUMNS.match(body)
    body = _STYLE.sub("", _COMMENT.sub("", body[columns.end() :] if columns else body))
    rows: list[list[Cell]] = []
    header_rows = 0
    for first, *others in _split(body):
        if not header_rows and any(not rule["partial"] for rule in _RULE.finditer(first)):
            header_rows = len(rows)
        row = [_cell(_RULE.sub("", text).strip()) for text in (first, *others)]
        if any(cell.text for cell in row):
            rows.append(row)
    if header_rows == len(rows):
        header_rows = 0  # that rule closed the table
    return TextRows(lay_out(rows, header_rows, placeholders=True), header_rows)


def _split(body: str) -> list[list[str]]:
    rows: list[list[str]] = [[]]
    depth, start, cells = 0, 0, 0
    for token in _TOKEN.finditer(body):
        if token["mark"] in ("{", "}"):
            depth += 1 if token["mark"] == "{" else -1
        elif depth == 0 and (token["mark"] or token["row"]):
            rows[-1].append(body[start : token.start()])
            start, cells = token.end(), cells + 1
            if token["row"]:
                rows.append([])
    if depth or cells > MAX_CELLS:
        raise Unreadable
    rows[-1].append(body[start:])
    return rows


def _cell(source: str) -> Cell:
    sizes = {"column": 1, "row": 1}
    for _ in sizes:
        if span := _SPAN.fullmatch(source):
            sizes[span[1]], source = max(1, int(span[2])), span[3].strip()
    return Cell(_text(source), sizes["column"], sizes["row"])


@lru_cache(maxsize=1024)
def _text(source: str) -> str:
    if styled := _BOLD.fullmatch(source):
        source = styled[1]
    is_math = len(source) > 2 and source[0] == source[-1] == "$"
    if "\\" not in source and "{" not in source and not is_math:
        return " ".join(source.split())
    if len(source) > _MAX_CELL:
        raise Unreadable
    escaped = re.sub(r"(?<!\\)%", r"\\%", source)
    if (escaped.count("$") - escaped.count("\\$")) % 2 or _TWO_PRICES.search(escaped):
        escaped = re.sub(r"(?<!\\)\$", r"\\$", escaped)
    try:
        text = _converter().latex_to_text(escaped)
    except Exception as error:  # malformed markup raises anything from IndexError to RecursionError
        raise Unreadable from error
    # A symbol that the converter does not know, such as \cmark, is still a value.
    return " ".join(text.split()) or ("" if source.endswith("{}") else source)


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

    symbols = {"textasciicircum": "^", "textless": "<", "textgreater": ">", "textbar": "|", "newline": " "}
    macros = [MacroTextSpec(name, symbol) for name, symbol in symbols.items()]
    macros += [MacroTextSpec(name, discard=False) for name in ("texttt", "textsf", "mbox", "url")]
    context = get_default_latex_context_db()
    context.add_context_category("cells", macros=macros, prepend=True)
    return LatexNodes2Text(latex_context=context)
