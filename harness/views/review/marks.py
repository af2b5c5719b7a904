"""From a stretch of a document's text to boxes on its page. A mark in the wrong place is worse than none.

The run's text has mended tables and words, so only letters and digits are compared. A stretch is marked
where the page has it as often as the page's text does.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from harness.documents.document import PAGE_BREAK
from harness.documents.formats.contents import Box, Letters
from strategies.tables.findings import Span

_Found = dict[int, Box]
"""By offset in the page's text."""
_ACROSS, _DOWN = 0, 1
_PIECES = (re.compile(r".+", re.DOTALL), re.compile(r".+"), re.compile(r"[^\n|]+"))
"""Where a whole passage is not found, its lines may be, or a table's cells."""


def marks(
    text: str, page: int, letters: Letters, passage: Span, mention: Span | None
) -> dict[str, list[Box]]:
    pages = text.split(PAGE_BREAK)
    own = pages[page - 1] if page <= len(pages) else ""
    shift = sum(len(earlier) + len(PAGE_BREAK) for earlier in pages[: page - 1])
    finder, found = _Finder(own, letters), _Found()
    start, end = (max(0, offset - shift) for offset in passage)
    for pieces in _PIECES:
        for piece in pieces.finditer(own, start, end):
            found = finder.find(piece.span(), may_repeat=pieces is not _PIECES[-1]) | found
    within = range(mention[0] - shift, mention[1] - shift) if mention else range(0)
    if within and within.start >= 0 and not any(offset in within for offset in found):
        found |= finder.find((within.start, within.stop), may_repeat=False)
    return {
        "passage": _joined([found[offset] for offset in sorted(found)]),
        "mention": _joined([found[offset] for offset in sorted(found) if offset in within]),
    }


class _Finder:
    def __init__(self, text: str, letters: Letters) -> None:
        self._text, self._offsets = _squeezed(text)
        self._orders: list[tuple[str, list[Box]]] = []
        for order in (range(len(letters.text)), _by_lines(letters.boxes)):
            squeezed, places = _squeezed("".join(letters.text[at] for at in order))
            self._orders.append((squeezed, [letters.boxes[order[place]] for place in places]))

    def find(self, span: Span, may_repeat: bool) -> _Found:
        start, end = (bisect_left(self._offsets, offset) for offset in span)
        if start >= end:
            return {}
        wanted = self._text[start:end]
        in_text = _starts(wanted, self._text)
        for squeezed, boxes in self._orders if may_repeat or len(in_text) == 1 else ():
            if len(on_page := _starts(wanted, squeezed)) == len(in_text):
                first = on_page[in_text.index(start)]
                return dict(zip(self._offsets[start:end], boxes[first:], strict=False))
        return {}


def _squeezed(text: str) -> tuple[str, list[int]]:
    """Its letters and digits, with ligatures spelt out, and where each stands."""
    kept = [
        (letter, at)
        for at, character in enumerate(text)
        for letter in unicodedata.normalize("NFKD", character)
        if letter.isalnum()
    ]
    return "".join(letter for letter, _ in kept), [at for _, at in kept]


def _starts(wanted: str, text: str) -> list[int]:
    starts = [text.find(wanted)]
    while starts[-1] >= 0:
        starts.append(text.find(wanted, starts[-1] + 1))
    return starts[:-1]


def _by_lines(boxes: Sequence[Box]) -> list[int]:
    """From the top down and from left to right, as a table is read that was written column by column."""
    downwards = sorted(range(len(boxes)), key=lambda at: boxes[at][1] + boxes[at][3])
    line = dict.fromkeys(downwards[:1], 0)
    for above, at in pairwise(downwards):
        line[at] = line[above] + (not _overlap(boxes[above], boxes[at], _DOWN))
    return sorted(downwards, key=lambda at: (line[at], boxes[at][0]))


def _overlap(one: Box, other: Box, axis: int) -> bool:
    """By half of the smaller one, along that axis."""
    (start, end), (other_start, other_end) = one[axis::2], other[axis::2]
    return min(end, other_end) - max(start, other_start) >= min(end - start, other_end - other_start) / 2


def _joined(boxes: Sequence[Box]) -> list[Box]:
    """A box for each line. On a page that lies on its side, lines run up or down."""
    if not boxes:
        return []
    shared = max((_DOWN, _ACROSS), key=lambda axis: sum(_overlap(*pair, axis) for pair in pairwise(boxes)))
    lines = [[boxes[0]]]
    for before, box in pairwise(boxes):
        if not _overlap(before, box, shared):
            lines.append([])
        lines[-1].append(box)
    return [_around(line) for line in lines]


def _around(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
