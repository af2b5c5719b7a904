"""The rows of a comparison, with their scores on each example."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from harness.runs.folder import Run
from harness.runs.settings import ONE_SAMPLE, is_single, source
from metrics.similarity import Array
from metrics.statistics import ALPHA, Estimate, ScoreSheet

AGREEMENT = "agreement"
_COVERING = 0.9  # of the examples, for a model's mean to stand beside the runs'
FAILURES = {
    "unreadable": "unreadable responses",
    "cut_off": "cut-off responses",
    "refused": "refused responses",
    "failed": "failed examples",
}


class Result(NamedTuple):
    mean: float
    low: float
    high: float
    change: float | None = None
    change_low: float | None = None
    change_high: float | None = None
    p: float | None = None
    p_holm: float | None = None
    spread: float | None = None
    """The standard deviation between seeds or, for one run, between its draws."""

    @property
    def significant(self) -> bool:
        return self.p is not None and self.p < ALPHA


@dataclass(eq=False)
class Entrant:
    """A run; or, from its pool, one model alone or a ceiling."""

    run: Run
    settings: dict[str, Any]
    """Those in effect."""
    columns: dict[str, Array]
    """By key, the score of each shared example; NaN where it has none."""
    positions: list[int]
    """Where each shared example stands in the run's files."""
    kind: Literal["run", "model", "ceiling"] = "run"
    name: str = ""
    """Of the model or ceiling."""
    errors: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)
    same: list[Run] = field(default_factory=list)
    """Runs that differ from it only in settings that they ignore."""
    seeds: list["Entrant"] = field(default_factory=list)
    """The entrants that it is the mean of."""
    coverage: float = 1.0
    """Of a model: the share of the examples that it answered."""
    source: str = ""
    """Equal for entrants that share their samples."""
    label: str = field(init=False)
    baseline: "Entrant" = field(init=False, repr=False)
    results: dict[str, Result] = field(init=False)
    estimate: Estimate | None = field(init=False)
    per_example: Array = field(init=False)
    """Like `estimate`, of the headline score."""

    @property
    def marks(self) -> list[str]:
        if self.kind == "ceiling":
            return ["uses gold"]
        if self.kind == "model":
            return ["incomplete"] if self.coverage < _COVERING else []
        return list(dict.fromkeys(mark for seed in self.seeds or [self] for mark in seed.run.summary.marks))

    @property
    def is_fair(self) -> bool:
        return not {"uses gold", "incomplete"}.intersection(self.marks)

    @property
    def method(self) -> str:
        """What its colour goes by."""
        return self.name or " ".join(
            self.settings[key] for key in ("selector", "utility") if key in self.settings
        )

    @property
    def is_single(self) -> bool:
        return self.kind == "run" and is_single(self.settings)

    @property
    def naming_settings(self) -> dict[str, Any]:
        """One sample goes by `first` only where that was asked for."""
        if self.is_single and self.run.summary.settings["selector"] != ONE_SAMPLE:
            return {key: value for key, value in self.settings.items() if key != "selector"}
        return self.settings


class Scores:
    """A run's figures for all its examples. Without gold, agreement stands in for the scores."""

    def __init__(self, run: Run) -> None:
        self.run, self.positions = run, dict[str, int]()
        summary = run.summary
        self._scores, self._errors, self._failures = ScoreSheet(), ScoreSheet(), ScoreSheet()
        self._alone = {name: ScoreSheet() for name in summary.alone}
        self._ceilings = {name: ScoreSheet() for name in summary.ceilings}
        for position, outcome in enumerate(run.outcomes()):
            if outcome.status != "pending" or outcome.scores or not summary.scored:
                self.positions[str(outcome.id)] = position
            agreement = {} if outcome.agreement is None else {AGREEMENT: outcome.agreement}
            self._scores.add(outcome.scores if summary.scored else agreement)
            self._errors.add(outcome.errors)
            self._failures.add(outcome.failures | {"failed": outcome.status == "failed"})
            for name, sheet in self._alone.items():
                sheet.add(outcome.alone.get(name, {}))
            for name, sheet in self._ceilings.items():
                sheet.add(outcome.ceilings.get(name, {}))

    def entrants(self, ids: Sequence[str]) -> list[Entrant]:
        """The run on these examples, then the models and ceilings of its pool."""
        summary = self.run.summary
        at, settings = [self.positions[name] for name in ids], summary.in_effect

        def cut(sheet: ScoreSheet) -> dict[str, Array]:
            return {key: column[at] for key, column in sheet.columns().items()}

        def summed(sheet: ScoreSheet) -> Counter[str]:
            return Counter({kind: int(np.nansum(counts)) for kind, counts in cut(sheet).items()})

        def having(sheet: ScoreSheet, means: dict[str, float]) -> dict[str, Array]:
            """A scorer that graded too few examples has no mean."""
            return {key: column for key, column in cut(sheet).items() if key in means or not summary.scored}

        own = Entrant(self.run, settings, having(self._scores, summary.scores), at)
        own.errors, own.failures = summed(self._errors), summed(self._failures)
        pool = {k: v for k, v in settings.items() if k.split(".")[0] not in ("selector", "utility")}
        found = [own]
        for name, sheet in self._alone.items():
            model = Entrant(self.run, source(settings), having(sheet, summary.alone[name]), at, "model", name)
            model.coverage = _scored(model.columns) / max(1, _scored(own.columns))
            found.append(model)
        return found + [
            Entrant(self.run, pool, having(sheet, summary.ceilings[name]), at, "ceiling", name)
            for name, sheet in self._ceilings.items()
        ]


def graded_alike(entrants: Sequence[Entrant]) -> None:
    """An example that a scorer could not grade in one run counts in none, or that run would gain by it."""
    gaps: dict[str, Any] = {}
    for entrant in entrants:
        if entrant.kind == "run" and entrant.run.summary.counts.get("ungraded"):
            for key, column in entrant.columns.items():
                gaps[key] = gaps.get(key, False) | np.isnan(column)
    for entrant in entrants:
        for key in gaps.keys() & entrant.columns.keys():
            entrant.columns[key] = np.where(gaps[key], np.nan, entrant.columns[key])


def _scored(columns: dict[str, Array]) -> int:
    return int((~np.isnan(list(columns.values()))).any(axis=0).sum())


def distinct(entrants: Sequence[Entrant]) -> list[Entrant]:
    """Each result once. Two runs with just the same settings both stay: someone meant to compare them."""
    kept: list[Entrant] = []
    # A limit is nothing once runs are cut to the examples that they share.
    identities = {entrant: (entrant.name, entrant.settings | {"limit": None}) for entrant in entrants}
    for entrant in entrants:
        alike = (other for other in kept if identities[other] == identities[entrant])
        twin = next((other for other in alike if entrant.kind != "run" or _repeats(entrant, other)), None)
        if twin is None:
            kept.append(entrant)
            continue
        if len(entrant.marks) < len(twin.marks):
            entrant.same, kept[kept.index(twin)] = twin.same, entrant
            entrant, twin = twin, entrant
        twin.same.append(entrant.run)
    return kept


def _repeats(one: Entrant, other: Entrant) -> bool:
    if one.run.summary.settings == other.run.summary.settings or one.columns.keys() != other.columns.keys():
        return False
    return all(np.array_equal(one.columns[key], other.columns[key], equal_nan=True) for key in one.columns)


def over_seeds(entrants: Sequence[Entrant]) -> list[Entrant]:
    """New entrants, one for each set that differs in its seed alone. An example's score is their mean."""
    groups: dict[str, list[Entrant]] = {}
    for entrant in entrants:
        key = without_seed(entrant)
        while any(member.settings == entrant.settings for member in groups.get(key, ())):
            key += "+"
        groups.setdefault(key, []).append(entrant)
    return list(map(_mean_of, groups.values()))


def without_seed(entrant: Entrant) -> str:
    return repr((entrant.name, sorted((k, k == "seed" or v) for k, v in entrant.settings.items())))


def _mean_of(seeds: list[Entrant]) -> Entrant:
    first = seeds[0]
    if len(seeds) == 1:
        return replace(first, seeds=seeds)
    shared = [key for key in first.columns if all(key in seed.columns for seed in seeds)]
    return replace(
        first,
        settings=first.settings | {"seed": sorted(seed.settings["seed"] for seed in seeds)},
        columns={key: np.mean([seed.columns[key] for seed in seeds], axis=0) for key in shared},
        errors=sum((seed.errors for seed in seeds), Counter()),
        failures=sum((seed.failures for seed in seeds), Counter()),
        seeds=seeds,
        source=repr(sorted(seed.source for seed in seeds)),
    )
