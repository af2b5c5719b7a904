"""From a document's samples to rows, and a pool for each table."""

from functools import partial

from harness.pipeline.case import Case
from harness.pipeline.job import Job
from harness.pipeline.stage import Stage
from strategies.evidence.grounding import Grounding

_BYTES_A_CHARACTER = 60  # of a text's index


def read(case: Case, job: Job) -> Case:
    text = case.example.text
    case.grounding = index_of(text, job)
    if not case.part:  # `split` gave it one, which knows the whole document
        case.reader = job.reader(text, case.grounding.source)
    case.candidates = case.reader.add(case.samples)
    # Jobs with the same responses share the work of lining them up.
    responses = [sample.response for sample in case.candidates.samples]
    size = 6 * sum(map(len, responses)) + 2000
    ballots = job.readings.fetch(
        (case.part or text, tuple(responses)), partial(case.candidates.ballots, case.grounding), size
    )
    case.pools = case.candidates.pools(case.grounding, ballots)
    return case


def index_of(text: str, job: Job) -> Grounding:
    return job.reuse.fetch(("index", text), partial(Grounding, text), _BYTES_A_CHARACTER * len(text))


READ = Stage(read, by_part=True)
