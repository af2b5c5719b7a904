"""A multirun: each distinct job once, then their comparison."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.utils import JobReturn, JobStatus
from hydra.plugins.launcher import Launcher
from omegaconf import DictConfig, OmegaConf

from harness.commands.compare import compare
from harness.commands.composing import Composer
from harness.commands.placing import Places
from harness.commands.planning import Planned, options_of, plan_jobs
from harness.console import console, note, plain
from harness.overrides import explained, literal
from harness.pipeline.runner import plan_experiment
from harness.runs.folder import find_runs
from harness.sampling.usage import Plan
from harness.sweeps import Sweep
from harness.views.comparison.comparison import Comparison
from harness.views.comparison.pivot import check_settings
from harness.views.dry_run import print_plan
from metrics.errors import require

_SPLIT = "dataset.split"


@dataclass
class Launch:
    config: DictConfig
    loader: Composer
    launcher: Launcher
    max_batch_size: int | None
    launched: int = 0

    @cached_property
    def _places(self) -> Places:
        return Places(self.config)

    def sweep(self, arguments: list[str], pick_on: str | None) -> None:
        with explained():
            options = options_of(OverridesParser.create(self.loader).parse_overrides(arguments))
            jobs = plan_jobs(options, self._compose)
            trials = []
            if pick_on:
                on_that_split = options | {_SPLIT: [f"{_SPLIT}={pick_on}"]}
                trials = plan_jobs(on_that_split, partial(self._compose, below=pick_on))
        for job in jobs if pick_on else ():
            require(
                job.experiment.dataset.split != pick_on,
                f"a setting picked on {pick_on} needs another split to report on",
            )
            require(
                job.experiment.dataset.has_split(str(pick_on)),
                f"the dataset has no {pick_on} split to pick on",
            )
        check_settings([job.experiment.settings for job in jobs], jobs[0].experiment.comparison)
        if repeats := sum(len(job.same) for job in jobs):
            note(f"{len(jobs):,} jobs. {repeats:,} more would differ only in settings that they ignore.")
        if all(job.experiment.dry_run for job in jobs):
            return _dry_run(jobs, trials)
        self._places.check(trials or jobs)
        sweep = Sweep.begin(
            self._places.top,
            swept=[key for key, values in options.items() if len(values) > 1],
            same={number: job.number for job in jobs for number in job.same},
            config=OmegaConf.to_yaml(self.config),
        )
        if pick_on:
            return self._pick_and_report(trials, jobs, sweep, pick_on)
        self._run(jobs, sweep)
        return None

    def _compose(self, overrides: list[str], number: int, below: str = "") -> DictConfig:
        placed = self._places.placed(overrides, number, below)  # which fixes the time in the folder's name
        return self.loader.plan(self.config, placed)

    def _pick_and_report(
        self, trials: list[Planned], jobs: list[Planned], sweep: Sweep, pick_on: str
    ) -> None:
        """Only the winner and its baseline see the split that is reported."""
        found = self._run(trials, sweep, pick_on)
        require(
            len(found) == 1, "a setting is picked among runs with the same data and scorer, and these differ"
        )
        pooled = found[0].over_seeds
        winner = pooled.ranked()[0]
        can_win = winner.run.summary.scored and winner in pooled.best_of(pooled.rows, pooled.headline)
        require(
            can_win,
            f"no run on {pick_on} can win: that takes gold, a score with a direction, and no use of gold",
        )
        entrants = [seed for entrant in (winner, winner.baseline) for seed in entrant.seeds or [entrant]]
        numbers = {int(entrant.run.folder.name) for entrant in entrants}
        picked = f"Picked on {pick_on}: {winner.label}, the best of {len(pooled.rows)}."
        console().print(plain(f"\n{picked}"), style="bold")
        chosen = [job for job in jobs if numbers.intersection([job.number, *job.same])]
        for job in chosen:
            job.overrides = [*job.overrides, f"comparison.note={literal(picked)}"]
        self._run(chosen, sweep, chosen[0].experiment.dataset.split)

    def _run(self, jobs: list[Planned], sweep: Sweep, below: str = "") -> list[Comparison]:
        """A job that fails does not stop the others, but its error is the sweep's."""
        returns: list[JobReturn] = []
        for wave in _waves(jobs, self.max_batch_size):
            placed = [self._places.placed(job.overrides, job.number, below) for job in wave]
            returns += self.launcher.launch(placed, self.launched)
            self.launched += len(wave)
        folder, found = sweep.folder / below, []
        # The folder may also hold the jobs of an earlier sweep.
        runs = [run for run in find_runs(folder) if run.summary.sweep == sweep.id] if folder.is_dir() else []
        if runs:
            found = compare(runs, folder, jobs[0].experiment.comparison)
            jobs[0].experiment.logger.log_sweep(found, Sweep(folder, sweep.id))
        for failed in (done for done in returns if done.status == JobStatus.FAILED):
            _ = failed.return_value  # which raises
        return found


def _waves(jobs: list[Planned], size: int | None) -> list[list[Planned]]:
    """A launcher may run a wave's jobs at once, and sub-pools must not be drawn before the pool is there."""
    largest = {job.experiment.source_of_samples: job.n for job in reversed(jobs)}
    first = [
        job for job in jobs if not job.experiment.draws or job.n == largest[job.experiment.source_of_samples]
    ]
    numbers = {job.number for job in first}
    waves = [first, [job for job in jobs if job.number not in numbers]]
    size = size or len(jobs)
    return [wave[start : start + size] for wave in waves for start in range(0, len(wave), size)]


def _dry_run(jobs: Sequence[Planned], trials: Sequence[Planned]) -> None:
    plan = Plan()
    for job in (*trials, *jobs):
        plan_experiment(job.experiment, plan=plan)
    print_plan(plan, jobs[0].experiment.budget, console())
    both = " on both splits; only the winner will be run on the second" if trials else ""
    console().print(f"That is the total of {len(jobs):,} jobs{both}. Samples that they share count once.")
