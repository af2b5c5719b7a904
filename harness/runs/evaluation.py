"""From an example's samples to its scored prediction."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from harness.experiment import Experiment
from harness.runs.records import CellRecord, Missed, Prediction, Status, TableRecord
from harness.runs.review import review
from metrics.alignment import empty_table, pair_with_gold
from metrics.errors import InputError
from metrics.matching import strings
from metrics.verdicts import judge
from strategies.model import PENDING, Sample
from strategies.selection import Candidates, Choice, choose
from strategies.task import Example

MAX_RIVALS = 5


def evaluate(experiment: Experiment, batch: Sequence[tuple[Example, list[Sample]]]) -> list[Prediction]:
    """A batch at a time, so that a similarity can work on all its strings at once."""
    kind, selector = experiment.dataset.kind, experiment.selector
    read = [Candidates.read(samples, experiment.generator, kind) for _, samples in batch]
    if utility := getattr(selector, "utility", None):
        utility.similarity.prepare(
            strings(table for found in read for output in found.outputs for table in output)
        )
    chosen = [
        choose(selector, found.pools(example.text, example.gold if experiment.traits.uses_gold else None))
        for (example, _), found in zip(batch, read, strict=True)
    ]
    scored = [
        (example.gold, choices) for (example, _), choices in zip(batch, chosen, strict=True) if example.gold
    ]
    for similarity in getattr(experiment.scorer, "similarities", ()):
        similarity.prepare(
            strings(t for gold, choices in scored for t in (*gold, *(c.table for c in choices)))
        )
    predictions = []
    for (example, samples), found, choices in zip(batch, read, chosen, strict=True):
        prediction = _predict(example, samples, found, choices)
        if example.gold is not None and (found.samples or prediction.status != "pending"):
            _score(experiment, example, choices, prediction)
        if experiment.export:
            review(prediction, choices, example.text, experiment.generator.table_schema)
        predictions.append(prediction)
    return predictions


def table_record(choice: Choice) -> TableRecord:
    table, others, probability = choice.table, choice.others(MAX_RIVALS), choice.probabilities.get
    cells = [
        CellRecord(*cell, choice.support(cell), others.get(cell[:2], {}), probability(cell))
        for cell in table.cells
    ]
    return TableRecord(
        name=table.name,
        kind=table.kind,
        corner=table.corner,
        rows=table.rows,
        columns=table.columns,
        cells=cells,
    )


def _predict(example: Example, samples: list[Sample], found: Candidates, choices: list[Choice]) -> Prediction:
    tables = [table_record(choice) for choice in choices if not choice.table.is_empty]
    supports = [cell.support for table in tables for cell in table.cells]
    failures = {str(failure): count for failure, count in found.failures.items()}
    pending = sum(sample.finish_reason == PENDING for sample in samples)
    status: Status = (
        "pending" if pending else "failed" if not found.samples else "ok" if supports else "empty"
    )
    return Prediction(
        id=example.id,
        status=status,
        agreement=100 * fmean(supports) if supports and len(found.samples) > 1 else None,
        tables=tables,
        samples=len(samples) - pending - failures.get("too_long", 0),
        failures=failures | ({"pending": pending} if pending else {}),
    )


def _score(experiment: Experiment, example: Example, choices: list[Choice], prediction: Prediction) -> None:
    scorer, gold = experiment.scorer, example.gold or ()
    tables = tuple(choice.table for choice in choices if not choice.table.is_empty)
    try:
        prediction.scores = scorer(tables, gold)
    except InputError as error:
        raise InputError(f"example {example.id}: {error}") from error
    pairs = pair_with_gold(tables, gold, getattr(scorer, "align", "chrf"))
    errors: Counter[str] = Counter()
    for number, (reference, position) in enumerate(zip(gold, pairs, strict=True)):
        verdicts, missing = judge(
            empty_table(reference.kind) if position is None else tables[position], reference
        )
        errors.update(verdicts.values())
        errors.update(verdict for verdict in missing.values() if verdict.startswith("missing"))
        if position is not None:
            prediction.tables[position].gold = number
            for record, verdict in zip(prediction.tables[position].cells, verdicts.values(), strict=True):
                record.verdict = verdict
        for cell, verdict in missing.items():
            sampled = any(cell in choice.pool.votes or cell in choice.votes for choice in choices)
            errors["sampled" if sampled else "never_sampled"] += 1
            prediction.missed.append(Missed(number, *cell, verdict, sampled))
    for record in (cell for table in prediction.tables if table.gold is None for cell in table.cells):
        record.verdict = "invented_cell"
        errors[record.verdict] += 1
    prediction.errors = dict(errors)
