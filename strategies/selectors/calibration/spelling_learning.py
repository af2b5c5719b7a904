"""Learn a table's spelling. Headers are matched to gold's by their values, and values by their headers."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from math import inf

from msgspec.structs import replace

from metrics.table import Table
from strategies.evidence.grounding import words
from strategies.selectors.base import Pool
from strategies.selectors.calibration.conventions import (
    Convention,
    rewritten,
    substance,
    what_is_counted,
    wording,
)
from strategies.selectors.calibration.rule_learning import Learner, Observation
from strategies.selectors.calibration.spelling import Spelling
from strategies.tables.names import Name, name_of, spelt_alike
from strategies.tables.schema import TableSchema

Pairs = Sequence[tuple[Pool, Table]]
"""One table's pools, each with its gold."""
_NAME_CUTS = ("drop_brackets", "last_word")
_VALUE_CUTS = ("drop_brackets", "first_item", "outer_words")
_MOST_COMPARED = 16
_AMERICAN_ENDINGS = {"tre": "ter", "our": "or", "isation": "ization"}
_BRITISH_ENDING = re.compile(r"(?:(?<=\w\w)tre|(?<=\w{3})our|isation)(?=s?\b)")


def learn_spelling(pairs: Pairs) -> Spelling:
    if pairs[0][1].kind == "record":
        headers = Spelling(_attributes(pairs, Convention()))
    else:
        names = _row_names(pairs)
        rows = Learner(_name_evidence, _NAME_CUTS).learn(names)
        headers = Spelling(rows, _attributes(pairs, rows), fuller_names=_fuller_names(names, rows))
    by_header = _values(pairs, headers)
    general = Learner(lambda *_: inf).learn([seen for own in by_header.values() for seen in own])
    return replace(headers, values=general, values_under=_by_column(by_header, general, is_wary=False))


def learn_spelling_under(table: TableSchema, pairs: Pairs) -> Spelling:
    """Headers and typed values have their one form already, and no column speaks for another."""
    texts = {field.name for field in table.fields if field.type == "text"}
    names = _row_names(pairs) if table.key and table.key.name in texts else []
    rows = Learner(_name_evidence, _NAME_CUTS, is_wary=True).learn(names)
    by_header = {header: own for header, own in _values(pairs, Spelling(rows)).items() if header in texts}
    return Spelling(rows, values_under=_by_column(by_header, Convention(), is_wary=True), merges_copies=False)


def _row_names(pairs: Pairs) -> list[Observation]:
    """A row stands for the gold row of the same name, or else of a longer or shorter form of it."""
    observations: list[Observation] = []
    for pool, gold in pairs:
        names = {name: _bare(name) for name in gold.rows}
        for row in dict.fromkeys(row for table in pool.tables for row in table.rows):
            own = _bare(row)
            same = [name for name in names if names[name].words == own.words]
            if len(related := same or [name for name in names if names[name].nests_with(own)]) == 1:
                observations.append((row, related))
    return observations


def _fuller_names(observations: Sequence[Observation], rows: Convention) -> dict[str, str]:
    """For the names that gold has, more than once and always, in one longer form."""
    instead = defaultdict[str, list[str]](list)
    for written, golds in observations:
        instead[rows.apply(written)] += golds
    return {
        name: golds[0]
        for name, golds in instead.items()
        if len(golds) > 1
        and len(set(golds)) == 1
        and _bare(name).words < _bare(golds[0]).words
        and substance(name) == substance(golds[0])
    }


def _bare(name: str) -> Name:
    return name_of(rewritten(name, ("drop_dots", "")))


def _name_evidence(text: str, gold: str) -> float:
    """A name may lose words but not gain any: the next "Smith" need not be the same "John Smith"."""
    if substance(text) != substance(gold):
        return inf
    return 1 if spelt_alike(text, gold) else 2 if _bare(gold).words < _bare(text).words else inf


def _attributes(pairs: Pairs, rows: Convention) -> Convention:
    observations = [seen for pool, gold in pairs for seen in _by_values(pool, gold, rows)]
    uses = Counter(name for _, gold in pairs for name in gold.attributes)
    known = {wording(name): name for name, _ in reversed(uses.most_common())}

    def evidence(text: str, gold: str) -> float:
        """Once is enough between names that share a word, unless the labels use both."""
        own, other = name_of(text), name_of(gold)
        if own.numbers != other.numbers:
            return inf
        return 2 if wording(text) in known or own.words.isdisjoint(other.words) else 1

    shorter = {wording(what_is_counted(name)): name for name in known.values()}
    return replace(Learner(evidence).learn(observations), headers=shorter | known)


def _by_values(pool: Pool, gold: Table, rows: Convention) -> list[Observation]:
    """A column, or a record's attribute, stands for those of gold that have its values."""
    axis = int(gold.kind == "matrix")
    holders: defaultdict[tuple[str, frozenset[str]], set[str]] = defaultdict(set)
    for cell in gold.cells:
        holders[cell[0] if axis else "", frozenset(words(cell[2]))].add(cell[axis])
    found: defaultdict[str, set[str]] = defaultdict(set)
    for cell in pool.votes:
        place = rows.apply(cell[0]) if axis else "", frozenset(words(cell[2]))
        found[cell[axis]] |= holders.get(place, set())
    observations: list[Observation] = []
    for header, golds in found.items():
        if axis and golds:
            # Small numbers recur by chance: a column is none of those that a sample has beside it.
            beside = {name for table in pool.tables if header in table.columns for name in table.columns}
            taken = set(map(wording, beside))
            golds = {name for name in golds if wording(name) not in taken}
        same = [name for name in gold.attributes if name_of(name).words == name_of(header).words]
        if header and (same or golds):
            observations.append((header, same or golds))
    return observations


def _values(pairs: Pairs, headers: Spelling) -> dict[str, list[Observation]]:
    """By column, or in a record by attribute."""
    by_header: defaultdict[str, list[Observation]] = defaultdict(list)
    for pool, gold in pairs:
        truth: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for row, column, value in gold.cells:
            truth[row, column].append(value)
        nearest = {place: _nearest(values) for place, values in truth.items()}
        samples = headers.respell(pool.rows, pool.grounding)
        for row, column, value in dict.fromkeys(cell for rows in samples for cell in rows.table.cells):
            if (row, column) in nearest:
                by_header[column or row].append((value, nearest[row, column](value)))
    return by_header


def _nearest(values: list[str]) -> Callable[[str], list[str]]:
    """Rows without a key put a whole column in one place. Of so many, a value's rarest word picks some."""
    if len(values) <= _MOST_COMPARED:
        return lambda _: values
    exact, holders = set(values), defaultdict[str, list[str]](list)
    for value in values:
        for word in set(words(value)):
            holders[word].append(value)

    def nearest(written: str) -> list[str]:
        if written in exact:
            return [written]
        return min(filter(None, map(holders.get, words(written))), key=len, default=[])[:_MOST_COMPARED]

    return nearest


def _by_column(
    by_header: Mapping[str, list[Observation]], general: Convention, is_wary: bool
) -> dict[str, Convention]:
    found = {}
    for header, observations in by_header.items():
        in_gold = {value.lower() for _, gold in observations for value in gold}
        learner = Learner(partial(_value_evidence, in_gold), _VALUE_CUTS, is_wary)
        if len(observations) > 1 and (own := learner.learn(observations, general)) != general:
            found[header] = own
    return found


def _value_evidence(in_gold: Collection[str], text: str, gold: str) -> float:
    """A value may only become another spelling of itself, however often gold has something else there."""
    is_alike = spelt_alike(_american(text), _american(gold)) and substance(text) == substance(gold)
    return 1 if is_alike and text not in in_gold else inf


def _american(text: str) -> str:
    """In lower case, with "meter" for "metre" and "color" for "colour"."""
    return _BRITISH_ENDING.sub(lambda ending: _AMERICAN_ENDINGS[ending[0]], text.lower())
