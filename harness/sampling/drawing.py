"""Run the generator over the examples."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import replace

from harness.experiment import Experiment
from harness.sampling.loop import run_to_end
from harness.sampling.purchasing import Purchasing
from harness.sampling.spool import Spool
from harness.sampling.stored_model import StoredModels
from strategies.model import PENDING, Sample
from strategies.selection import Candidates
from strategies.task import Brief, Example


def draw_samples(
    experiment: Experiment,
    examples: Iterable[Example],
    shots: tuple[Example, ...],
    purchasing: Purchasing,
    spool: Spool[list[Sample]],
    advance: Callable[[], None],
) -> None:
    generator, task, stopping = experiment.generator, experiment.dataset.task, experiment.stopping
    model = StoredModels(experiment.model.members, purchasing)
    waiting = enumerate(examples)

    async def draw(example: Example) -> list[Sample]:
        brief = Brief(example if generator.uses_gold else replace(example, gold=None), task, shots)
        cap = experiment.samples_for(example)
        samples: list[Sample] = []
        rounds = stopping.sizes(cap) if stopping and purchasing.plan is None else [cap]
        for size in filter(None, rounds):
            samples += await generator(brief, model, range(len(samples), size))
            if stopping is None or size == cap or any(sample.finish_reason == PENDING for sample in samples):
                break
            if stopping.settled(Candidates.read(samples, generator, task.kind).pools()):
                break
        if experiment.recording:
            purchasing.meter.reused.add_samples(samples)
        return samples

    async def work() -> None:
        for position, example in waiting:
            spool[position] = await draw(example)
            advance()
            await asyncio.sleep(0)  # stored samples never wait, so let answers and Ctrl-C in

    async def all_workers() -> None:
        # Twice the calls in flight, so that those waiting to retry leave no slot idle.
        count = (
            1 if experiment.recording else 2 * sum(member.concurrency for member in experiment.model.members)
        )
        workers = [asyncio.create_task(work()) for _ in range(count)]
        try:
            await asyncio.gather(*workers)
        except Exception as error:
            purchasing.stop(str(error))
            for _ in waiting:
                pass
            await asyncio.gather(*workers, return_exceptions=True)  # calls in flight are paid for
            raise

    run_to_end(all_workers())
