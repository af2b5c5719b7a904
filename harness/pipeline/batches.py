"""Take cases through the stages that follow drawing, a batch at a time."""

import gc
import inspect
import time
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import msgpack
from msgspec.structs import replace

from harness.experiment import Experiment
from harness.pipeline.case import Case
from harness.pipeline.job import Job
from harness.pipeline.stage import Stage, apply
from harness.pipeline.workers import in_workers, usable_workers
from harness.runs.records import Prediction
from harness.runs.writer import line_of
from metrics.similarity import Array
from strategies.model import Sample
from strategies.task import Example

_FIRST, _SMALL, _LARGE = 100_000, 200_000, 500_000  # characters
_CASES = 256
_WORTH_FORKING = 0.3  # seconds of work left
_Drawn = tuple[Example, list[Sample], str | None, list[Sample]]


class Finished(NamedTuple):
    """All that the stages leave of a case. It is small, and so quick to send back from a worker."""

    line: bytes
    """Of predictions.jsonl."""
    outline: Prediction
    """Without its values."""
    by_draw: dict[str, Array]


def through_stages(
    stages: Sequence[Stage], cases: Iterator[Case], count: int, job: Job
) -> Iterator[tuple[Case, Finished]]:
    """The cases in order. The first batch shows whether workers would pay."""
    # A batch is many small tuples without cycles, which the garbage collector would walk again and again.
    thresholds = gc.get_threshold()
    gc.set_threshold(1_000_000, 20, 100)
    batches = _batches(cases, job.experiment)
    try:
        first, started = next(batches), time.perf_counter()
        finished = _finish(stages, job, first)
        seconds_left = (time.perf_counter() - started) * (count / len(first) - 1)
        yield from zip(first, finished, strict=True)
        del first
        workers = _workers(stages, job) if seconds_left > _WORTH_FORKING else 1
        if workers > 1:
            yield from _spread(stages, job, batches, workers)
        else:
            for batch in batches:
                yield from zip(batch, _finish(stages, job, batch), strict=True)
    finally:
        gc.set_threshold(*thresholds)


def _spread(
    stages: Sequence[Stage], job: Job, batches: Iterator[list[Case]], workers: int
) -> Iterator[tuple[Case, Finished]]:
    """Cases travel as MessagePack, which is many times quicker than pickling them."""
    under_way: deque[list[Case]] = deque()

    def pack(batch: list[Case]) -> bytes:
        under_way.append(batch)
        return msgpack.encode([(case.example, case.samples, case.error, case.spares) for case in batch])

    def work(packed: bytes) -> list[Finished]:
        job.reuse.keep_no_more()  # it would end with this worker
        return _finish(stages, job, [Case(*drawn) for drawn in msgpack.decode(packed, type=list[_Drawn])])

    for finished in in_workers(work, map(pack, batches), workers):
        yield from zip(under_way.popleft(), finished, strict=True)


def _workers(stages: Sequence[Stage], job: Job) -> int:
    """What a worker finds out ends with it, so the job whose results a sweep reuses has none."""
    calls_the_model = any(inspect.iscoroutinefunction(stage.step) for stage in stages)
    if calls_the_model or (job.leads and not job.experiment.draws) or not job.experiment.may_fork:
        return 1
    return usable_workers(job.experiment.workers)


def _finish(stages: Sequence[Stage], job: Job, batch: list[Case]) -> list[Finished]:
    for stage in stages:
        batch = apply(stage, batch, job)
    if job.leads:
        gc.freeze()  # what later jobs reuse lives to the end
    return [
        Finished(
            line_of(case.prediction),
            replace(case.prediction, tables=[], disputed=[], missed=[]),
            case.by_draw,
        )
        for case in batch
    ]


def _batches(cases: Iterator[Case], experiment: Experiment) -> Iterator[list[Case]]:
    """The other cores wait for the first and the last, while BERT and a scorer's model gain from bulk."""
    most, weight = _SMALL if experiment.may_fork else _LARGE, 1 + (experiment.draws or 0) // 4
    batch: list[Case] = []
    room = _FIRST
    for case in cases:
        batch.append(case)
        room -= weight * (len(case.example.text) + sum(len(sample.response) for sample in case.samples))
        if room <= 0 or weight * len(batch) >= _CASES:
            yield batch
            batch, room = [], most
    if batch:
        yield batch
