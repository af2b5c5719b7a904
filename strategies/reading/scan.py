"""Split an answer into prose and tables, and hand each table to the reader of its format."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from strategies.reading.delimited import bare_csv_parts, fenced_csv_parts
from strategies.reading.fields import field_parts
from strategies.reading.grid import MAX_TABLES, Unreadable
from strategies.reading.json_parts import OPENING, json_part
from strategies.reading.parts import Broken, Part, TextRows
from strategies.reading.pipes import pipe_parts
from strategies.reading.wanted import Wanted
from strategies.reading.yaml_values import bare_yaml_parts, fenced_yaml_part

_NEWLINE = re.compile(r"<NEW_?L?INE>", re.IGNORECASE)
_OPENINGS = re.compile(
    r"(?P<cells>\|.*)"  # what follows a pipe on its line is a cell's own text
    r"|(?P<fence>```|~~~)[ \t]?(?P<language>(?i:csv|tsv|ya?ml))[ \t]*+\n"
    r"|(?P<html>(?i:<table\b[^<>]*+>)(?=\s*+<))"
    r"|\\begin\{(?P<latex>tabular[x*y]?|longtable|array)\}"
    rf"|{OPENING}",
    re.MULTILINE,
)
_HTML_END = re.compile(r"</table\s*+>", re.IGNORECASE)
_MAX_OPENINGS = 20 * MAX_TABLES


def find_parts(text: str, wanted: Wanted) -> list[Part]:
    has_openings = "{" in text or "[" in text or "`" in text or "~" in text
    has_openings = has_openings or ("<" in text and ("<t" in text or "<T" in text))
    parts = list(_marked_parts(text, wanted)) if has_openings else _text_parts(text, wanted)
    sure_tables = [part for part in parts if not isinstance(part, str) and not part.doubtful]
    if sure_tables:
        if ("," in text or ";" in text or "\t" in text) and _has_delimiters(parts):
            parts = list(_in_prose(parts, bare_csv_parts, wanted))
        # Beside a table, "name: value" lines are notes unless they use a schema's fields.
        return list(_in_prose(parts, field_parts, wanted)) if wanted.schema else parts
    unmarked: Iterable[Part] = _with_line_breaks(text).split("\n")
    for reader in (bare_csv_parts, bare_yaml_parts):
        unmarked = list(_in_prose(unmarked, reader, wanted))
    if all(isinstance(part, str) for part in unmarked) and any(isinstance(part, TextRows) for part in parts):
        unmarked = parts
    unmarked = list(_in_prose(unmarked, field_parts, wanted))
    return parts if all(isinstance(part, str) for part in unmarked) else unmarked


def _has_delimiters(parts: list[Part]) -> bool:
    return any("," in part or ";" in part or "\t" in part for part in parts if isinstance(part, str))


def _in_prose(
    parts: Iterable[Part], reader: Callable[[Sequence[str], Wanted], Iterator[Part]], wanted: Wanted
) -> Iterator[Part]:
    for is_prose, run in groupby(parts, lambda part: isinstance(part, str)):
        if is_prose:
            yield from reader(list(map(str, run)), wanted)
        else:
            yield from run


def _marked_parts(text: str, wanted: Wanted) -> Iterator[Part]:
    done = position = openings = 0
    while opening := _OPENINGS.search(text, position):
        position = opening.end()
        if opening["cells"]:
            continue
        openings += 1
        if openings > _MAX_OPENINGS:
            raise Unreadable
        found, position = _read(text, opening, done, wanted)
        if found:
            yield from _text_parts(text[done : opening.start()], wanted)
            yield from found
            done = position
    yield from _text_parts(text[done:], wanted)


def _text_parts(text: str, wanted: Wanted) -> list[Part]:
    text = _with_line_breaks(text)
    if "|" in text or not text.isascii():
        return pipe_parts(text, wanted.kind)
    return [*text.split("\n")]


def _with_line_breaks(text: str) -> str:
    if "<" not in text or len(lines := _NEWLINE.split(text)) == 1:
        return text
    return "\n".join([line.strip(" \n") for line in lines])


def _read(text: str, opening: re.Match[str], floor: int, wanted: Wanted) -> tuple[list[Part], int]:
    """What opens here, and where it ends."""
    if opening["fence"]:
        end = text.find(opening["fence"], opening.end())
        end = len(text) if end < 0 else end
        return _fenced(text[opening.end() : end], opening["language"].lower(), wanted), end
    if not opening["html"] and not opening["latex"]:
        part, end = json_part(text, opening.start(), floor)
        return [] if part is None else [part], end
    ending = _HTML_END if opening["html"] else re.compile(re.escape(f"\\end{{{opening['latex']}}}"))
    closing = ending.search(text, opening.end())
    if not closing:
        return [Broken()], len(text)
    try:
        if opening["html"]:
            from strategies.reading.html_tables import html_rows

            rows = html_rows(text[opening.start() : closing.end()])
        else:
            from strategies.reading.latex_tables import latex_rows

            rows = latex_rows(text[opening.end() : closing.start()])
    except Unreadable:
        return [Broken()], closing.end()
    return [rows] if rows.rows else [], closing.end()


def _fenced(body: str, language: str, wanted: Wanted) -> list[Part]:
    if body.lstrip().startswith("|"):
        return _text_parts(body, wanted)  # a mislabelled fence
    if language in ("csv", "tsv"):
        return list(fenced_csv_parts(_with_line_breaks(body)))
    return [fenced_yaml_part(body, wanted)]
