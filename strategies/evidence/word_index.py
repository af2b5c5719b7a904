"""A text's words, and where a run of them stands."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from functools import cached_property
from itertools import accumulate

from strategies.evidence.tokens import normal, token_pattern, with_prefixes

Place = tuple[int, int]
"""The first and the last token."""

_NEARBY = 4  # tokens between a value and a word of its column
_SHORTEST_ROOT = 4
_BROKEN = re.compile(r"(?<=[^\W\d])[-\u00ad] ?\r?\n[ \t]*(?=[^\W\d])")
_HANGUL = re.compile("[\uac00-\ud7af]")


class _Sequence:
    def __init__(self, words: tuple[str, ...]) -> None:
        self.words = words
        positions: dict[str, list[int]] = {}  # quicker than a defaultdict, as most words come once
        for position, word in enumerate(words):
            if word in positions:
                positions[word].append(position)
            else:
                positions[word] = [position]
        self.positions: Mapping[str, list[int]] = positions

    def starts_of(self, wanted: tuple[str, ...]) -> list[int]:
        if len(wanted) == 1 or wanted[0] not in self.positions:
            return self.positions.get(wanted[0], [])
        rarest, shift, size = self.positions[wanted[0]], 0, len(wanted)
        if len(rarest) > 1:
            places = [self.positions.get(word, []) for word in wanted]
            rarest = min(places, key=len)
            shift = places.index(rarest)
        return [at - shift for at in rarest if self.words[at - shift : at - shift + size] == wanted]


class WordIndex:
    def __init__(self, text: str) -> None:
        """`text` must be folded."""
        self._text = text
        pieces = token_pattern(text).split(text)  # what is before the first token, the token, and so on
        offsets = list(accumulate(map(len, pieces)))
        self.starts, self.ends = offsets[:-1:2], offsets[1::2]
        self._sequence = _Sequence(tuple(map(normal, pieces[1::2])))
        self.words, self.positions = self._sequence.words, self._sequence.positions

    def places(self, wanted: tuple[str, ...]) -> list[Place]:
        if not wanted:
            return []
        size = len(wanted)
        if wanted[0].isascii():
            starts = self._sequence.starts_of(wanted)
        else:
            forms = ((form, *wanted[1:]) for form in with_prefixes(wanted[0]))
            starts = sorted(at for form in forms for at in self._sequence.starts_of(form))
            starts = [at for at in starts if not self._continues_korean(at)]
        if not starts:
            return self._across_hyphens(wanted) if "\n" in self._text else []
        return [(at, at + size - 1) for at in starts]

    def place(self, start: int, end: int) -> Place:
        """Of the tokens that some characters touch."""
        return bisect_right(self.ends, start), bisect_left(self.starts, end) - 1

    def tokens_in(self, span: tuple[int, int]) -> range:
        first, last = self.place(*span)
        return range(first, last + 1)

    def is_near(self, wanted: frozenset[str], position: int) -> bool:
        start = position - _NEARBY if position > _NEARBY else 0
        return not wanted.isdisjoint(self.words[start : position + _NEARBY + 1])

    def forms_of(self, root: str) -> list[str]:
        """The text's words that start with it. A short one has only its plural."""
        if len(root) < _SHORTEST_ROOT or not root.isalpha() or len(with_prefixes(root)) > 1:
            return [form for form in (*with_prefixes(root), f"{root}s") if form in self.positions]
        vocabulary = self._vocabulary
        return vocabulary[bisect_left(vocabulary, root) : bisect_left(vocabulary, f"{root}\uffff")]

    @cached_property
    def _vocabulary(self) -> list[str]:
        return sorted(self.positions)

    def _continues_korean(self, at: int) -> bool:
        """Particles follow a Korean word, so a value may end within one but not start there."""
        is_joined = at > 0 and self.ends[at - 1] == self.starts[at]
        return is_joined and all(map(_HANGUL.match, self.words[at - 1 : at + 1]))

    def _across_hyphens(self, wanted: tuple[str, ...]) -> list[Place]:
        if self._mended is None:
            return []
        sequence, places = self._mended
        return [(places[at][0], places[at + len(wanted) - 1][1]) for at in sequence.starts_of(wanted)]

    @cached_property
    def _mended(self) -> tuple[_Sequence, list[Place]] | None:
        """The words with each that a line's end broke joined up, and the tokens that each is made of."""
        second_halves = {found.end() for found in _BROKEN.finditer(self._text)}
        if not second_halves:
            return None
        words: list[str] = []
        places: list[Place] = []
        for at, (start, end) in enumerate(zip(self.starts, self.ends, strict=True)):
            word, first = self._text[start:end], at
            if start in second_halves and words:
                word, first = words.pop() + word, places.pop()[0]
            words.append(word)
            places.append((first, at))
        return _Sequence(tuple(map(normal, words))), places
