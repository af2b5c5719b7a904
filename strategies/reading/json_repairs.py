"""Parse JSON that is nearly right, but never at the cost of a value."""

import json
import re
from collections import Counter
from typing import Any

from strategies.reading.json_spans import loads, parse

_STRING = r'(?<!\\)"(?:[^"\\\n]|\\.)*+"'
_CURLY = r'[“„](?P<curly>(?:[^“„”"\n]|“[^“„”\n]*+”|"[^"“„”\n]*+")*+)[”“]'
_SINGLE = r"‘(?P<single>(?:[^‘’\n]|’(?=\w))*+)’|(?<![\w\\])'(?:[^'\\\n]|\\.)*+'(?!\w)"
_WITH_WORDS = r"(?<=:) ?(?P<words>[-$€£]?\d[\d.]*+ ++[^\s,\"'{}\[\]/#][^,\"'{}\[\]\n:]*+)(?=[,}\n])"
_SLIPS = re.compile(rf"{_STRING}|{_CURLY}|{_SINGLE}|{_WITH_WORDS}|(?P<wide>[：，])")
_NO_VALUES = re.compile(rf"({_STRING})|(?<!\S)(?://|# ).*|/\*[^*]*+\*/|\b(?:null|None|Null|NULL)\b")
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|.)")


def parse_whole(span: str) -> Any:
    """The value; None if it is past repair, or the repair drops a letter or a digit."""
    try:
        return loads(span)
    except ValueError:
        span = _SLIPS.sub(_mended, span)
    value = parse(span)
    written = _ESCAPE.sub("", _NO_VALUES.sub(lambda found: found[1] or "", span))
    lost = Counter(written.lower()) - Counter(json.dumps(value, ensure_ascii=False).lower())
    return None if any(map(str.isalnum, lost)) else value


def _mended(found: re.Match[str]) -> str:
    if found.lastgroup is None:
        return found[0]
    if found["wide"]:
        return ":" if found["wide"] == "：" else ","
    return '"' + re.sub(r'(?<!\\)"', r'\\"', found[found.lastgroup]) + '"'
