"""Learn a convention from pairs of what models wrote and what the labels have in its place."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from strategies.selectors.calibration.conventions import CASES, Convention, Rule, rewritten

Observation = tuple[str, Collection[str]]
"""What a model wrote, and what gold has in its place."""
_Counted = Counter[tuple[str, frozenset[str]]]
"""How often each observation was made, with its gold in lower case."""

_LAYOUT = (
    "drop_commas",
    "drop_grouping",
    "drop_dots",
    "close_dashes",
    "short_ranges",
    "day_first",
    "month_first",
)
_AFFIXES_TRIED = 8
_MAX_RULES = 4
_USUALLY = 0.4
_CASE_MARGIN = 1.5  # observations
_NOISE = 1 / 200  # the share of the observations that a rule may put right by chance


@dataclass(frozen=True)
class Learner:
    """How bold to be with one kind of string."""

    evidence: Callable[[str, str], float]
    """How often gold must have the second in place of the first, for that to be replaced."""
    cuts: tuple[str, ...] | None = None
    """The rules that may drop words, besides affixes. None allows no such affix either."""
    is_wary: bool = False
    """A rule that drops words must not spoil a single observation."""

    def learn(self, observations: Sequence[Observation], general: Convention | None = None) -> Convention:
        """Departs from `general` where the observations show a clear gain."""
        general = general or Convention()
        counted = Counter((text, frozenset(map(str.lower, gold))) for text, gold in observations)
        rules = self._best_rules(counted, general.rules)
        ruled = [(_after(rules, text), gold) for text, gold in observations]
        hits = {name: sum(case(text) in gold for text, gold in ruled) for name, case in CASES.items()}
        case = max(hits, key=lambda name: hits[name] + (_CASE_MARGIN if name == general.case else 0))
        spoilt = [
            (text, gold)
            for (text, gold), (new, _) in zip(observations, ruled, strict=True)
            if new != text and new.lower() not in map(str.lower, gold)
        ]
        return Convention(
            rules,
            case,
            self._replacements(ruled, CASES[case]),
            self._exceptions(spoilt, counted, rules),
            keeps_substance=bool(rules),
        )

    def _best_rules(self, counted: _Counted, rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
        """Greedily adds or removes the rule that puts most right. Of equals, the narrowest comes first."""
        candidates = [*((name, "") for name in _LAYOUT), *_affixes(counted)]
        if self.cuts is None:
            candidates = list(filter(_keeps_every_word, candidates))
        candidates += [(name, "") for name in self.cuts or ()]
        noise = int(counted.total() * _NOISE)

        def right(tried: tuple[Rule, ...]) -> set[tuple[str, frozenset[str]]]:
            return {(text, gold) for text, gold in counted if _after(tried, text).lower() in gold}

        for _ in range(_MAX_RULES):
            before, gains = right(rules), {}
            for rule in dict.fromkeys((*candidates, *rules)):
                tried = tuple(other for other in rules if other != rule) if rule in rules else (*rules, rule)
                after = right(tried)
                mended, spoilt = (
                    sum(map(counted.__getitem__, keys)) for keys in (after - before, before - after)
                )
                is_mild = _keeps_every_word(rule) and rule not in rules
                cuts_affix = rule[0] in ("drop_prefix", "drop_suffix") and not is_mild
                if cuts_affix and len({gold for _, gold in after - before}) < 2:
                    continue  # one value, however often seen, is no pattern
                if mended - spoilt >= (1 if is_mild else 2) + noise and (
                    is_mild or not (self.is_wary and spoilt)
                ):
                    gains[tried] = mended - spoilt
            if not gains:
                break
            rules = max(gains, key=gains.__getitem__)
        return rules

    def _replacements(
        self, observations: Sequence[Observation], case: Callable[[str], str]
    ) -> dict[str, str]:
        """A whole text is replaced when gold usually has one other thing in its place."""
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
            elif golds[gold] >= max(self.evidence(text, gold), _USUALLY * len(written[text])):
                replacements[text] = gold
        return replacements

    def _exceptions(
        self, spoilt: Sequence[Observation], counted: _Counted, rules: Sequence[Rule]
    ) -> dict[str, str]:
        """Gold's own strings, and what it has for others, where the rules never get those right."""
        mended = {text.lower() for text, gold in counted if _after(rules, text).lower() in gold}
        own = {
            name.lower(): name for _, gold in spoilt for name in sorted(gold) if _after(rules, name) != name
        }
        found = self._replacements(spoilt, str) | own
        return {text: gold for text, gold in found.items() if text not in mended}


def _keeps_every_word(rule: Rule) -> bool:
    """One case that such a rule puts right is evidence enough."""
    name, affix = rule
    return name in _LAYOUT or (bool(affix) and not any(map(str.isalnum, affix)))


def _after(rules: Iterable[Rule], text: str) -> str:
    for rule in rules:
        text = rewritten(text, rule)
    return text


def _affixes(counted: _Counted) -> list[Rule]:
    seen: Counter[Rule] = Counter()
    for written, golds in counted:
        text = written.lower()
        for gold in sorted(golds - {text, ""}) if text else ():
            if text.endswith(gold) and not (text[: -len(gold)][-1].isalnum() and gold[0].isalnum()):
                seen["drop_prefix", text[: -len(gold)]] += 1
            if text.startswith(gold) and not (text[len(gold)].isalnum() and gold[-1].isalnum()):
                seen["drop_suffix", text[len(gold) :]] += 1
            if gold.startswith(text):
                seen["add_suffix", gold[len(text) :]] += 1
    return [rule for rule, _ in seen.most_common(_AFFIXES_TRIED)]
