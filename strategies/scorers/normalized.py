"""Exact match that overlooks how a value is written."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from metrics.numbering import numbered, numbering
from metrics.similarity import Array, Similarity
from strategies.evidence.tokens import normal
from strategies.tables.names import plain_words
from strategies.tables.notation.characters import tidied
from strategies.tables.notation.numerals import readings
from strategies.tables.values import plain_form

_SIGNED = re.compile(r"([^\d.,]*)([\d.,]+)(\D*)")  # a word with one number in it, such as "-$1,200k"
_LABEL = re.compile(r"[^\W\d]{1,2}-?|[§#]")  # before a version or a clause: v1.10 is not v1.1
_TIME = re.compile(r"\d(:\d\d| ?[ap]\.?m\b)", re.IGNORECASE)


class Normalized(Similarity):
    """1 if two strings have one normal form."""

    name = "normalized"

    def compare(self, hypotheses: Sequence[str], references: Sequence[str]) -> Array:
        forms = numbering()
        rows = numbered(map(normal_form, hypotheses), forms, len(hypotheses))
        columns = numbered(map(normal_form, references), forms, len(references))
        return np.asarray(rows[:, None] == columns, dtype=np.float64)


@lru_cache(maxsize=65536)
def normal_form(text: str) -> tuple[str, ...]:
    """Its words, without case or the punctuation between them. A number or date has its parsed form.

    Signs, units and punctuation within a number all stay, so different numbers never meet.
    """
    value = tidied(text)
    value = value.rstrip(".!?") or value
    if not _TIME.search(value):  # the parser of dates would drop it
        value = plain_form(value)
    return tuple(map(_word, plain_words(value.replace("_", " "))))


def _word(word: str) -> str:
    if word.isalpha():
        return normal(word)
    found = _SIGNED.fullmatch(word)
    if not found or _LABEL.fullmatch(found[1]):
        return word
    return f"{found[1]}{readings(found[2]).get('.', found[2])}{found[3]}"
