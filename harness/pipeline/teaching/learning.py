"""Fit on a folder's checked documents, and keep what cross-validation bears out."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from harness.corrections.ledger import Ledger
from harness.pipeline.case import Case
from harness.pipeline.job import Job
from harness.pipeline.survey import Survey
from harness.pipeline.teaching import telling
from harness.pipeline.teaching.labels import Checked, gather
from harness.pipeline.teaching.respelling import ROWS
from harness.pipeline.teaching.selecting import Lessons
from harness.pipeline.teaching.teacher import Teacher
from harness.pipeline.teaching.validation import cross_validate
from harness.runs.settings import lookup
from harness.sampling.spool import Spool
from metrics.errors import InputError
from metrics.reuse import Reuse
from strategies.selectors.calibration.fitting import MIN_EXAMPLES, fit
from strategies.task import Example, fingerprint

_IN_A_FOLD = MIN_EXAMPLES - 1  # the fewest, without the one that is left out


def learn(
    job: Job, folder: Path, covered: Survey, examples: Spool[Example], drawn: Callable[[int], Case]
) -> Teacher:
    experiment = job.experiment
    ledger = Ledger(folder, experiment.task.schema)
    if experiment.draws or experiment.uses_gold:
        return Teacher(ledger, [telling.NOT_SUCH_A_RUN])
    checks = ledger.labels()
    labels = {key: label for key, label in checks.items() if not label.audit}
    # It keeps no results for a sweep, and its reading of the store is not the run's usage.
    aside = replace(job.buying_nothing(), reuse=Reuse())
    material = gather(labels, aside, covered, examples, drawn)
    if len(checks) > len(labels):
        material.passed_over["kept for the audit"] = len(checks) - len(labels)
    checked, said = material.checked, telling.of_material(material)
    if len(checked) < MIN_EXAMPLES:
        return Teacher(ledger, said)
    columns, lacking = _checked_columns(checked, job)
    fitted = partial(_fitted, columns=columns, job=job)
    trials = cross_validate(checked, fitted, aside)
    helped = {name: trial.helped for name, trial in trials.items() if trial.is_proven and trial.helped}
    lessons = fitted(checked) if helped else None
    if lessons:
        lessons = replace(lessons, columns={name: helped[name] for name in lessons.columns if name in helped})
    said += telling.of_trials(trials, lessons, lacking, _beta(job))
    learnt_from = frozenset(fingerprint(own.case.example.text) for own in checked)
    return Teacher(ledger, said, lessons if lessons and lessons.columns else None, checks, learnt_from)


def _checked_columns(checked: Sequence[Checked], job: Job) -> tuple[dict[str, set[str]], dict[str, int]]:
    """By table, the schema's columns that enough checks have; and how many more each of the others needs."""
    schema = job.experiment.task.schema
    checks = Counter((rows.name, column) for own in checked for rows in own.tables for column in rows.columns)
    enough, lacking = dict[str, set[str]](), dict[str, int]()
    for table in schema.tables if schema else ():
        for column in table.columns:
            if (short := MIN_EXAMPLES - checks[table.name, column.name]) > 0:
                lacking[f"{table.name}.{column.name}"] = short
            else:
                enough.setdefault(table.name, {ROWS}).add(column.name)
    return enough, lacking


def _fitted(checked: Sequence[Checked], columns: dict[str, set[str]], job: Job) -> Lessons | None:
    experiment = job.experiment
    try:
        calibration = fit([own.labelled(columns) for own in checked], least=_IN_A_FOLD)
    except InputError:  # no table is in enough of them
        return None
    taught = {model.name: columns.get(model.name, set()) for model in calibration.tables}
    return Lessons(calibration, taught, experiment.task.schema, _beta(job))


def _beta(job: Job) -> float:
    """A run that prefers precision or recall is taught to the same end."""
    beta = lookup(job.experiment.settings, "selector.beta")
    return beta if isinstance(beta, int | float) and beta > 0 else 1.0
