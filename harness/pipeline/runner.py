"""A run from start to end."""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from harness.console import progress
from harness.experiment import Experiment
from harness.pipeline.assess import ASSESS
from harness.pipeline.batches import through_stages
from harness.pipeline.case import Case
from harness.pipeline.check import CHECK
from harness.pipeline.cite import CITE
from harness.pipeline.delivery import check_destination, deliver
from harness.pipeline.draw import draw_all
from harness.pipeline.job import Job
from harness.pipeline.link import LINK
from harness.pipeline.merge import MERGE
from harness.pipeline.read import READ
from harness.pipeline.refresh import take_up_edits
from harness.pipeline.resample import RESAMPLE
from harness.pipeline.score import SCORE
from harness.pipeline.select import SELECT
from harness.pipeline.spares import with_spares
from harness.pipeline.split import SPLIT
from harness.pipeline.stage import Stage
from harness.pipeline.summary import Totals
from harness.pipeline.survey import Survey, survey
from harness.pipeline.teach import TEACH, with_teaching
from harness.runs.folder import Run
from harness.runs.writer import RunWriter
from harness.sampling.budget import Budget
from harness.sampling.purchasing import Purchasing
from harness.sampling.spool import Spool
from harness.sampling.usage import Plan
from harness.saving import Staging
from harness.sweeps import Sweep
from metrics.reuse import Reuse
from strategies.model import Sample

STAGES = (SPLIT, READ, SELECT, CITE, MERGE, CHECK, ASSESS, LINK, TEACH, SCORE, RESAMPLE)
"""What follows `DRAW`. That goes first for all documents, so that no slow answer holds up a batch."""


def plan_experiment(experiment: Experiment, show: bool = True, plan: Plan | None = None) -> Plan:
    """What a run would buy, added to `plan`, which counts no sample twice. Calls and writes nothing."""
    plan = plan or Plan()
    with _drawn(experiment, None, Reuse(), plan, show) as (job, covered, cases):
        if experiment.judge:  # what it is asked depends on the tables
            for _ in through_stages(STAGES, cases, len(covered.positions), job):
                pass
        return plan


def run_experiment(
    experiment: Experiment,
    folder: Path,
    sweep: Sweep | None = None,
    reuse: Reuse | None = None,
    show: bool = True,
    estimate: Callable[[Plan], None] | None = None,
) -> tuple[Run, list[str]]:
    """The run, and what the user must be told about its folder. `estimate` sees first what it will buy."""
    check_destination(folder, experiment)
    experiment.check_scorers()
    notices = take_up_edits(folder)
    if estimate and experiment.judge:  # drawing alone does not count its calls
        estimate(plan_experiment(experiment, show))
        estimate = None
    source = _drawn(experiment, sweep, reuse or Reuse(), None, show, estimate, folder)
    run, later = run_cases(source, folder, sweep, show)
    return run, list(dict.fromkeys([*notices, *later]))


def run_cases(
    source: AbstractContextManager[tuple[Job, Survey, Iterator[Case]]],
    folder: Path,
    sweep: Sweep | None = None,
    show: bool = True,
    stages: Sequence[Stage] = STAGES,
) -> tuple[Run, list[str]]:
    """All of a run that follows drawing, wherever the samples come from."""
    started, totals = time.perf_counter(), Totals()
    with source as (job, covered, cases), Staging(folder) as staging:
        experiment, size, drawn = job.experiment, len(covered.positions), time.perf_counter()
        with RunWriter(staging.path, experiment.generator.uses_gold) as writer:
            with progress("Selecting and scoring", size, show=show) as advance:
                for case, finished in through_stages(stages, with_spares(cases, job), size, job):
                    writer.add(case.example, case.samples, case.spares, finished.line)
                    totals.add(case, finished)
                    advance()
            seconds = {"generate": drawn - started, "select_and_score": time.perf_counter() - drawn}
            summary = totals.summary(job, covered, seconds, sweep.id if sweep else None)
            writer.finish(summary, experiment.config)
        return deliver(staging, folder, experiment, job.reuse, writer.samples_digest.digest())


@contextmanager
def _drawn(
    experiment: Experiment,
    sweep: Sweep | None,
    reuse: Reuse,
    plan: Plan | None,
    show: bool,
    estimate: Callable[[Plan], None] | None = None,
    folder: Path | None = None,
) -> Iterator[tuple[Job, Survey, Iterator[Case]]]:
    """Surveys the dataset and draws all samples. Both wait on disk, and come back as cases in order."""
    with (
        closing(Spool[tuple[list[Sample], str | None]](tuple[list[Sample], str | None])) as draws,
        tempfile.TemporaryDirectory() as scratch,
    ):
        experiment.dataset.conversion.show = show
        covered, examples = survey(experiment, reuse)
        budget = Budget(experiment.budget, sweep.ledger if sweep else Path(scratch, "budget"))
        purchasing = Purchasing(
            experiment.store_folder, experiment.seed, budget, plan, experiment.traits.needs_logprobs
        )
        shots = experiment.dataset.shots(experiment.generator.shots, experiment.seed)
        job = Job(experiment, shots, purchasing, reuse)
        if estimate:
            ahead = Plan()
            planning = Purchasing(purchasing.store, purchasing.seed, budget, ahead, purchasing.needs_logprobs)
            draw_all(examples, covered.positions, replace(job, purchasing=planning), lambda *_: None, False)
            estimate(ahead)

        def keep(position: int, case: Case) -> None:
            draws[position] = case.samples, case.error or case.example.error

        draw_all(examples, covered.positions, job, keep, show)

        def drawn(position: int) -> Case:
            return Case(examples[position], *draws[position])

        if folder:
            job = with_teaching(job, folder, covered, examples, drawn)
        yield job, covered, map(drawn, covered.positions)
