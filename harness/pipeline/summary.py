"""A run's totals over its documents."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from importlib.metadata import version
from statistics import fmean

from harness.pipeline.batches import Finished
from harness.pipeline.case import Case
from harness.pipeline.job import Job
from harness.pipeline.survey import Survey
from harness.runs.records import FORMAT, Draws, Summary
from harness.sampling.usage import dollars
from metrics.similarity import Array
from metrics.statistics import Estimate, ScoreSheet, bootstrap, table_means
from strategies.parts.part import by_part
from strategies.tables.schema_file import schema_as_data

_NAMED = 10  # examples, in the notes
_LACKING = {"failed": "without a usable sample", "pending": "with samples still to buy"}


@dataclass
class Totals:
    sheet: ScoreSheet = field(default_factory=ScoreSheet)
    counts: Counter[str] = field(default_factory=Counter)
    statuses: Counter[str] = field(default_factory=Counter)
    errors: Counter[str] = field(default_factory=Counter)
    models: Counter[str] = field(default_factory=Counter)
    agreements: list[float] = field(default_factory=list)
    past_limits: list[str] = field(default_factory=list)
    unanswered: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Ids, by status."""
    pool_sizes: list[tuple[int, int]] = field(default_factory=list)
    most_samples: int = 0
    alone: defaultdict[str, ScoreSheet] = field(default_factory=lambda: defaultdict(ScoreSheet))
    ceilings: defaultdict[str, ScoreSheet] = field(default_factory=lambda: defaultdict(ScoreSheet))
    by_draw: dict[str, tuple[Array, int]] = field(default_factory=dict)
    """For each score: its sum on each draw, and over how many examples."""
    spares: int = 0
    ungraded: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Examples, by scorer and problem."""
    lacking: Counter[str] = field(default_factory=Counter)
    """By scorer, the examples that it could not grade, or not yet."""
    parts: list[int] = field(default_factory=list)
    """Of each document that was split."""
    taught: list[int] = field(default_factory=list)
    """How many cells teaching changed, in each document where it did."""

    def add(self, case: Case, finished: Finished) -> None:
        prediction = finished.outline
        pools = list(by_part(case.samples).values()) if prediction.parts > 1 else [case.samples]
        self.most_samples = max([self.most_samples, *map(len, pools)])
        if prediction.parts > 1:
            self.parts.append(prediction.parts)
        self.spares += len(case.spares)
        for name, scores in prediction.alone.items():
            self.alone[name].add(scores)
        for name, scores in prediction.ceilings.items():
            self.ceilings[name].add(scores)
        for key, values in finished.by_draw.items():
            total, examples = self.by_draw.get(key, (0, 0))
            self.by_draw[key] = total + values, examples + 1
        if prediction.scores:
            self.sheet.add(prediction.scores)
        if prediction.agreement is not None:
            self.agreements.append(prediction.agreement)
        if prediction.status == "failed" and prediction.reason:
            self.past_limits.append(f"Example {prediction.id} failed: {prediction.reason}")
        elif prediction.status in _LACKING:
            self.unanswered[prediction.status].append(str(prediction.id))
        self.counts["samples"] += prediction.samples
        for failure, count in prediction.failures.items():
            self.counts[failure] += 1 if failure == "too_long" else count  # that is counted in examples
        if prediction.samples and prediction.parts == 1:
            unusable = sum(prediction.failures.get(name, 0) for name in ("unreadable", "cut_off", "refused"))
            self.pool_sizes.append((prediction.samples - unusable, prediction.samples))
        for grading in prediction.gradings:
            self.counts["pending_verdicts"] += grading.pending
            if grading.problem or grading.pending:
                self.lacking[grading.scorer] += 1
            if grading.problem:
                self.counts["ungraded"] += 1
                self.ungraded[grading.scorer, grading.problem] += 1
        if prediction.taught:
            self.taught.append(prediction.taught)
        self.statuses[prediction.status] += 1
        self.errors.update(prediction.errors)
        self.models.update([sample.model for sample in case.samples if sample.model])

    def summary(self, job: Job, covered: Survey, seconds: dict[str, float], sweep: str | None) -> Summary:
        experiment, purchasing = job.experiment, job.purchasing
        columns = self.sheet.columns()
        withheld = experiment.panel.unrepresentative(columns, self.lacking)
        unfit = set[str]().union(*withheld.values())
        estimates = bootstrap([{key: own for key, own in columns.items() if key not in unfit}])[0]
        size, pending, scorer = len(covered.positions), self.counts["pending"], experiment.scorer_signature
        versions = ", ".join(f"{name} {version(name)}" for name in ("table-harness", "numpy"))
        counted: tuple[str, ...] = "samples", "unreadable", "cut_off", "refused", "too_long", "pending"
        counted += tuple(name for name in ("pending_verdicts", "ungraded") if self.counts[name])
        judging = job.judging.purchasing if experiment.judge else None
        waiting = purchasing if pending else judging if self.counts["pending_verdicts"] else None
        taught, schema = bool(job.teaching and job.teaching.is_applied), experiment.task.schema
        return Summary(
            format=FORMAT,
            examples=size,
            scores={key: estimate.mean for key, estimate in estimates.items()},
            intervals={key: estimate.interval for key, estimate in estimates.items()},
            signature=f"data {covered.data_hash} | {scorer} | {versions}",
            data_hash=covered.data_hash,
            scorer=scorer,
            dataset_size=covered.dataset_size,
            scored=len(self.sheet) if estimates else 0,
            complete=waiting is None,
            stop_reason=(waiting.stop_reason or waiting.trouble) if waiting else None,
            uses_gold=experiment.uses_gold,
            uses_labels=experiment.traits.uses_labels or taught,
            uses_utility=experiment.traits.utility is not None,
            public=experiment.dataset.public,
            agreement=sum(self.agreements) / len(self.agreements) if self.agreements else None,
            mean_samples=self.counts["samples"] / size,
            counts={name: self.counts[name] for name in counted},
            statuses=dict(self.statuses),
            errors=dict(self.errors),
            models=dict(self.models),
            usage=purchasing.meter + judging.meter if judging else purchasing.meter,
            sampling_usage=purchasing.meter if judging else None,
            scoring_usage=judging.meter if judging else None,
            seconds=seconds,
            notes=self._notes(job, list(withheld)),
            skipped=experiment.dataset.skipped,
            sweep=sweep,
            settings=experiment.settings,
            n=(experiment.most_samples if experiment.adaptive else self.most_samples),
            keeps_one=experiment.traits.keeps_one,
            draws=self._draws(experiment.draws, size) if experiment.draws and self.spares else None,
            alone={name: self.alone[name].means(unfit) for name in sorted(self.alone)},
            ceilings={name: sheet.means(unfit) for name, sheet in self.ceilings.items()},
            lower_is_better=experiment.panel.lower_is_better,
            layout=experiment.comparison,
            schema=schema_as_data(schema) if schema else None,
            taught=taught,
            teaching=job.teaching.account(self.taught, len(self.parts)) if job.teaching else [],
        )

    def _draws(self, count: int, examples: int) -> Draws:
        estimates = {key: Estimate(0, total / size, size) for key, (total, size) in self.by_draw.items()}
        estimates |= table_means(estimates)
        spread = {key: float(own.resampled.std(ddof=1)) for key, own in estimates.items() if count > 1}
        return Draws(count, (self.counts["samples"] + self.spares) / examples, spread)

    def _notes(self, job: Job, withheld: list[str]) -> list[str]:
        purchasing = job.purchasing
        notes = [*job.experiment.dataset.notes]
        notes += [note for member in job.experiment.model.members for note in member.notes]
        if (remarks := job.experiment.traits.remarks) and self.pool_sizes:
            usable, drawn = map(fmean, zip(*self.pool_sizes, strict=True))
            notes += remarks(usable, drawn, self.models)
        if self.parts:
            notes.append(
                f"Documents too long to read whole: {len(self.parts):,}, in {sum(self.parts):,} parts."
            )
        if job.experiment.draws and not self.by_draw:
            notes.append("draws has no effect without gold.")
        unconfirmed = purchasing.meter.unconfirmed_cost
        if judge := job.experiment.judge:
            meter = job.judging.purchasing.meter
            unconfirmed += meter.unconfirmed_cost
            notes += [note for note in judge.members[0].notes if note not in notes]
            if meter.new.samples or meter.reused.samples:
                notes.append(f"Of what is new, scoring took {meter.new}; of what is reused, {meter.reused}.")
            if not (self.sheet or self.lacking or self.counts["pending"]):
                notes.append(
                    "No example has gold to judge by. scorer=entailment checks tables against the text."
                )
            elif judge is job.experiment.model:
                notes.append(
                    f"The judge is the run's own model, {judge.members[0].name}; judge= names another."
                )
        if pending := self.counts["pending_verdicts"]:
            notes.append(
                f"Examples whose verdicts are still to buy, and so not in those scores: {pending:,}."
            )
        for (scorer, problem), count in self.ungraded.most_common(_NAMED):
            notes.append(f"Examples that {scorer} left out of its scores, since {problem}: {count:,}.")
        for scorer in withheld:
            notes.append(
                f"{scorer} has no mean: it lacks over a tenth of the examples, and the rest are not typical."
            )
        if unconfirmed:
            notes.append(f"Calls without a usable answer may have cost up to {dollars(unconfirmed)} more.")
        if purchasing.stop_reason and not self.counts["pending"]:
            notes.append(f"Stopped after the last sample: {purchasing.stop_reason}")
        for status, ids in self.unanswered.items():
            others = f" and {len(ids) - _NAMED:,} more" if ids[_NAMED:] else ""
            notes.append(f"Examples {_LACKING[status]}: {', '.join(ids[:_NAMED])}{others}.")
        notes += self.past_limits[:_NAMED]
        if more := self.past_limits[_NAMED:]:
            notes.append(f"{len(more):,} more examples failed; predictions.jsonl has each one's reason.")
        return notes
