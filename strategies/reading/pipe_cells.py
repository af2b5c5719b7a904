"""The cells in one row of pipes.

Markdown parsers drop the cells that a header has no column for, and know no table without a rule.
"""

import html
import re
from functools import lru_cache

from strategies.reading.marks import INVISIBLE

RULE_CHARACTERS = "|:-+= \t—–−－：─━═"
_WRAPPERS = ("```", '"""', "'''")
_UNESCAPED_PIPE = re.compile(r"(?<!\\)\|")
_CODE_CELL = re.compile(r"(?<=\|) *+`[^`]++` *+(?=\|)")
_EMPHASIS = re.compile(r"(\*{1,3}|_{1,3}|`)(?![\s*_])((?:(?!\1).)+)(?<!\s)\1")
_EMPHASIS_TAG = re.compile(r"<(b|strong|i|em|code)>([^<>]*)</\1>")
_LINE_BREAK = re.compile(r"(?<!\\)</?br ?/?>", re.IGNORECASE)
_ESCAPE = r"\\([!-/:-@\[-`{-~])"
_ESCAPE_OR_ENTITY = re.compile(rf"{_ESCAPE}|&(?:[A-Za-z]\w{{1,30}}|#\d{{1,7}}|#[xX][0-9a-fA-F]{{1,6}});")
_INVISIBLE = re.compile(f"[{INVISIBLE}]")


@lru_cache(maxsize=4096)
def plain_row(line: str) -> tuple[str, ...]:
    """The cells of a line that can only be a row, else none. Samples repeat most rows, hence the cache."""
    if not line or line[0] != "|" or line[-1] != "|" or not line.lstrip(RULE_CHARACTERS):
        return ()
    return split_row(line) if _has_markup(line) else tuple(map(str.strip, line[1:-1].split("|")))


def split_row(line: str) -> tuple[str, ...]:
    if line[-1:] != "|":
        if line.endswith(_WRAPPERS):
            line = line[:-3].rstrip()
        elif line.endswith(("|`", '|"')):
            line = line[:-1]
    if _has_markup(line):
        line = _CODE_CELL.sub(lambda code: _UNESCAPED_PIPE.sub(r"\\|", code[0]), line)
        cells = [_text(cell) for cell in _UNESCAPED_PIPE.split(line.removeprefix("|"))]
    else:
        cells = list(map(str.strip, line.removeprefix("|").split("|")))
    if len(cells) > 1 and not cells[-1]:
        cells.pop()
    return tuple(cells)


def count_pipes(line: str) -> int:
    return line.count("|") - line.count("\\|")


def without_emphasis(text: str) -> str:
    """Only emphasis around the whole text is markup: `m*a*s*h` is a value."""
    found = _EMPHASIS.fullmatch(text) or _EMPHASIS_TAG.fullmatch(text)
    return found[2] if found else text


def _has_markup(line: str) -> bool:
    if "*" in line or "_" in line or "`" in line or "\\" in line or "<" in line or "&" in line:
        return True
    return not line.isascii() and _INVISIBLE.search(line) is not None


def _text(written: str) -> str:
    cell = written.strip().strip(INVISIBLE).strip()
    text = without_emphasis(cell)
    if text != cell and cell.startswith("`"):
        return text.replace("\\|", "|")
    if "<" in text:
        text = " ".join(filter(None, map(str.strip, _LINE_BREAK.split(text))))
    if "\\" in re.sub(_ESCAPE, "", text):
        return text.replace("\\|", "|")  # whoever wrote \\server\share was not escaping
    return _ESCAPE_OR_ENTITY.sub(lambda found: found[1] or _entity(found[0]), text).strip()


def _entity(written: str) -> str:
    character = html.unescape(written)
    # HTML also reads the start of an unknown name, which would make "¬es;" of "&notes;".
    return written if len(character) > 2 else character.replace("\xa0", " ")
