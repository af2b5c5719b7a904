"""One call to a model: within its limits and the budget, and retried by one policy."""

import asyncio
import random
import time
from collections.abc import Awaitable
from contextlib import suppress
from typing import TypeVar

import tenacity
from aiolimiter import AsyncLimiter
from msgspec.structs import replace

from harness.models.base import Backend, Fatal, Rejected, Transient, most_tokens
from harness.sampling.budget import Hold
from harness.sampling.purchasing import Purchasing
from harness.sampling.usage import dollars
from strategies.model import Prompt, Sample

T = TypeVar("T")
_LONGEST_BACKOFF = 60
_LONGEST_RETRY_AFTER = 600


class GaveUp(Exception):
    """These samples stay to buy. Why is on the `Purchasing`."""


class Caller:
    def __init__(self, backend: Backend, purchasing: Purchasing) -> None:
        self._backend, self._purchasing = backend, purchasing
        self._slots = asyncio.Semaphore(backend.concurrency)
        # Calls that start together also end together, and each then waits for the whole wave's processing.
        self._stagger, self._next_start = 0.9 / max(128, backend.concurrency), 0.0
        self._answered = 0
        self._rejected: set[int] = set()
        # Spread over the minute, since providers meter in much shorter windows.
        rpm, tpm = backend.requests_per_minute, backend.tokens_per_minute
        self._requests = AsyncLimiter(1, 60 / rpm) if rpm else None
        self._tokens = AsyncLimiter(tpm, 60) if tpm else None

    async def __call__(self, prompt: Prompt, seed: int, count: int) -> list[Sample]:
        """Up to `count` samples with their cost. Raises GaveUp or TooLong."""
        purchasing, name = self._purchasing, self._backend.name
        answered_before = self._answered
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(Transient),
            stop=tenacity.stop_after_attempt(self._backend.retries + 1),
            wait=self._pause,
            sleep=lambda seconds: self._unless_stopped(asyncio.sleep(seconds)),
            before_sleep=self._count_retry,
            reraise=True,
        )
        try:
            return await retrying(self._attempt, prompt, seed, count)
        except (Fatal, Rejected, Transient) as error:
            purchasing.trouble = f"{name}: {error}"
            # When no other call gets through either, the rest of the run would only fail slowly.
            hopeless = self._answered == answered_before
            if isinstance(error, Rejected):  # refusals come faster than answers, so one proves nothing
                self._rejected.add(hash(prompt.messages[-1]["content"]))
                hopeless = not self._answered and len(self._rejected) > max(8, self._backend.concurrency)
            if isinstance(error, Fatal) or hopeless:
                purchasing.stop(purchasing.trouble)
            raise GaveUp from None

    def _pause(self, state: tenacity.RetryCallState) -> float:
        error = state.outcome and state.outcome.exception()
        asked = error.retry_after if isinstance(error, Transient) else None
        if asked is None:
            return float(
                min(_LONGEST_BACKOFF, 2 ** min(state.attempt_number - 1, 6)) * random.uniform(0.25, 1)
            )
        if asked > _LONGEST_RETRY_AFTER:
            raise Fatal(f"the provider asks for a pause of {asked / 60:.0f} minutes")
        return float(max(asked, 0) + random.uniform(0, 0.25))

    def _count_retry(self, state: tenacity.RetryCallState) -> None:
        self._purchasing.meter.retries += 1
        self._purchasing.trouble = f"{self._backend.name}: {state.outcome and state.outcome.exception()}"

    async def _unless_stopped(self, waiting: Awaitable[T]) -> T:
        task, stop = asyncio.ensure_future(waiting), asyncio.ensure_future(self._purchasing.stopped.wait())
        try:
            await asyncio.wait([task, stop], return_when=asyncio.FIRST_COMPLETED)
            if not task.done():
                raise GaveUp
            return task.result()
        finally:
            task.cancel()
            stop.cancel()

    async def _attempt(self, prompt: Prompt, seed: int, count: int) -> list[Sample]:
        backend, purchasing = self._backend, self._purchasing
        async with self._slots:
            await self._wait_for_rate_limits(prompt, count)
            self._next_start = max(self._next_start + self._stagger, time.monotonic())
            await asyncio.sleep(self._next_start - time.monotonic())
            hold = await self._hold(prompt, count)
            spent = 0.0
            try:
                if purchasing.stop_reason:
                    raise GaveUp
                purchasing.meter.calls += 1
                reply = await backend.complete(prompt, seed, hold.samples if hold else count)
                known = reply.prompt_tokens is not None and (reply.tokens is not None or not reply.samples)
                cost = backend.price(reply.prompt_tokens or 0, reply.tokens or 0) if known else None
                spent = cost if cost is not None else hold.amount if hold else 0.0
            except (Transient, asyncio.CancelledError) as error:
                if hold and (not isinstance(error, Transient) or error.maybe_billed):
                    spent = hold.amount
                    purchasing.meter.unconfirmed_cost += spent
                raise
            finally:
                if hold:
                    with suppress(OSError):  # the hold then stays, which is the safe side
                        purchasing.budget.settle(hold, spent)
        samples = reply.samples[:count]
        if not samples:
            purchasing.meter.unconfirmed_cost += spent
            raise Transient("the answer held no choices")
        self._answered += 1
        purchasing.meter.new.add(len(samples), reply.prompt_tokens, reply.tokens, cost)
        return _with_costs(samples, reply.prompt_tokens, cost, backend)

    async def _wait_for_rate_limits(self, prompt: Prompt, count: int) -> None:
        if self._tokens:
            tokens = self._backend.count_tokens(prompt) + count * self._backend.max_tokens
            while tokens > 0:  # a call larger than a minute's allowance waits for several
                await self._unless_stopped(self._tokens.acquire(min(tokens, self._tokens.max_rate)))
                tokens -= int(self._tokens.max_rate) or 1
        if self._requests:
            await self._unless_stopped(self._requests.acquire())

    async def _hold(self, prompt: Prompt, count: int) -> Hold | None:
        backend, budget = self._backend, self._purchasing.budget
        size = most_tokens(prompt)
        for_prompt, for_one = backend.price(size, 0), backend.price(size, backend.max_tokens)
        if not for_one or for_prompt is None or self._purchasing.stop_reason:
            return None
        hold = await self._unless_stopped(
            budget.hold(for_prompt, for_one - for_prompt, count, backend.timeout + 60)
        )
        if hold is None:
            self._purchasing.stop(
                f"the budget of {dollars(budget.limit)} is reached "
                f"(one more sample may cost {dollars(for_one)}). "
                "dry_run=true shows what is left to buy, and budget=USD allows more"
            )
            raise GaveUp
        return hold


def _with_costs(
    samples: list[Sample], prompt_tokens: int | None, cost: float | None, backend: Backend
) -> list[Sample]:
    """The first sample carries the prompt, as it would if it had been bought alone."""
    costs = [None if cost is None else backend.price(0, sample.tokens or 0) for sample in samples]
    if cost is not None:
        costs[0] = cost - sum(other or 0 for other in costs[1:])
    return [
        replace(sample, cost=share, prompt_tokens=0 if number else prompt_tokens)
        for number, (sample, share) in enumerate(zip(samples, costs, strict=True))
    ]
