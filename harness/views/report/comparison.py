"""Set runs against a baseline, on the examples that they share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harness.runs.folder import PREDICTIONS, Run
from harness.runs.records import Outcome
from harness.views.report.labels import labels, show
from metrics.errors import require
from metrics.similarity import Array
from metrics.statistics import ALPHA, Estimate, ScoreSheet, bootstrap, headline, holm, lower_is_better

AGREEMENT = "agreement"


class Result(NamedTuple):
    mean: float
    low: float
    high: float
    change: float | None = None
    change_low: float | None = None
    change_high: float | None = None
    p: float | None = None
    p_holm: float | None = None

    @property
    def significant(self) -> bool:
        return self.p is not None and self.p < ALPHA


@dataclass(eq=False)
class Entrant:
    """One run in a comparison."""

    run: Run
    label: str
    results: dict[str, Result]
    errors: Counter[str]
    positions: list[int]
    """Where each shared example stands in the run's files."""
    per_example: Array
    """The headline score of each shared example."""


@dataclass(eq=False)
class Comparison:
    rows: list[Entrant]
    baseline: Entrant
    keys: list[str]
    headline: str
    notes: list[str]

    @property
    def title(self) -> str:
        summary = self.baseline.run.summary
        return f"{summary.settings['dataset']}, {len(self.baseline.positions):,} examples"

    @property
    def main_keys(self) -> list[str]:
        return [key for key in self.keys if key.endswith(("/f1", "/accuracy"))] or self.keys

    def best(self, key: str) -> float | None:
        """Among the runs that are complete and did not use gold."""
        fair = [row for row in self.rows if row.run.summary.complete and not row.run.summary.uses_gold]
        means = [row.results[key].mean for row in fair if key in row.results]
        return (min if lower_is_better(key) else max)(means, default=None)

    def is_best(self, row: Entrant, key: str) -> bool:
        summary, best = row.run.summary, self.best(key)
        fair = summary.complete and not summary.uses_gold and len(self.rows) > 1
        return fair and best is not None and key in row.results and abs(row.results[key].mean - best) < 1e-9


class _Scores:
    """A run's per-example figures. Without gold, agreement stands in for the scores."""

    def __init__(self, run: Run) -> None:
        self.run, self.positions = run, dict[str, int]()
        sheet, errors = ScoreSheet(), ScoreSheet()
        for position, outcome in enumerate(run.records(PREDICTIONS, Outcome)):
            if outcome.status != "pending" or outcome.scores or not run.summary.scored:
                self.positions[str(outcome.id)] = position
            agreement = {} if outcome.agreement is None else {AGREEMENT: outcome.agreement}
            sheet.add(outcome.scores if run.summary.scored else agreement)
            errors.add(outcome.errors)
        self.columns, self.errors = sheet.columns(), errors.columns()


def comparisons(runs: Sequence[Run], baseline: str | None = None, seed: int = 0) -> list[Comparison]:
    """One for each set of runs with the same data and scorer and some examples in common."""
    chosen = [run for run in runs if baseline and _is_named(run, baseline)]
    require(chosen or not baseline, f"--baseline {baseline} matches no run")
    groups: list[tuple[tuple[str, str, bool], set[str], list[_Scores]]] = []
    for scores in map(_Scores, runs):
        summary = scores.run.summary
        signature = summary.data_hash, summary.scorer, bool(summary.scored)
        for known, shared, members in groups:
            if known == signature and not shared.isdisjoint(scores.positions):
                shared.intersection_update(scores.positions)
                members.append(scores)
                break
        else:
            groups.append((signature, set(scores.positions), [scores]))
    found = [_compare(members, shared, chosen, seed) for _, shared, members in groups]
    for comparison in found if len(found) > 1 else ():
        comparison.notes.append(
            "Runs with other data, scorer settings or examples are in a table of their own."
        )
    return found


def _is_named(run: Run, name: str) -> bool:
    settings = {f"{key}={show(value)}" for key, value in run.summary.settings.items()}
    return run.folder.resolve() == Path(name).resolve() or settings.issuperset(name.split())


def _baseline(runs: list[Run], chosen: list[Run]) -> int:
    def rank(run: Run) -> tuple[bool, ...]:
        summary, settings = run.summary, run.summary.settings
        single = (settings["selector"] == "first" or settings["n"] == 1) and not summary.marks
        return run not in chosen, not single, not (single and settings["selector"] == "first")

    return runs.index(min(runs, key=rank))


def _compare(members: list[_Scores], shared: set[str], chosen: list[Run], seed: int) -> Comparison:
    runs = [member.run for member in members]
    ids = [name for name in members[0].positions if name in shared]
    positions = [[member.positions[name] for name in ids] for member in members]
    columns = [{key: c[at] for key, c in m.columns.items()} for m, at in zip(members, positions, strict=True)]
    base, summary = _baseline(runs, chosen), runs[0].summary
    if len(runs) == 1 and seed == 0 and summary.scored == len(ids):  # the run has done this bootstrap itself
        results = [{key: Result(mean, *summary.intervals[key]) for key, mean in summary.scores.items()}]
    else:
        results = _tested(bootstrap(columns, seed), base)
    keys = list(dict.fromkeys(key for run in results for key in run))
    main = headline(keys) or AGREEMENT
    names = labels([run.summary.settings for run in runs])
    rows = [
        Entrant(
            run=member.run,
            label=name if names.count(name) == 1 else f"{name} ({_place(member.run, runs)})",
            results=result,
            errors=Counter({kind: int(np.nansum(counts[at])) for kind, counts in member.errors.items()}),
            positions=at,
            per_example=_per_example(column, main, len(ids)),
        )
        for member, name, result, at, column in zip(members, names, results, positions, columns, strict=True)
    ]
    notes = []
    if (most := max(run.summary.examples for run in runs)) > len(ids):
        notes.append(f"Cut to the {len(ids):,} examples that all these runs have; the largest has {most:,}.")
    if len(runs) > 1 and len(ids) < 30:
        notes.append("With fewer than 30 examples, intervals and p-values are rough.")
    return Comparison(rows, rows[base], keys, main, notes)


def _place(run: Run, runs: list[Run]) -> str:
    unique = sum(other.folder.name == run.folder.name for other in runs) == 1
    return run.folder.name if unique else str(run.folder)


def _tested(estimates: list[dict[str, Estimate]], base: int) -> list[dict[str, Result]]:
    results: list[dict[str, Result]] = [{} for _ in estimates]
    for key in dict.fromkeys(key for run in estimates for key in run):
        having = {index: run[key] for index, run in enumerate(estimates) if key in run}
        for index, result in _results(having, base).items():
            results[index][key] = result
    return results


def _results(estimates: dict[int, Estimate], base: int) -> dict[int, Result]:
    changes = {
        i: estimate - estimates[base] for i, estimate in estimates.items() if i != base and base in estimates
    }
    p_values = [change.p_value for change in changes.values()]
    tests = dict(zip(changes, zip(p_values, holm(p_values), strict=True), strict=True))
    return {
        index: Result(
            estimate.mean,
            *estimate.interval,
            *((changes[index].mean, *changes[index].interval, *tests[index]) if index in changes else ()),
        )
        for index, estimate in estimates.items()
    }


def _per_example(columns: dict[str, Array], key: str, size: int) -> Array:
    """For `mean/...`, the mean of the tables that the example has."""
    parts = [columns[key]] if key in columns else [c for name, c in columns.items() if name.endswith(key[4:])]
    stacked = np.array(parts).reshape(len(parts), size)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(stacked, axis=0) / (~np.isnan(stacked)).sum(axis=0))
