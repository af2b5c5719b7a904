"""A run from start to end: survey, draw, evaluate, write."""

import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from harness.console import progress
from harness.experiment import Experiment
from harness.pipeline.survey import Survey, survey
from harness.runs.evaluation import evaluate
from harness.runs.folder import REPORT, SCHEMA, Run
from harness.runs.records import FORMAT, Prediction, Summary
from harness.runs.writer import RunWriter, require_inputs_elsewhere, share_samples, staged
from harness.sampling.budget import Budget
from harness.sampling.drawing import draw_samples
from harness.sampling.purchasing import Purchasing
from harness.sampling.spool import Spool
from harness.sampling.usage import Plan, dollars
from harness.sweeps import Sweep
from harness.views.report.comparison import comparisons
from harness.views.report.page import write_page
from metrics.errors import require
from metrics.statistics import ScoreSheet, bootstrap
from strategies.model import Sample
from strategies.selectors.ranking import NO_LOGPROBS
from strategies.tables.schema_file import save_schema
from strategies.task import Example

_BATCH_CHARACTERS = 1_000_000
_BATCH_EXAMPLES = 256
Batch = list[tuple[Example, list[Sample]]]


def plan_experiment(experiment: Experiment, show: bool = True) -> Plan:
    """What a run would buy. Makes no call and writes nothing."""
    plan = Plan()
    with _drawn(experiment, None, plan, show):
        return plan


def run_experiment(
    experiment: Experiment, folder: Path, sweep: Sweep | None = None, show: bool = True
) -> Run:
    started = time.perf_counter()
    require_inputs_elsewhere(folder, experiment.settings)
    # Asked for now, so that a scorer that cannot load fails before anything is bought.
    scorer_signature = experiment.scorer.signature
    with _drawn(experiment, sweep, None, show) as (covered, purchasing, batches), staged(folder) as staging:
        drawn, totals = time.perf_counter(), _Totals()
        with RunWriter(staging, experiment.samples_used_gold) as writer:
            with progress("Selecting and scoring", len(covered.positions), show=show) as advance:
                for batch in batches:
                    for (example, samples), prediction in zip(
                        batch, evaluate(experiment, batch), strict=True
                    ):
                        writer.add(example, samples, prediction)
                        totals.add(samples, prediction)
                        advance()
            seconds = {"generate": drawn - started, "select_and_score": time.perf_counter() - drawn}
            summary = _summarise(experiment, covered, purchasing, totals, scorer_signature, seconds, sweep)
            writer.finish(summary, experiment.config)
        if schema := experiment.generator.table_schema:
            save_schema(schema, staging / SCHEMA)
        written = Run(staging)
        write_page(comparisons([written]), staging / REPORT)
        if experiment.export:
            from harness.views.workbook.export import export_tables

            export_tables(written, schema)
    share_samples(folder, writer.samples_digest.digest())
    return Run(folder)


@contextmanager
def _drawn(
    experiment: Experiment, sweep: Sweep | None, plan: Plan | None, show: bool
) -> Iterator[tuple[Survey, Purchasing, Iterator[Batch]]]:
    needs_logprobs = experiment.traits.needs_logprobs
    if experiment.recording and needs_logprobs:
        require(experiment.recording.has_logprobs, NO_LOGPROBS.format(source="a line of generator.path has"))
    with (
        closing(Spool[Example](Example)) as examples,
        closing(Spool[list[Sample]](list[Sample])) as samples,
        tempfile.TemporaryDirectory() as scratch,
    ):
        covered = survey(experiment, examples)
        shots = experiment.dataset.shots(experiment.generator.shots, experiment.seed)
        budget = Budget(experiment.budget, sweep.ledger if sweep else Path(scratch, "budget"))
        purchasing = Purchasing(experiment.store_folder, experiment.seed, budget, plan, needs_logprobs)
        with progress("Sampling", len(covered.positions), lambda: _status(purchasing), show) as advance:
            draw_samples(
                experiment, map(examples.__getitem__, covered.positions), shots, purchasing, samples, advance
            )
        yield (
            covered,
            purchasing,
            _batches((examples[at], samples[i]) for i, at in enumerate(covered.positions)),
        )


def _status(purchasing: Purchasing) -> str:
    meter = purchasing.meter
    retries = f"; {meter.retries:,} retries ({purchasing.trouble[:100]})" if meter.retries else ""
    return f"new: {meter.new}; reused: {meter.reused}{retries}"


def _batches(drawn: Iterator[tuple[Example, list[Sample]]]) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for example, samples in drawn:
        batch.append((example, samples))
        size += len(example.text) + sum(len(sample.response) for sample in samples)
        if size >= _BATCH_CHARACTERS or len(batch) == _BATCH_EXAMPLES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@dataclass
class _Totals:
    sheet: ScoreSheet = field(default_factory=ScoreSheet)
    counts: Counter[str] = field(default_factory=Counter)
    statuses: Counter[str] = field(default_factory=Counter)
    errors: Counter[str] = field(default_factory=Counter)
    models: Counter[str] = field(default_factory=Counter)
    agreements: list[float] = field(default_factory=list)

    def add(self, samples: list[Sample], prediction: Prediction) -> None:
        if prediction.scores:
            self.sheet.add(prediction.scores)
        if prediction.agreement is not None:
            self.agreements.append(prediction.agreement)
        self.counts.update(prediction.failures, samples=prediction.samples)
        if "too_long" in prediction.failures:
            self.counts["too_long"] -= prediction.failures["too_long"] - 1  # counted in examples
        self.statuses[prediction.status] += 1
        self.errors.update(prediction.errors)
        self.models.update(sample.model for sample in samples if sample.model)


def _summarise(
    experiment: Experiment,
    covered: Survey,
    purchasing: Purchasing,
    totals: _Totals,
    scorer_signature: str,
    seconds: dict[str, float],
    sweep: Sweep | None,
) -> Summary:
    estimates = bootstrap([totals.sheet.columns()])[0]
    size, pending, meter = len(covered.positions), totals.counts["pending"], purchasing.meter
    notes = [note for member in experiment.model.members for note in member.notes]
    if meter.unconfirmed_cost:
        notes.append(
            f"Calls without a usable answer may have cost up to {dollars(meter.unconfirmed_cost)} more."
        )
    if purchasing.stop_reason and not pending:
        notes.append(f"Stopped after the last sample: {purchasing.stop_reason}")
    versions = ", ".join(f"{name} {version(name)}" for name in ("table-harness", "numpy"))
    return Summary(
        format=FORMAT,
        examples=size,
        scores={key: estimate.mean for key, estimate in estimates.items()},
        intervals={key: estimate.interval for key, estimate in estimates.items()},
        signature=f"data {covered.data_hash} | {scorer_signature} | {versions}",
        data_hash=covered.data_hash,
        scorer=scorer_signature,
        dataset_size=covered.dataset_size,
        scored=len(totals.sheet),
        complete=not pending,
        stop_reason=(purchasing.stop_reason or purchasing.trouble) if pending else None,
        uses_gold=experiment.uses_gold,
        uses_labels=experiment.traits.uses_labels,
        uses_utility=hasattr(experiment.selector, "utility"),
        public=experiment.dataset.public,
        agreement=sum(totals.agreements) / len(totals.agreements) if totals.agreements else None,
        mean_samples=totals.counts["samples"] / size,
        counts={
            name: totals.counts[name]
            for name in ("samples", "unreadable", "cut_off", "refused", "too_long", "pending")
        },
        statuses=dict(totals.statuses),
        errors=dict(totals.errors),
        models=dict(totals.models),
        usage=meter,
        seconds=seconds,
        notes=notes,
        skipped=experiment.dataset.skipped,
        sweep=sweep.id if sweep else None,
        settings=experiment.settings,
    )
