"""The part of a cut-off response that was finished."""

import re

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]', re.DOTALL)
_OPENING = re.compile(r"""[\[{]\s*["\[{]""")
_CLOSING = {"[": "]", "{": "}"}


def finished_part(response: str) -> str:
    """JSON up to its last whole row, with its brackets closed; any other text up to its last whole line."""
    if opening := _OPENING.search(response):
        unclosed: list[str] = []
        end, depth_at_end = 0, 0
        for token in _TOKEN.finditer(response, opening.start()):
            if token[0] in _CLOSING:
                unclosed.append(_CLOSING[token[0]])
            elif token[0] in _CLOSING.values() and unclosed:
                unclosed.pop()
                end, depth_at_end = token.end(), len(unclosed)
        if unclosed and depth_at_end:
            return response[:end] + "".join(reversed(unclosed[:depth_at_end]))
    return response.rpartition("\n")[0]
