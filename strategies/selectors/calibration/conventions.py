"""How labels write a kind of string."""

import re
from collections.abc import Callable
from functools import lru_cache

from msgspec import Struct

from strategies.tables.names import name_of

Rule = tuple[str, str]
"""The name of a rewrite, and its argument."""

CASES: dict[str, Callable[[str], str]] = {
    "as_written": str,
    "lower": str.lower,
    "upper": str.upper,
    "sentence": str.capitalize,
    "title": str.title,
}
_GROUPING = re.compile(r"(?<=\d),(?=\d{3}\b)")
_COUNTING = re.compile(r"^(?:total |number of )+", re.IGNORECASE)
_REWRITES: dict[str, Callable[[str, str], str]] = {
    "drop_prefix": lambda text, prefix: text[len(prefix) :] if text.lower().startswith(prefix) else text,
    "drop_suffix": lambda text, suffix: text[: -len(suffix)] if text.lower().endswith(suffix) else text,
    "add_suffix": lambda text, suffix: text + suffix if text[-1].isdigit() else text,
    "drop_commas": lambda text, _: text.replace(", ", " "),
    "drop_grouping": lambda text, _: _GROUPING.sub("", text),
    "drop_dots": lambda text, _: re.sub(r"\b([^\W\d_])\.(?=[^\W\d_]\.| |$)", r"\1", text),
    "drop_brackets": lambda text, _: re.sub(r" \([^()]*\)", "", text),
    "close_dashes": lambda text, _: re.sub(r" ?[-–] ?", "-", text),
    "short_ranges": lambda text, _: re.sub(r"([$€£¥])(\d[\d.,]*)(?: ?[-–] ?| to )\1(?=\d)", r"\1\2-", text),
    "first_item": lambda text, _: text.split(", ")[0],
    "last_word": lambda text, _: text.split()[-1],
    "outer_words": lambda text, _: re.sub(r"^(\S+) [^,]+ ([^\s,]+)$", r"\1 \2", text),
    "day_first": lambda text, _: re.sub(r"\b([^\W\d]{3,}) (\d\d?),? (\d{4})\b", r"\2 \1 \3", text),
    "month_first": lambda text, _: re.sub(r"\b(\d\d?) ([^\W\d]{3,}) (\d{4})\b", r"\2 \1, \3", text),
}
_SUBSTANCE = re.compile(
    r"(?:(?<![\w-])[-−])?\d+(?:[.,]\d+)*|[<>≤≥]|(?<=\d) ?(?:k|m|mn|b|bn|am|pm)\b"
    r"|\b(?:no|not|non|never|without|less|more|under|over|minus|hundred|thousand|[mb]illion|trillion"
    r"|january|february|march|april|may|june|july|august|september|october|november|december"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b"
)


class Convention(Struct, frozen=True, omit_defaults=True):
    rules: tuple[Rule, ...] = ()
    case: str = "as_written"
    replacements: dict[str, str] = {}
    """By the text in lower case, after the rules."""
    exceptions: dict[str, str] = {}
    """By the text in lower case, in place of the rules."""
    headers: dict[str, str] = {}
    """The labels' own, by their `wording`."""
    keeps_substance: bool = False
    """A rule passes over a text whose `substance` it would change. Not so in format 1."""

    def __post_init__(self) -> None:
        if self.case not in CASES or any(name not in _REWRITES for name, _ in self.rules):
            raise ValueError("unknown spelling rule")

    @property
    def shortens_names(self) -> bool:
        return self.keeps_substance and ("last_word", "") in self.rules

    def apply(self, text: str) -> str:
        if exception := self.exceptions.get(text.lower()):
            return exception
        for rule in self.rules:
            text = rewritten(text, rule, self.keeps_substance)
        if replacement := self.replacements.get(text.lower()):
            return replacement
        return (self.headers and self._header_for(text)) or CASES[self.case](text)

    def _header_for(self, text: str) -> str | None:
        return self.headers.get(wording(text)) or self.headers.get(wording(what_is_counted(text)))


@lru_cache(maxsize=65536)
def rewritten(text: str, rule: Rule, keeps_substance: bool = True) -> str:
    new = text and (_REWRITES[rule[0]](text, rule[1]).strip() or text)
    return text if keeps_substance and new != text and substance(new) != substance(text) else new


def substance(text: str) -> list[str]:
    """What no spelling may change: numbers with their signs and magnitudes, months, bounds and negations."""
    return sorted(map(str.strip, _SUBSTANCE.findall(_GROUPING.sub("", text.lower()))))


def what_is_counted(header: str) -> str:
    """The same for "Total pages", "Number of pages" and "pages"."""
    return _COUNTING.sub("", header)


def wording(header: str) -> str:
    """The same for "birth_date" and "Date of birth"."""
    name = name_of(header)
    return " ".join((*sorted(name.words), *name.numbers))
