"""From a sweep's overrides to the jobs that it needs, in the order in which they share most."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from math import prod
from pathlib import Path

from hydra.core.override_parser.types import Override
from omegaconf import DictConfig, OmegaConf

from harness.config import build_experiment
from harness.experiment import Experiment
from harness.overrides import GROUPS
from harness.runs.settings import ONE_SAMPLE, in_effect
from metrics.errors import InputError, require
from strategies.generators.base import Generator

MAX_JOBS = 5000
Compose = Callable[[list[str], int], DictConfig]
"""From a job's overrides and number."""


@dataclass
class Planned:
    number: int
    """Its place among all combinations, which names its folder."""
    overrides: list[str]
    experiment: Experiment
    n: int | None
    top: Path
    """The sweep's folder, as this job sees it."""
    folder: Path | None
    """Its own, unless only the launcher can tell."""
    same: list[int] = field(default_factory=list)
    """The combinations that would be this same job."""


def options_of(overrides: Sequence[Override]) -> dict[str, list[str]]:
    """For each key, its overrides: one for each value. A later key replaces an earlier one."""
    options = {}
    for override in overrides:
        key = override.get_key_element()
        if override.is_sweep_override():
            require(override.is_discrete_sweep(), f"{override.input_line}: a sweep needs a list of values")
            options[key] = [f"{key}={value}" for value in override.sweep_string_iterator()]
        else:
            options[key] = [f"{key}={override.get_value_element_as_str()}"]
    return options


def plan_jobs(options: dict[str, list[str]], compose: Compose) -> list[Planned]:
    """Checks every combination, and keeps one of those that differ only in what they ignore."""
    count = prod(map(len, options.values()))
    require(count <= MAX_JOBS, f"this sweep has {count:,} combinations; the limit is {MAX_JOBS:,}")
    combinations = _each_with_its_own(options, compose)
    generators: dict[str, Generator] = {}
    built: dict[tuple[str, ...], tuple[Experiment, Path, Path | None]] = {}
    by_identity: dict[str, list[Planned]] = {}
    for number, overrides in enumerate(combinations):
        if tuple(overrides) not in built:
            config = compose(overrides, number)
            experiment = build_experiment(config, config.hydra.runtime.choices)
            # So that a recording is read once.
            experiment.generator = generators.setdefault(
                repr(experiment.config["generator"]), experiment.generator
            )
            top = Path(config.hydra.sweep.dir)
            subdir = OmegaConf.select(config, "hydra.sweep.subdir", throw_on_resolution_failure=False)
            built[tuple(overrides)] = experiment, top, None if subdir is None else top / str(subdir)
        experiment, top, folder = built[tuple(overrides)]
        n, traits = experiment.n, experiment.traits
        with suppress(InputError, OSError):  # that job fails by itself, and does not stop the others
            n = experiment.most_samples
        identity = in_effect(experiment.all_settings, n, traits.utility is not None, traits.keeps_one)
        job = Planned(number, overrides, experiment, n, top, folder)
        by_identity.setdefault(json.dumps(identity, sort_keys=True), []).append(job)
    jobs = sorted(map(_plainest, by_identity.values()), key=lambda job: job.number)
    sources = list(dict.fromkeys(job.experiment.source_of_samples for job in jobs))
    # The largest pool is bought, read and matched first. The others are parts of it.
    return sorted(
        jobs,
        key=lambda job: (
            sources.index(job.experiment.source_of_samples),
            job.experiment.adaptive,
            -(job.n or 0),
        ),
    )


def _plainest(twins: list[Planned]) -> Planned:
    def demands(job: Planned) -> tuple[bool, bool, bool]:
        traits = job.experiment.traits
        return job.experiment.settings["selector"] != ONE_SAMPLE, traits.uses_gold, traits.needs_logprobs

    kept = min(twins, key=demands)
    kept.same = [job.number for job in twins if job is not kept]
    return kept


def _each_with_its_own(options: dict[str, list[str]], compose: Compose) -> list[list[str]]:
    """Where a group is swept, each option takes the settings that it has. One that none has is an error."""
    combinations = [dict(zip(options, values, strict=True)) for values in product(*options.values())]
    swept = {group for group in GROUPS if len(options.get(group, ())) > 1}
    optional = [key for key in options if "." in key and key.split(".")[0] in swept]

    @cache
    def lacking(choices: tuple[str, ...]) -> set[str]:
        config = OmegaConf.to_container(compose(list(choices), 0))
        return {key for key in optional if not _has(config, key)}

    def lacks(combination: dict[str, str]) -> set[str]:
        return lacking(tuple(value for key, value in combination.items() if _is_choice(key)))

    if not optional:
        return [list(combination.values()) for combination in combinations]
    unknown = set.intersection(*map(lacks, combinations))
    return [[value for key, value in own.items() if key not in lacks(own) - unknown] for own in combinations]


def _is_choice(key: str) -> bool:
    return key.lstrip("+~").partition("@")[0] in (*GROUPS, "grid", "experiment")


def _has(node: object, key: str) -> bool:
    first, _, rest = key.partition(".")
    if isinstance(node, str) and node.startswith("${"):
        return True  # it stands for another node
    return isinstance(node, dict) and first in node and (not rest or _has(node[first], rest))
