"""Apply what the folder's checked documents teach. A run without corrections loads none of it."""

from collections.abc import Callable
from pathlib import Path

from harness.pipeline.case import Case
from harness.pipeline.job import Job
from harness.pipeline.stage import Stage
from harness.pipeline.survey import Survey
from harness.sampling.spool import Spool
from strategies.task import Example


def with_teaching(
    job: Job, folder: Path, covered: Survey, examples: Spool[Example], drawn: Callable[[int], Case]
) -> Job:
    """`drawn` gives the case at one of the positions that the run covers."""
    return job


def teach(case: Case, job: Job) -> Case:
    return case


TEACH = Stage(teach)
