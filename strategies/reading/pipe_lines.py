"""Bring the many ways of drawing a table down to one row of plain pipes a line."""

import re
from functools import lru_cache

from strategies.reading.marks import INVISIBLE
from strategies.reading.pipe_cells import RULE_CHARACTERS, count_pipes

_DASHES = "-=—–−－─━═"
_SPACE = " \t\r\xa0\u3000" + INVISIBLE
_BARS = "｜│┃║"
_DRAWING = str.maketrans(
    dict.fromkeys(_BARS, "|") | dict.fromkeys("┌┬┐├┼┤└┴┘╔╦╗╠╬╣╚╩╝╞╪╡╒╤╕╘╧╛┏┳┓┡╇┩╭╮╰╯", "+")
)
_SPELT_BREAK = re.compile(r"(?<=\|) ?(?:\\r)?(?:\\n)++|(?<!\\n)(?:\\n)++(?= ?\|)")
_RULE_IN_LINE = re.compile(r"\| ?\|(?: ?:?-{3,}+:? ?\|)++(?= ?\|)")
_RULE_AFTER_ROW = re.compile(r"---:? ?\| ?\|")
_ROW_END_ALONE = re.compile(r"\n[^|\n]++\|")
_MAX_WRAPPED = 8


def plain_lines(text: str) -> list[str]:
    lines = list(map(str.strip, text.split("\n")))
    if not text.isascii():
        among_pipes = "|" in text
        lines = [_plain_bars(line.strip(_SPACE), among_pipes) for line in lines]
    if "\\" in text:
        lines = [row for line in lines for row in _split_at_spelt_breaks(line)]
    if "|\n|" not in text and _RULE_AFTER_ROW.search(text):
        lines = [row for line in lines for row in _split_run_together(line)]
    if _ROW_END_ALONE.search(text):
        lines = _join_wrapped(lines)
    return lines


@lru_cache(maxsize=1024)
def is_bordered_rule(line: str) -> bool:
    return line.startswith("|") and is_rule(line)


@lru_cache(maxsize=1024)
def is_rule(line: str) -> bool:
    """A row of single dashes between spaces is none: those mark empty cells."""
    if line.strip(RULE_CHARACTERS) or not any(dash in line for dash in _DASHES):
        return False
    return " " not in line or any(len(cell.strip()) > 1 for cell in line.split("|"))


def _plain_bars(line: str, among_pipes: bool) -> str:
    """Between plain pipes, another kind of bar is a cell's own text."""
    if "|" in line or (among_pipes and line[:1].translate(_DRAWING) not in "|+"):
        return line
    return line.translate(_DRAWING)


def _split_at_spelt_breaks(line: str) -> list[str]:
    r"""Rows with \n spelt out between them."""
    rows = [row.strip() for row in _SPELT_BREAK.split(line)]
    return rows if sum(count_pipes(row) > 1 for row in rows) > 1 and "| \\n |" not in line else [line]


def _split_run_together(line: str) -> list[str]:
    """A table whose line breaks became spaces. Its rule gives the width."""
    rule = _RULE_IN_LINE.search(line)
    if not rule:
        return [line]
    step = rule[0].count("|") - 1
    pieces = re.split(r"(?<!\\)\|", line[rule.end() :])
    rows = [pieces[start : start + step] for start in range(0, len(pieces) - 1, step)]
    body = [piece for before, *cells in rows for piece in (before.strip(), f"|{'|'.join(cells)}|") if piece]
    return [line[: rule.start() + 1], rule[0][1:].strip(), *body]


def _join_wrapped(lines: list[str]) -> list[str]:
    """A row that lacks cells and its closing pipe goes on in the lines that supply both."""
    joined: list[str] = []
    pipes, number = 0, 0
    while number < len(lines):
        line = lines[number]
        number += 1
        if line[:1] == line[-1:] == "|":
            pipes = count_pipes(line)
        elif line[:1] == "|":
            for last in range(number, min(number + _MAX_WRAPPED, len(lines))):
                if lines[last][:1] == "|":
                    break
                whole = " ".join(filter(None, [line, *lines[number : last + 1]]))
                if whole[-1] == "|" and count_pipes(whole) == pipes:
                    line, number = whole, last + 1
                    break
        joined.append(line)
    return joined
