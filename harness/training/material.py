"""What to train on and what to check with: a dataset's splits, or the tables that a run selected."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import yaml

from harness.corrections.ledger import corrected
from harness.datasets.base import lot
from harness.experiment import Experiment
from harness.runs.folder import CONFIG, Run, corrections_path
from harness.runs.schema import schema_of
from harness.training.settings import Training
from metrics.errors import require
from metrics.table import Table
from strategies.task import Example, Task, fingerprint

_VALID, _TEST = "valid", "test"
_MOST_HELD_BACK = 0.2


@dataclass(frozen=True)
class Material:
    """An example's `gold` is its label."""

    source: str
    task: Task
    public: bool
    train: list[Example]
    valid: list[Example]
    counts: dict[str, int]
    """Of the examples left out, by cause, and of those with `unsure` labels."""
    truth: dict[int | str, tuple[Table, ...]] | None = None
    """Where the labels are a run's tables: the gold that the run had."""


def from_dataset(experiment: Experiment, settings: Training) -> Material:
    """No text of a split that may be scored is trained on, since benchmarks repeat some."""
    dataset, split, task = experiment.dataset, settings.split, experiment.task
    splits = [name for name in (split, _VALID, _TEST, dataset.split) if dataset.has_split(name)]
    require(
        split in splits,
        f"the dataset has no {split} split. Name another with train.split={dataset.split}, or learn from "
        "a run with --from RUN_DIR",
    )
    require(dataset.fraction == 1, "dataset.fraction is for scoring: to train on fewer examples, set limit")
    others = {name: list(dataset.read(name)) for name in dict.fromkeys(splits) if name != split}
    scored = {fingerprint(example.text) for examples in others.values() for example in examples}
    counts = {"repeated": 0, "unlabelled": 0}

    def is_usable(example: Example) -> bool:
        if example.gold is None or not example.text:
            counts["unlabelled"] += 1
        elif fingerprint(example.text) in scored:
            counts["repeated"] += 1
        else:
            return True
        return False

    train = list(islice(filter(is_usable, dataset.read(split)), experiment.limit))
    valid = _by_lot(e for e in others.get(_VALID, ()) if e.gold is not None)[: settings.validation]
    if _VALID not in others:
        train, valid = _hold_back(train, settings.validation)
    if task.schema:
        train, valid = ([example.conformed(task.schema) for example in part] for part in (train, valid))
    return Material(f"{experiment.settings['dataset']} {split}", task, dataset.public, train, valid, counts)


def from_run(folder: Path, settings: Training, limit: int | None) -> Material:
    """With the folder's corrections, which keep it from counting as public."""
    run = Run(folder)
    require(run.summary.complete, f"{folder} is incomplete: finish it first")
    config = yaml.safe_load((folder / CONFIG).read_text("utf-8"))
    task = Task(config["dataset"].get("kind", "matrix"), schema=schema_of(run))
    labelled, truth, counts = [], {}, {"failed": 0, "unsure": 0}
    for example, prediction in islice(corrected(run), limit):
        if prediction.status in ("failed", "pending") or not example.text:
            counts["failed"] += 1
            continue
        counts["unsure"] += prediction.status == "unsure"
        labelled.append(replace(example, gold=tuple(found.table for found in prediction.tables)))
        if example.gold is not None:
            truth[example.id] = example.gold
    train, valid = _hold_back(labelled, settings.validation)
    public = run.summary.public and not corrections_path(folder).exists()
    return Material(f"run {folder.resolve().name}", task, public, train, valid, counts, truth)


def with_fair_validation(material: Material, seen: Collection[str], fits: Callable[[str], bool]) -> Material:
    """Without the texts that the base model has `seen`, and those that would score 0 for their length."""
    new = [example for example in material.valid if fingerprint(example.text) not in seen]
    valid = [example for example in new if fits(example.text)]
    counts = {"valid_seen": len(material.valid) - len(new), "valid_long": len(new) - len(valid)}
    return replace(material, valid=valid, counts=material.counts | counts)


def _hold_back(examples: Sequence[Example], most: int) -> tuple[list[Example], list[Example]]:
    """Copies of a text stay on one side."""
    count = min(most, int(_MOST_HELD_BACK * len(examples)))
    held = {fingerprint(example.text) for example in _by_lot(examples)[:count]}
    train = [example for example in examples if fingerprint(example.text) not in held]
    return train, [example for example in examples if fingerprint(example.text) in held]


def _by_lot(examples: Iterable[Example]) -> list[Example]:
    return sorted(examples, key=lambda example: lot(0, example.id))
