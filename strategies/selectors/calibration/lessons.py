"""What a calibration has learnt, in words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from strategies.selectors.calibration.conventions import Convention
from strategies.selectors.calibration.effects import model_key
from strategies.selectors.calibration.open_tables import OpenModel
from strategies.selectors.calibration.outcomes import Graded
from strategies.selectors.calibration.schema_tables import SchemaModel
from strategies.selectors.calibration.spelling import Spelling

_RULES = {
    "drop_prefix": '"{}" is dropped from the start',
    "drop_suffix": '"{}" is dropped from the end',
    "add_suffix": '"{}" is added after a number',
    "drop_commas": "commas are dropped",
    "drop_grouping": "thousands are not grouped",
    "drop_dots": "initials have no dots",
    "drop_brackets": "remarks in brackets are dropped",
    "close_dashes": "dashes have no spaces",
    "short_ranges": "a range has a dash, and its currency once",
    "first_item": "only the part before a comma is kept",
    "last_word": "only the last word is kept",
    "outer_words": "only the first and the last word are kept",
    "day_first": "the day comes before the month",
    "month_first": "the month comes before the day",
}
_CASES = {"as_written": "the samples' own"}
_SHOWN = 3  # replacements of one convention
_NOTABLE = 1.5  # log-odds
_MOST = 100
Trust = OpenModel | SchemaModel


class Lesson(NamedTuple):
    column: str | None
    """Or a record's attribute. Empty for the rows and their names, and None for the whole table."""
    sentence: str


def lessons(spelling: Spelling, trust: Trust, labelled: Sequence[Graded]) -> list[Lesson]:
    """Spelling first, then models, then doubts; of each the strongest first."""
    is_record = labelled[0].gold.kind == "record"
    subjects = [
        (None if is_record else "", "Attributes" if is_record else "Row names", spelling.rows, Convention()),
        (None, "Column names", spelling.columns, Convention()),
        (None, "Values", spelling.values, Convention()),
        *((column, column, own, spelling.values) for column, own in spelling.values_under.items()),
    ]
    found = [
        Lesson(column, f"{title}: {'; '.join(changes)}")
        for column, title, own, general in subjects
        if (changes := list(_changes(own, general)))
    ]
    for remarks in (_of_models(trust, labelled), _of_values(trust, labelled)):
        strongest = sorted(remarks, reverse=True)
        found += [Lesson(column, f"{column or 'Rows'}: {words}") for _, column, words in strongest]
    return found[:_MOST]


def _changes(own: Convention, general: Convention) -> Iterator[str]:
    yield from (
        _RULES[name].format(affix.strip()) for name, affix in own.rules if (name, affix) not in general.rules
    )
    if own.case != general.case:
        yield f"in {_CASES.get(own.case, own.case)} case"
    replaced = [
        f'"{new}"' if old == new.lower() else f'"{new}" for "{old}"' for old, new in own.replacements.items()
    ]
    if replaced:
        more = f" and {len(replaced) - _SHOWN} more" if len(replaced) > _SHOWN else ""
        yield f"written {', '.join(replaced[:_SHOWN])}{more}"


def _of_models(trust: Trust, labelled: Sequence[Graded]) -> Iterator[tuple[float, str, str]]:
    right, given = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for pool, contest, _, hits in labelled:
        for model in trust.models:
            for at in (contest.support_from(model, pool) > 0.5).nonzero()[0].tolist():
                given[model, contest.headers[at]] += 1
                right[model, contest.headers[at]] += int(hits[at])
    for column in dict.fromkeys(column for _, column in given):
        ranked = sorted(trust.models, key=lambda model: -_weight(trust, model, column))
        ends = ranked[0], ranked[-1]
        lead = _weight(trust, ends[0], column) - _weight(trust, ends[1], column)
        best, worst = (right[model, column] / max(given[model, column], 1) for model in ends)
        if lead > _NOTABLE and best > worst and min(given[model, column] for model in ends) > 1:
            records = (f"{model} ({right[model, column]} of {given[model, column]} right)" for model in ends)
            yield lead, column, "trust {} over {}".format(*records)


def _weight(trust: Trust, model: str, column: str) -> float:
    """What a value in this column gains by this model's vote."""
    key, regression = model_key(model), trust.regression
    return regression.weights[key] + regression.effects[key].get(column, 0.0)


def _of_values(trust: Trust, labelled: Sequence[Graded]) -> Iterator[tuple[float, str, str]]:
    """The columns, and single values, that most samples give but the labels and the model reject."""
    seen = defaultdict[tuple[str, str | None], list[tuple[bool, float]]](list)
    for pool, contest, _, hits in labelled:
        chances = trust.chances(pool, contest)
        for at in (contest.support > 0.5).nonzero()[0].tolist():
            for value in (None, contest.cells[at][2]):
                seen[contest.headers[at], value].append((hits[at], chances[at]))
    doubted = {key: own for key, own in seen.items() if len(own) > 1 and np.mean(own, axis=0).max() < 0.5}
    for (column, value), own in doubted.items():
        if value is None or not ((column, None) in doubted or value.isdigit()):
            what = "even what most samples give" if value is None else f'"{value}"'
            right = sum(hit for hit, _ in own)
            yield len(own) - 2 * right, column, f"doubt {what} ({right} of {len(own)} right)"
