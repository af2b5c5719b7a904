"""Which folder each job of a sweep gets."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hydra.core.override_parser.types import Quote, QuotedString
from omegaconf import DictConfig, OmegaConf

from harness.commands.planning import Planned
from harness.pipeline.delivery import refuse_overwriting
from metrics.errors import require

_NUMBER = re.compile(r"\$\{hydra[.:]job\.num\}")


class Places:
    def __init__(self, config: DictConfig) -> None:
        self.top = Path(config.hydra.sweep.dir)
        as_written: Any = OmegaConf.to_container(config.hydra.sweep)
        self._subdir = str(as_written["subdir"])

    def placed(self, overrides: list[str], number: int, below: str) -> list[str]:
        """A job's folder has the number of its combination, whatever the order of the jobs."""
        subdir = f"{below}/{number}" if below else _NUMBER.sub(str(number), self._subdir)
        if subdir == self._subdir:
            return overrides
        return [*overrides, f"hydra.sweep.subdir={QuotedString(subdir, Quote.single).with_quotes()}"]

    def check(self, jobs: Sequence[Planned]) -> None:
        """No job may replace another's results, or a file that any of them reads."""
        taken: dict[Path, Planned] = {}
        for job in jobs:
            require(
                job.top == self.top,
                "hydra.sweep.dir must be the same for all jobs: put what differs in hydra.sweep.subdir",
            )
            if job.folder:
                other = taken.setdefault(job.folder, job)
                require(
                    other is job,
                    f"jobs {other.number} and {job.number} would both be written to {job.folder}: "
                    "put ${hydra.job.num} in hydra.sweep.subdir",
                )
        refuse_overwriting(taken, [job.experiment for job in jobs])
