"""What all calls of one run share."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path

from harness.sampling.budget import Budget
from harness.sampling.usage import Meter, Plan


@dataclass
class Purchasing:
    store: Path
    seed: int
    budget: Budget
    plan: Plan | None = None
    """Set in a dry run, which makes no call."""
    needs_logprobs: bool = False
    meter: Meter = field(default_factory=Meter)
    trouble: str = ""
    """The cause of the latest failed call."""
    stop_reason: str | None = None
    stopped: asyncio.Event = field(default_factory=asyncio.Event)

    def stop(self, reason: str) -> None:
        """Start no further call. Those in flight are paid for, so they may finish."""
        self.stop_reason = self.stop_reason or reason
        self.stopped.set()

    def status(self) -> str:
        meter = self.meter
        retries = f"; {meter.retries:,} retries ({self.trouble[:100]})" if meter.retries else ""
        return f"new: {meter.new}; reused: {meter.reused}{retries}"
