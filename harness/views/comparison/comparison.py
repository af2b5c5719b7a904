"""Set runs against their baselines, on the examples that they share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf

from harness.runs.folder import Run
from harness.runs.settings import SAMPLE_SET, source
from harness.views.comparison import baselines, testing
from harness.views.comparison.entrants import (
    AGREEMENT,
    Entrant,
    Result,
    Scores,
    distinct,
    graded_alike,
    over_seeds,
)
from harness.views.comparison.labels import give_labels, has_uneven_pools, labels_of_groups
from harness.views.comparison.sources import find_sources
from metrics.errors import require
from metrics.statistics import ALPHA, by_component, direction, headline, with_table_means

APART = "Runs with other data, scorer settings or examples are in a table of their own."
ONE_ORDER = "Each n takes the first n samples of the pool."
_TIE = 1e-9


@dataclass(eq=False)
class Comparison:
    rows: list[Entrant]
    """The distinct runs."""
    references: list[Entrant]
    """Each model of a pool alone, and the ceilings."""
    chosen: list[Entrant]
    """The rows that the user named as the baseline."""
    seed: int
    notes: list[str]
    apart: str = ""
    """The settings that tell it from others on the same dataset."""
    keys: list[str] = field(init=False)
    headline: str = field(init=False)

    def __post_init__(self) -> None:
        self.keys = with_table_means(list(dict.fromkeys(key for row in self.rows for key in row.columns)))
        # No run wins just because the others have no mean from some scorer.
        lacking = [row.run.scores for row in self.rows if row.run.summary.counts.get("ungraded")]
        common = [key for key in self.keys if all(key in scores for scores in lacking)]
        self.headline = headline(common or self.keys) or AGREEMENT

    def tested(self) -> "Comparison":
        """For entrants that have their baselines."""
        entrants, summary = [*self.rows, *self.references], self.rows[0].run.summary
        (first, *others), size = entrants, self.examples
        if not others and self.seed == 0 and summary.scored == size and len(first.seeds) < 2:
            first.estimate = None  # the run has done this bootstrap itself
            first.results = {
                key: Result(mean, *summary.intervals[key], spread=testing.spread(first, key))
                for key, mean in summary.scores.items()
            }
        else:
            testing.test(entrants, self.headline, self.seed)
        self.keys = [key for key in self.keys if any(key in row.results for row in self.rows)]
        for entrant in entrants:
            entrant.per_example = testing.per_example(entrant, self.headline)
        return self

    @property
    def baseline(self) -> Entrant:
        """The first run's."""
        return self.rows[0].baseline

    @property
    def examples(self) -> int:
        return len(self.rows[0].positions)

    @property
    def title(self) -> str:
        settings = self.rows[0].settings
        split = "" if settings["dataset"] == "files" else f" {settings.get('dataset.split', '')}".rstrip()
        size = f"{self.examples:,} example{'' if self.examples == 1 else 's'}"
        return ", ".join(filter(None, [f"{settings['dataset']}{split}", self.apart, size]))

    @property
    def main_keys(self) -> list[str]:
        """Those that tables show: of F1 and LiveSum's scores, the parts are left out."""
        parts = ("/precision", "/recall", "/rmse", "/mae")
        return by_component([key for key in self.keys if not key.endswith(parts)] or self.keys)

    def direction(self, key: str) -> int:
        return direction(key, self.rows[0].run.summary.lower_is_better)

    def is_baseline(self, entrant: Entrant) -> bool:
        return any(row.baseline is entrant and row is not entrant for row in self.rows)

    def is_best(self, entrant: Entrant, key: str) -> bool:
        return entrant in self._best.get(key, ())

    @cached_property
    def _best(self) -> dict[str, list[Entrant]]:
        entrants = [*self.rows, *self.references]
        return {key: self.best_of(entrants, key) for key in self.keys if len(entrants) > 1}

    def best_of(self, entrants: Sequence[Entrant], key: str) -> list[Entrant]:
        """Of the runs that are complete and did not use gold; and of the models alone, if that beats them.

        There is none if nobody said which way is better.
        """
        sign = self.direction(key)
        merits = {e: sign * e.results[key].mean for e in entrants if sign and e.is_fair and key in e.results}
        of_runs = max((merit for e, merit in merits.items() if e.kind == "run"), default=-inf)
        runs = [e for e, merit in merits.items() if e.kind == "run" and merit > of_runs - _TIE]
        top = max(merits.values(), default=-inf)
        return runs + [e for e, merit in merits.items() if merit == top > of_runs + _TIE]

    def ranked(self) -> list[Entrant]:
        """The winner first; then the other runs, the models alone, and what is incomplete or used gold."""

        def place(entrant: Entrant) -> tuple[bool, bool, bool, float]:
            result = entrant.results.get(self.headline)
            merit = self.direction(self.headline) * result.mean if result else -inf
            return "uses gold" in entrant.marks, not entrant.is_fair, entrant.kind != "run", -round(merit, 9)

        return sorted([*self.rows, *self.references], key=place)

    def against(self, baseline: Entrant) -> dict[Entrant, Result]:
        """Everyone's headline score, tested against this one."""
        estimates = {e: e.estimate for e in (*self.rows, *self.references) if e.estimate}
        return testing.results(estimates, dict.fromkeys(estimates, baseline))

    @cached_property
    def verdict(self) -> str:
        """Whether the winner beats the runner-up, and any model that is better alone."""
        pooled, key = self.over_seeds, self.headline
        fair = [entrant for entrant in pooled.ranked() if entrant.is_fair and entrant.estimate]
        runs, models = ([e for e in fair if e.kind == kind] for kind in ("run", "model"))
        if not self.direction(key):
            return (
                f"No run is called best: the scorer does not say in `lower_is_better` which way {key} goes."
            )
        if not runs or not runs[0].run.summary.scored:
            return ""
        said = []
        if len(runs) > 1:
            lead, p = pooled._lead(runs[0], runs[1])
            verb = "beats" if p < ALPHA else "is level with" if lead < _TIE else "does not clearly beat"
            said.append(f"{runs[0].label} {verb} the runner-up, {runs[1].label}: by {lead:.2f}, p = {p:.3f}.")
        if models:
            lead, p = pooled._lead(models[0], runs[0])
            side = "better" if lead > 0 else "worse"
            said.append(f"{models[0].label} is {abs(lead):.2f} {side} than {runs[0].label}, p = {p:.3f}.")
        for model in (e for e in pooled.references if e.kind == "model" and not e.is_fair):
            said.append(f"{model.label} is not tested.")
        return " ".join(said)

    def _lead(self, one: Entrant, other: Entrant) -> tuple[float, float]:
        assert one.estimate and other.estimate
        change = one.estimate - other.estimate
        return self.direction(self.headline) * change.mean + 0.0, change.p_value

    @cached_property
    def over_seeds(self) -> "Comparison":
        """With one row for the runs that differ in their seed alone."""
        rows, references = over_seeds(self.rows), over_seeds(self.references)
        if len(rows) == len(self.rows):
            return self
        chosen = [row for row in rows if any(seed in self.chosen for seed in row.seeds)]
        give_labels(rows, references)
        baselines.assign(
            rows, references, chosen if len(chosen) in (1, len({r.source for r in rows})) else []
        )
        untested = [
            row for row in rows if row.baseline is row and any(s.baseline is not s for s in row.seeds)
        ]
        notes = [
            f"{row.label} has no baseline with the same seeds; each seed's test is in the CSV."
            for row in untested
        ]
        return Comparison(rows, references, chosen, self.seed, self.notes + notes, self.apart).tested()

    @cached_property
    def sources(self) -> "Comparison | None":
        """The sources of samples against the first, under the baseline's method and under the winner's."""
        pooled = self.over_seeds
        everyone = {row.source for row in pooled.rows}
        if not 1 < len(everyone) < len(pooled.rows):
            return None
        by_method: dict[str, dict[str, Entrant]] = {}
        for row in pooled.rows:
            by_method.setdefault(_method(row), {}).setdefault(row.source, row)
        wanted = dict.fromkeys(map(_method, [pooled.baseline, pooled.ranked()[0]]))
        blocks = [list(by_method[method].values()) for method in wanted if len(by_method[method]) > 1]
        rows: list[Entrant] = []
        for block in blocks or [list(dict.fromkeys(row.baseline for row in pooled.rows))]:
            copies = [replace(row) for row in block]
            for copy in copies:
                copy.baseline = baselines.plainest(copies)
            rows += copies
        give_labels(rows, [])
        return Comparison(rows, [], [], self.seed, [], self.apart).tested()


def _method(row: Entrant) -> str:
    own = source(row.settings)
    return repr(sorted((key, value) for key, value in row.settings.items() if key not in own))


def comparisons(
    runs: Sequence[Run],
    baseline: str | None = None,
    seed: int = 0,
    spread: Callable[[Callable[[Run], Scores], Sequence[Run]], Iterable[Scores]] = map,
) -> list[Comparison]:
    """One for each set of runs with the same data and scorer and some examples in common."""
    groups: list[tuple[tuple[str, str, bool], set[str], list[Scores]]] = []
    for scores in spread(Scores, runs):
        summary = scores.run.summary
        signature = summary.data_hash, summary.scorer, bool(summary.scored)
        for known, shared, members in groups:
            if known == signature and not shared.isdisjoint(scores.positions):
                shared.intersection_update(scores.positions)
                members.append(scores)
                break
        else:
            groups.append((signature, set(scores.positions), [scores]))
    found = [_compare(members, shared, baseline, seed) for _, shared, members in groups]
    require(not baseline or any(c.chosen for c in found), f"--baseline {baseline} matches no run")
    for comparison in found if len(found) > 1 else ():
        comparison.notes.append(APART)
        if (summary := comparison.rows[0].run.summary).scoring_usage:  # nothing else names the judge
            comparison.notes.append(f"This one is scored with {summary.scorer}.")
    _tell_apart(found)
    return found


def _tell_apart(found: Sequence[Comparison]) -> None:
    by_title: dict[str, list[Comparison]] = {}
    for comparison in found:
        by_title.setdefault(comparison.title, []).append(comparison)
    for namesakes in by_title.values():
        for comparison, label in zip(namesakes, labels_of_groups([c.rows for c in namesakes]), strict=True):
            comparison.apart = label


def _compare(members: list[Scores], shared: set[str], baseline: str | None, seed: int) -> Comparison:
    ids = [name for name in members[0].positions if name in shared]
    entrants = [entrant for member in members for entrant in member.entrants(ids)]
    find_sources(entrants)
    entrants = distinct(entrants)
    graded_alike(entrants)
    rows = [entrant for entrant in entrants if entrant.kind == "run"]
    references = [entrant for entrant in entrants if entrant.kind != "run"]
    give_labels(rows, references)
    chosen = baselines.named(rows, baseline) if baseline else []
    baselines.assign(rows, references, chosen)
    return Comparison(rows, references, chosen, seed, _notes(rows, len(ids))).tested()


def _notes(rows: list[Entrant], shared: int) -> list[str]:
    notes = list(dict.fromkeys(filter(None, (row.run.summary.layout.note for row in rows))))
    if any(SAMPLE_SET in row.settings for row in rows):
        notes.append(
            f"`{SAMPLE_SET}` tells apart runs with one source in their settings, but other responses."
        )
    if any(has_uneven_pools(row) and not row.settings["adaptive"] for row in rows):
        notes.append("n is the most that an example had; many had fewer samples.")
    if (most := max(run.summary.examples for row in rows for run in (row.run, *row.same))) > shared:
        notes.append(f"Cut to the {shared:,} examples that all these runs have; the largest has {most:,}.")
    if ungraded := [f"{n:,} in {row.label}" for row in rows if (n := row.run.summary.counts.get("ungraded"))]:
        notes.append(
            f"Examples that a scorer could not grade: {'; '.join(ungraded)}. With over a tenth, a run has no "
            "such score. Fewer are left out of that score for every run."
        )
    if len(rows) > 1 and shared < 30:
        notes.append("With fewer than 30 examples, intervals and p-values are rough.")
    if repeats := sum(len(row.same) for row in rows):
        notes.append(f"{repeats} runs differ from one shown only in settings that they ignore.")
    if draws := [row.run.summary.draws.count for row in rows if row.run.summary.draws]:
        notes.append(f"Where the pool is larger than n, scores are means over {min(draws)} random sub-pools.")
    elif len({row.settings["n"] for row in rows} - {1}) > 1 and rows[0].run.summary.scored:
        notes.append(ONE_ORDER)
    return notes
