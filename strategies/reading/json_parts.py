"""A JSON value among prose: where it ends, and whether it is data at all."""

import re
from typing import Any

from strategies.reading.json_repairs import parse_whole
from strategies.reading.json_spans import START, end_of_value
from strategies.reading.parts import Broken, Data
from strategies.reading.words import is_field_label

OPENING = rf'{START.pattern}|\{{\s*[“„‘]|^\[(?=")'
_QUOTED_START = re.compile(r"""[\[{\s]*+["'“„‘]""")
_PARAGRAPH_END = re.compile(r"\n(?:\n|```)|\Z")
_BETWEEN_LINES = re.compile(r"[\s,]*+(?=[\[{])")
_MORE_FIELDS = re.compile(r'\s*+,\s*+"[^"\n]*+":')
_MAX_CONTEXT = 200


def json_part(text: str, start: int, floor: int) -> tuple[Data | Broken | None, int]:
    """The value that opens at `start`, and its end. None if it is prose or a cell's text.

    What stands before `floor` belongs to an earlier table.
    """
    before = text[max(floor, start - _MAX_CONTEXT) : start].rpartition("\n")[2]
    is_cell = text.startswith('{""', start) and before.endswith('"')
    is_cell |= bool(before.strip()) and before.removesuffix('"').endswith((",", ";", "\t"))
    before = before.strip(" \t*_`").removesuffix("json").strip("`\"' ")
    is_quoted = bool(_QUOTED_START.match(text, start))
    end = end_of_value(text, start)
    if end is None:
        if is_cell or (before and not is_quoted):
            return None, start + 1
        paragraph = _PARAGRAPH_END.search(text, start)
        return Broken(), paragraph.start() if paragraph else len(text)
    value, end = _with_further_lines(text, start, end)
    if not is_cell and _MORE_FIELDS.match(text, end):
        return Broken(), end  # a bracket too many closed it early
    after = text[end : end + _MAX_CONTEXT].partition("\n")[0].strip(" \t`")
    is_introduced = not before or before.endswith((":", "：", ">"))
    in_sentence = not is_introduced or (any(map(str.isalpha, after)) and after[0] not in "{[<")
    is_data = is_quoted or not (before or after)
    is_list = isinstance(value, list) and value and all(isinstance(item, str) for item in value)
    is_cell |= after.startswith("|")
    if is_cell or is_list or (not is_data and in_sentence) or (before and value in ([], {})):
        return None, end
    label = before.strip(":：*-'\" ")
    is_field = before.endswith((":", "：")) and (is_field_label(label) or label.isdigit())
    return (Broken(in_sentence, is_field) if value is None else Data(value, in_sentence, is_field)), end


def _with_further_lines(text: str, start: int, end: int) -> tuple[Any, int]:
    """JSON Lines, as one list."""
    values = [parse_whole(text[start:end])]
    while _is_row(values[0]) and (gap := _BETWEEN_LINES.match(text, end)):
        following = end_of_value(text, gap.end())
        if following is None or not _are_alike(values[0], value := parse_whole(text[gap.end() : following])):
            break
        values.append(value)
        end = following
    return values if len(values) > 1 else values[0], end


def _are_alike(row: Any, other: Any) -> bool:
    if type(row) is not type(other) or not _is_row(other):
        return False
    return isinstance(row, list) or len(other) == 1 or not other.keys().isdisjoint(row)


def _is_row(value: Any) -> bool:
    if isinstance(value, dict):
        is_table = any(isinstance(value.get(key), list) for key in ("rows", "data"))
        return not is_table and any(isinstance(item, str) for item in value.values())
    return isinstance(value, list) and any(isinstance(item, str) for item in value)
