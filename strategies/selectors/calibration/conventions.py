"""How labels write a kind of string, learnt from pairs of what models wrote and what gold has."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence

from msgspec import Struct

from strategies.tables.names import name_of

Observation = tuple[str, Collection[str]]
"""What a model wrote, and what gold has in its place."""
Rule = tuple[str, str]
"""The name of a rewrite, and its argument."""

_CASES: dict[str, Callable[[str], str]] = {
    "as_written": str,
    "lower": str.lower,
    "upper": str.upper,
    "sentence": str.capitalize,
    "title": str.title,
}
_REWRITES: dict[str, Callable[[str, str], str]] = {
    "drop_prefix": lambda text, prefix: text[len(prefix) :] if text.lower().startswith(prefix) else text,
    "drop_suffix": lambda text, suffix: text[: -len(suffix)] if text.lower().endswith(suffix) else text,
    "add_suffix": lambda text, suffix: text + suffix if text[-1].isdigit() else text,
    "drop_commas": lambda text, _: text.replace(", ", " "),
    "drop_grouping": lambda text, _: re.sub(r"(?<=\d),(?=\d{3}\b)", "", text),
    "drop_brackets": lambda text, _: re.sub(r" \([^()]*\)", "", text),
    "close_dashes": lambda text, _: re.sub(r" ?[-–] ?", "-", text),
    "first_item": lambda text, _: text.split(", ")[0],
    "last_word": lambda text, _: text.split()[-1],
    "day_first": lambda text, _: re.sub(r"\b([^\W\d]{3,}) (\d\d?),? (\d{4})\b", r"\2 \1 \3", text),
    "month_first": lambda text, _: re.sub(r"\b(\d\d?) ([^\W\d]{3,}) (\d{4})\b", r"\2 \1, \3", text),
}
_PLAIN: list[Rule] = [(name, "") for name in _REWRITES if not name.endswith("fix")]
_AFFIXES_TRIED = 8
_MAX_RULES = 4
_USUALLY = 0.4


class Convention(Struct, frozen=True, omit_defaults=True):
    rules: tuple[Rule, ...] = ()
    case: str = "as_written"
    replacements: dict[str, str] = {}
    """By the text in lower case, after the rules."""

    def __post_init__(self) -> None:
        if self.case not in _CASES or any(name not in _REWRITES for name, _ in self.rules):
            raise ValueError("unknown spelling rule")

    def apply(self, text: str) -> str:
        text = _rewritten(text, self.rules)
        return self.replacements.get(text.lower()) or _CASES[self.case](text)


def _rewritten(text: str, rules: Sequence[Rule]) -> str:
    for name, argument in rules:
        text = text and (_REWRITES[name](text, argument).strip() or text)
    return text


def same_numbers(text: str, gold: str) -> bool:
    return name_of(text).numbers == name_of(gold).numbers


def learn(
    observations: Sequence[Observation],
    general: Convention | None = None,
    may_replace: Callable[[str, str], bool] = same_numbers,
) -> Convention:
    """Departs from `general` where the observations show a clear gain."""
    general = general or Convention()
    counted = Counter((text, frozenset(map(str.lower, gold))) for text, gold in observations)

    def right(rules: Sequence[Rule]) -> int:
        return sum(n for (text, gold), n in counted.items() if _rewritten(text, rules).lower() in gold)

    rules, candidates = general.rules, _PLAIN + _affixes(counted)
    for _ in range(_MAX_RULES):
        options = [(*rules, rule) for rule in candidates if rule not in rules]
        options += [tuple(other for other in rules if other != rule) for rule in rules]
        best = max(options, key=right)
        if right(best) < right(rules) + 2 + len(observations) / 200:
            break
        rules = best
    rewritten = [(_rewritten(text, rules), gold) for text, gold in observations]
    hits = {name: sum(case(text) in gold for text, gold in rewritten) for name, case in _CASES.items()}
    case = max(hits, key=lambda name: hits[name] + (1.5 if name == general.case else 0))
    return Convention(rules, case, _replacements(rewritten, _CASES[case], may_replace))


def _affixes(counted: Collection[tuple[str, frozenset[str]]]) -> list[Rule]:
    seen: Counter[Rule] = Counter()
    for written, golds in counted:
        text = written.lower()
        for gold in sorted(golds - {text, ""}):
            if text.endswith(gold) and not (text[: -len(gold)][-1].isalnum() and gold[0].isalnum()):
                seen["drop_prefix", text[: -len(gold)]] += 1
            if text.startswith(gold) and not (text[len(gold)].isalnum() and gold[-1].isalnum()):
                seen["drop_suffix", text[len(gold) :]] += 1
            if gold.startswith(text):
                seen["add_suffix", gold[len(text) :]] += 1
    # Spelling must never change a number.
    return [rule for rule, _ in seen.most_common() if not re.search(r"\d|^-$", rule[1])][:_AFFIXES_TRIED]


def _replacements(
    observations: Sequence[Observation], case: Callable[[str], str], may_replace: Callable[[str, str], bool]
) -> dict[str, str]:
    """A whole text is replaced when gold usually, and more than once, has one other thing in its place."""
    written: defaultdict[str, list[str]] = defaultdict(list)
    instead: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text, gold in observations:
        written[text.lower()].append(case(text))
        instead[text.lower()].update(sorted(gold))
    replacements = {}
    for text, golds in instead.items():
        gold = max(golds, key=lambda gold: (golds[gold], gold.lower() == text), default=text)
        if gold.lower() == text:
            if golds and set(written[text]) != {gold}:
                replacements[text] = gold
        elif golds[gold] >= max(2, _USUALLY * len(written[text])) and may_replace(text, gold):
            replacements[text] = gold
    return replacements
