"""Find and parse the JSON in a response. Numbers stay strings, as written."""

import json
import re
from typing import Any

MAX_DEPTH = 32
_MAX_REPAIRED = 100_000  # characters; the repair library is slow on more
START = re.compile(r"""\{\s*(?:["'}]|//|\w[\w ]{0,60}:)|\[\s*[\[{\]]""")
# A string that opens at an escaped quote is short: in an unclosed one, each would scan the line again.
_STRING = (
    r"""(?<!\\)"(?:[^"\\\n]++|\\.)*+"|"(?:[^"\\\n]|\\.){0,100}+"|"""
    r"""(?<![\w"\\])'(?:[^'\\\n]|\\.)*+'(?!\w)|(?<=\\)'(?:[^'\\\n]|\\.){0,100}+'(?!\w)"""
)
_TOKEN = re.compile(rf"""(?:[^\[\]{{}}"']++|{_STRING}|["'])*+([\[\]{{}}]|\Z)""")
_BARE_NUMBER = re.compile(
    rf"{_STRING}|(?<=:)\s*([-+]?\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?(?!\d)|[-+$€£.]?\d[^\s,\]}}\"]{{0,200}}+)(?=\s*[,}}\n])|(?<=[\[,])\s*(-?\d[\d.]*)(?=\s*[,\]])"
)


class Repeated(list[Any]):
    """The values of a key that an object has more than once."""


def json_values(text: str) -> list[Any] | None:
    """Each top-level JSON value in order. None if the last one is cut off, or one is nested too deep."""
    values: list[Any] = []
    position = 0
    while opening := START.search(text, position):
        end = end_of_value(text, opening.start())
        if end is None:
            return None
        if (value := parse(text[opening.start() : end])) is not None:
            values.append(value)
        position = end
    return values


def end_of_value(text: str, start: int) -> int | None:
    """Where the bracket at `start` closes."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if bracket := token[1]:
            depth += 1 if bracket in "[{" else -1
            if depth == 0:
                return token.end()
            if depth > MAX_DEPTH:
                break
    return None


def parse(span: str) -> Any:
    """The value, repaired if need be; None if it is past repair."""
    try:
        return loads(span)
    except ValueError:
        if len(span) > _MAX_REPAIRED:
            return None
    from json_repair import repair_json

    # Quoted first, or the repair would turn 007 into 7 and 1.50 into 1.5.
    quoted = _BARE_NUMBER.sub(lambda m: f' "{m[1] or m[2]}"' if m[1] or m[2] else m[0], span)
    try:
        return loads(quoted)
    except ValueError:
        pass
    try:
        return loads(str(repair_json(quoted, ensure_ascii=False, skip_json_loads=True, strict=True)))
    except (ValueError, RecursionError):
        return None


def loads(text: str) -> Any:
    return json.loads(
        text, parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=as_object, strict=False
    )


def as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for raw_key, value in pairs:
        key = valid_text(raw_key)
        if key not in merged:
            merged[key] = value
        elif isinstance(merged[key], Repeated):
            merged[key].append(value)
        else:
            merged[key] = Repeated([merged[key], value])
    return merged


def valid_text(text: str) -> str:
    """Trimmed, and without the lone surrogates that a JSON escape can make but no file can hold."""
    return text.strip() if text.isascii() else text.strip().encode(errors="replace").decode()
