"""Apply what the folder's checked documents teach. A run without corrections loads none of it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from harness.pipeline.case import Case
from harness.pipeline.job import Job
from harness.pipeline.stage import Stage
from harness.pipeline.survey import Survey
from harness.runs.folder import corrections_path
from harness.sampling.spool import Spool
from strategies.task import Example


def with_teaching(
    job: Job, folder: Path, covered: Survey, examples: Spool[Example], drawn: Callable[[int], Case]
) -> Job:
    """`drawn` gives the case at one of the positions that the run covers."""
    if not (job.experiment.teach and corrections_path(folder).is_file()):
        return job
    from harness.pipeline.teaching.learning import learn

    return replace(job, teaching=learn(job, folder, covered, examples, drawn))


def teach(case: Case, job: Job) -> Case:
    return job.teaching.applied(case, job) if job.teaching else case


TEACH = Stage(teach)
