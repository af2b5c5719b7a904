"""Fit a calibration to labelled examples."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from metrics.errors import require
from metrics.table import Table
from strategies.evidence.grounding import Grounding
from strategies.model import Sample
from strategies.selectors.base import Pool
from strategies.selectors.calibration import open_tables, schema_tables
from strategies.selectors.calibration.calibration import FORMAT, Calibration, TableModel
from strategies.selectors.calibration.contest import Contest
from strategies.selectors.calibration.lessons import lessons
from strategies.selectors.calibration.open_tables import OpenModel
from strategies.selectors.calibration.outcomes import Graded, outcomes
from strategies.selectors.calibration.schema_tables import SchemaModel
from strategies.selectors.calibration.spelling import Spelling
from strategies.selectors.calibration.spelling_learning import Pairs, learn_spelling, learn_spelling_under
from strategies.selectors.candidates import Candidates, gold_for
from strategies.tables.schema import Schema
from strategies.task import fingerprint

MIN_EXAMPLES = 5
_FEWEST_OF_A_TABLE = 2
_FOLDS = 5


class Labelled(NamedTuple):
    text: str
    candidates: Candidates
    gold: Sequence[Table]


def fit(examples: Sequence[Labelled], least: int = MIN_EXAMPLES) -> Calibration:
    """Some table must have gold in `least` examples. The others, which not every document has, need two."""
    by_table = paired_tables(examples)
    require(
        any(len(pools) >= least for pools in by_table.values()),
        f"calibrating needs a table with gold and readable samples in at least {least} examples",
    )
    schema, fewest = examples[0].candidates.task.schema, min(least, _FEWEST_OF_A_TABLE)
    tables = [_fit_table(name, pools, schema) for name, pools in by_table.items() if len(pools) >= fewest]
    return Calibration(
        FORMAT,
        examples[0].candidates.task.kind,
        tables,
        sorted({fingerprint(example.text) for example in examples}),
        fmean(len(example.candidates.samples) for example in examples),
        _models(sample for example in examples for sample in example.candidates.samples),
    )


def paired_tables(examples: Sequence[Labelled]) -> Mapping[str, Pairs]:
    """By the name of the gold table."""
    by_table: defaultdict[str, list[tuple[Pool, Table]]] = defaultdict(list)
    for text, candidates, gold in examples:
        pools = candidates.pools(Grounding(text))
        for pool, truth in zip(pools, gold_for(pools, gold), strict=True):
            # As in scoring, a table that gold leaves empty teaches nothing.
            if truth.cells and pool.votes:
                by_table[truth.name].append((pool, truth))
    return by_table


def _models(samples: Iterable[Sample]) -> list[str]:
    return sorted({sample.model for sample in samples if sample.model})


def _fit_table(name: str, labelled: Pairs, schema: Schema | None) -> TableModel:
    models = _models(sample for pool, _ in labelled for sample in pool.samples)
    models = models if len(models) > 1 else []
    trust: OpenModel | SchemaModel
    if table := schema and schema.table(name):
        spelling = learn_spelling_under(table, labelled)
        cases = graded(labelled, spelling, SchemaModel.contest)
        trust = schema_tables.fit(cases, models)
    else:
        spelling = learn_spelling(labelled)
        cases = (
            _graded_by_the_others(labelled)
            if len(labelled) > 1
            else graded(labelled, spelling, OpenModel.contest)
        )
        trust = open_tables.fit(cases, models)
    names = Counter(pool.ballot.model.table.key for pool, _ in labelled)
    aliases = {Table(name).key} | {alias for alias, count in names.items() if count > 0.1 * len(labelled)}
    columns = [] if table else list(dict.fromkeys(column for _, gold in labelled for column in gold.columns))
    learnt = lessons(spelling, trust, cases)
    return TableModel(name, sorted(aliases), columns, spelling, trust, _unseen(cases), learnt)


def _unseen(cases: Sequence[Graded]) -> float:
    return fmean(max(len(case.gold.cells) - int(case.right.sum()), 0) for case in cases)


def _folds(items: Pairs) -> Iterator[tuple[Pairs, Pairs]]:
    """Each with the rest."""
    for fold in range(min(_FOLDS, len(items))):
        yield items[fold::_FOLDS], [item for at, item in enumerate(items) if at % _FOLDS != fold]


def _graded_by_the_others(labelled: Pairs) -> list[Graded]:
    """One example can teach a header, and would then make guessed headers look safer than they are."""
    cases = []
    for held_out, others in _folds(labelled):
        cases += graded(held_out, learn_spelling(others), OpenModel.contest)
    return cases


def graded(labelled: Pairs, spelling: Spelling, contest_of: Callable[[Pool], Contest]) -> list[Graded]:
    found = []
    for pool, gold in labelled:
        respelt = replace(pool, ballot=spelling.ballot(pool.ballot))
        contest = contest_of(respelt)
        found.append(Graded(respelt, contest, gold, outcomes(contest, gold)))
    return found
