"""Read a dataset once: check all of it, hash it, and set aside the examples that the run covers."""

import hashlib
import math
from dataclasses import dataclass

import msgspec

from harness.datasets.base import Dataset, lot
from harness.experiment import Experiment
from harness.pipeline.belonging import check_length, check_split, check_texts
from harness.sampling.spool import IN_MEMORY, Spool
from metrics.errors import InputError, require
from metrics.reuse import Reuse
from strategies.generators.replay import Replay
from strategies.task import Example

_OF_LATER_STAGES = ("selector", "utility", "n", "draws", "adaptive", "stopping")


@dataclass(frozen=True)
class Survey:
    positions: list[int]
    """In the spool, of the examples to run."""
    dataset_size: int
    data_hash: str
    """Of the whole split, so that runs on parts of it can be compared."""


def survey(experiment: Experiment, reuse: Reuse) -> tuple[Survey, Spool[Example]]:
    """Jobs of a sweep that differ only in what they do with the samples read the dataset once."""
    traits = experiment.traits
    for model in experiment.model.members if experiment.generator.uses_model else ():
        model.check(experiment.generator, experiment.task)

    def read() -> tuple[Survey, Spool[Example], Dataset]:
        spool = Spool[Example](Example)
        return _survey(experiment, spool), spool, experiment.dataset

    if traits.was_fitted_on or not experiment.may_fork:  # a plug-in may keep state
        return read()[:2]
    settings = {key: value for key, value in experiment.config.items() if key not in _OF_LATER_STAGES}
    key = "survey", repr(settings), traits.needs_logprobs, traits.uses_gold
    # The dataset that was read knows its notes, skipped files and originals.
    covered, spool, experiment.dataset = reuse.fetch(key, read, IN_MEMORY)
    return covered, spool


def _survey(experiment: Experiment, spool: Spool[Example]) -> Survey:
    dataset, generator, schema = experiment.dataset, experiment.generator, experiment.task.schema
    digest, ids, fitted = hashlib.sha256(), [], set()
    fitted_on = experiment.traits.was_fitted_on
    unlabelled, trained_on = set(), set()
    models = experiment.model.members if generator.uses_model else ()
    for position, example in enumerate(dataset.read(dataset.split)):
        if schema and example.gold:
            example = example.conformed(schema)
        digest.update(_as_hashed(dataset.identity(example)))
        ids.append(example.id)
        spool[position] = example
        if example.gold is None:
            unlabelled.add(position)
        elif fitted_on and fitted_on(example.text):
            fitted.add(position)
        if example.gold is not None and any(model.was_trained_on(example.text) for model in models):
            trained_on.add(position)
    positions = list(range(len(ids)))
    if dataset.fraction < 1:
        # Not the run's seed: replicates should differ in their samples, not in their examples.
        by_lot = sorted(positions, key=lambda position: lot(dataset.fraction_seed, ids[position]))
        positions = sorted(by_lot[: math.ceil(round(dataset.fraction * len(ids), 6))])
    _check_generator(experiment, list(map(str, ids)), spool)
    positions = [position for position in positions if generator.available(ids[position]) != 0]
    if experiment.traits.skip_fitted:
        positions = [position for position in positions if position not in fitted]
    if any(model.skip_trained for model in models) and (skipped := trained_on.intersection(positions)):
        positions = [position for position in positions if position not in skipped]
        dataset.notes[f"Left out, since the model was trained on them: {len(skipped):,} examples."] = None
    first, step = experiment.share
    positions = positions[: experiment.limit][first::step]
    require(positions, "there is no example to run")
    _refuse_learnt(fitted.intersection(positions), ids, "the selector was fitted", "selector.skip_fitted")
    _refuse_learnt(trained_on.intersection(positions), ids, "the model was trained", "model.skip_trained")
    if experiment.uses_gold and (lacking := unlabelled.intersection(positions)):
        raise InputError(f"this generator or selector needs gold, and example {ids[min(lacking)]} has none")
    return Survey(positions, len(ids), digest.hexdigest()[:12])


def _refuse_learnt(positions: set[int], ids: list[int | str], learner: str, setting: str) -> None:
    if positions:
        raise InputError(
            f"{learner} on {len(positions):,} of these examples (id {ids[min(positions)]} is one), "
            f"so their scores would be too good. Use other examples, or {setting}=true"
        )


def _check_generator(experiment: Experiment, ids: list[str], spool: Spool[Example]) -> None:
    generator = experiment.generator
    if isinstance(generator, Replay):
        check_length(generator, len(ids), experiment.limit)
    generator.check(ids, experiment.traits.needs_logprobs)
    if isinstance(generator, Replay) and generator.check_texts:
        recorded = {key: position for position, key in enumerate(ids) if generator.available(key)}
        are_counts = experiment.task.tally is not None

        def text_of(key: str) -> str:
            return spool[recorded[key]].text

        check_texts(generator, list(recorded), text_of, are_counts)
        if not are_counts:
            check_split(generator, experiment.dataset, list(recorded), text_of)


def _as_hashed(example: Example) -> bytes:
    """Spelt out, so that a new field does not part new runs from the stored ones on the same data."""
    gold = example.gold and [
        {
            "name": t.name,
            "rows": t.rows,
            "columns": t.columns,
            "cells": t.cells,
            "kind": t.kind,
            "corner": t.corner,
        }
        | ({"listed": t.listed} if t.listed else {})
        for t in example.gold
    ]
    return msgspec.json.encode({"id": example.id, "text": example.text, "gold": gold})
