"""What a column is about, by the words of its name and description, and where a text speaks of that."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import combinations, pairwise
from math import log
from typing import NamedTuple

from strategies.evidence.grounding import Grounding
from strategies.evidence.tokens import FILLERS, is_unspaced, stem, with_prefixes, words
from strategies.evidence.word_index import Place

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_VOWELS = frozenset("aeiou")
_NEAR = 3  # tokens, at which nearness counts half
_COMMON = 0.8  # the weight of a word that the text has everywhere, against a rare one
_DERIVED = 0.6  # and of a longer word that starts with it, as "terminate" does with "term"
_IN_HEADING = 0.9  # and of one in the heading before the sentence
_HEADING = 6  # tokens
_MOST_WORDS = 40


def telling_words(text: str) -> list[str]:
    found = words(_HUMP.sub(" ", text))
    return [word for word in found if word not in FILLERS and (len(word) > 1 or is_unspaced(word))]


@lru_cache(maxsize=4096)
def labels_of(column: str) -> frozenset[str]:
    """The words by which a text may label a value as this column's, with short forms such as "qty"."""
    name = [word for word in telling_words(column)[:_MOST_WORDS] if not word.isdigit()]
    initials = "".join(word[0] for word in name)
    short = filter(_is_short_form, (initials, *map("".join, pairwise(initials))))
    return frozenset(short).union(*map(_labels_of_word, name))


@lru_cache(maxsize=4096)
def _labels_of_word(word: str) -> frozenset[str]:
    consonants = re.sub("[aeiou]", "", word[1:12])
    forms = (word[0] + "".join(rest) for size in (1, 2) for rest in combinations(consonants, size))
    inflected = {stem(word) + ending for ending in ("", "s", "e", "es", "ed", "ing")} - FILLERS
    return frozenset(filter(_is_short_form, forms)).union(inflected, with_prefixes(word))


def _is_short_form(form: str) -> bool:
    return len(form) > 1 and form.isascii() and _VOWELS.isdisjoint(form)


@lru_cache(maxsize=1024)
def labels_of_all(columns: frozenset[str]) -> frozenset[str]:
    return frozenset[str]().union(*map(labels_of, columns))


class _Word(NamedTuple):
    weight: float
    positions: list[int]
    strengths: list[float]


class Topic:
    """Rare words say more than common ones, and near ones more than far ones."""

    def __init__(self, grounding: Grounding, name: str, description: str = "") -> None:
        self._index, self._sentences = grounding.index, grounding.passages.sentences
        roots = dict.fromkeys(map(stem, telling_words(f"{name} {description}")[:_MOST_WORDS]))
        self._words = list(filter(None, map(self._in_text, roots)))
        self.enough = min(1.0, max(0.25, 0.12 * len(roots)))
        """For a place to be about it. One word of a long description is not."""

    @cached_property
    def places(self) -> list[Place]:
        """Of all its words."""
        return sorted({(at, at) for word in self._words for at in word.positions})

    def at(self, place: Place, sentence: int) -> float:
        """How much the text is about it there; 0 if not at all. `sentence` is the place's, from 1."""
        starts, bounds = self._index.starts, self._sentences
        first, stop = bisect_left(starts, bounds[sentence - 1]), bisect_left(starts, bounds[sentence])
        heading = bisect_left(starts, bounds[max(0, sentence - 2)])
        heading = heading if first - heading <= _HEADING else first

        def nearness(position: int) -> float:
            distance = max(place[0] - position, position - place[1], 0)
            if first <= position < stop:
                return 0.4 + 0.6 / (1 + distance / _NEAR)
            return _IN_HEADING if heading <= position < first else 0.0

        def nearest(word: _Word) -> Iterator[float]:
            after = bisect_left(word.positions, place[0])
            for at in range(max(0, after - 3), min(after + 2, len(word.positions))):
                yield word.strengths[at] * nearness(word.positions[at])

        return sum(word.weight * max(nearest(word)) for word in self._words)

    def _in_text(self, root: str) -> _Word | None:
        index = self._index
        found = sorted(
            (position, 1.0 if stem(form) == root else _DERIVED)
            for form in index.forms_of(root)
            for position in index.positions[form]
        )
        if not found:
            return None
        rarity = log(1 + len(self._sentences) / len(found)) / log(1 + len(self._sentences))
        return _Word(
            _COMMON + (1 - _COMMON) * rarity,
            [position for position, _ in found],
            [share for _, share in found],
        )
