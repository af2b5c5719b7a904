"""A training from start to end: examples in, and a model's folder out."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import msgspec
import torch

from harness.console import note
from harness.experiment import Experiment
from harness.models.folders import folder_digest
from harness.models.loading import ready_device
from harness.models.seq2seq.backend import Seq2SeqModel
from harness.models.seq2seq.network import load_config, load_tokenizer, loading, save_network
from harness.models.seq2seq.record import RECORD, Record, read_record, write_record
from harness.models.seq2seq.spelling import Speller, form_of
from harness.runs.folder import SCHEMA
from harness.saving import Staging
from harness.training.checking import check
from harness.training.fitting import Fitting, prepared
from harness.training.lessons import Lesson, Lessons, lessons_of
from harness.training.material import Material, with_fair_validation
from harness.training.settings import Training
from harness.training.workplace import workplace
from metrics.errors import require
from strategies.tables.schema_file import save_schema
from strategies.task import fingerprint

_WINDOW = 1024  # for a model with relative positions, which states none
_LEFT_OUT = {
    "repeated": "as the text is also in the valid or test split",
    "unlabelled": "for want of a text or labels",
    "failed": "which failed in the run",
    "long_texts": "as the text is longer than the model's {window:,} tokens",
    "long_tables": "as the tables are longer than the model's {window:,} tokens",
}
_NOT_VALIDATED = {
    "valid_seen": "which {base} was trained on",
    "valid_long": "as the text is longer than the model's {window:,} tokens",
}


def train(
    experiment: Experiment, backend: Seq2SeqModel, settings: Training, material: Material, folder: Path
) -> Record:
    speller = Speller(load_tokenizer(backend.name), form_of(material.task))
    window = getattr(load_config(backend.name), "max_position_embeddings", _WINDOW)
    earlier = read_record(backend.name)
    seen = frozenset(earlier.trained_on if earlier else ())
    material = with_fair_validation(material, seen, lambda text: len(speller.source(text)) <= window)
    lessons, valid = (
        lessons_of(part, speller, material.task.schema, window) for part in (material.train, material.valid)
    )
    record = _record(backend.name, settings, experiment.seed, material, lessons, window, seen)
    _tell_of_gaps(record)
    require(lessons.tokens, "there is no example to train on")
    if finished := read_record(folder):
        require(
            finished.plan == record.plan,
            f"{folder} holds a model trained otherwise. Name another folder, or delete this one",
        )
        note(f"{folder} holds this model already.")
        return finished

    with loading(backend.name):
        device = torch.zeros(1, device=ready_device(backend.device)).device.type  # if there is such a device
    model = prepared(backend.name, speller, settings, experiment.seed)
    steps = record.counts["steps"]
    shown = {key: experiment.settings[key] for key in ("model.name", "seed", "limit")}
    shown |= {"source": material.source} | {f"train.{key}": value for key, value in asdict(settings).items()}
    with (
        workplace(folder, record.plan) as work,
        experiment.logger.log_training(folder, shown, material.public) as log,
    ):
        note(f"Training {record.base} on {device}: {len(lessons.tokens):,} examples, {steps:,} steps.")
        Fitting(settings, experiment.seed, device, work).run(
            model, speller, lessons.tokens, valid.tokens, log
        )
        with Staging(folder) as staging:
            save_network(model, staging.path)
            del model
            speller.tokenizer.save_pretrained(staging.path)
            if material.task.schema:
                save_schema(material.task.schema, staging.path / SCHEMA)
            write_record(record, staging.path)
            estimates, record.counts["invented"] = check(replace(backend, name=str(staging.path)), material)
            record.scored = {name: found.examples for name, found in estimates.items()}
            record.scores = {name: (found.mean, *found.interval) for name, found in estimates.items()}
            write_record(record, staging.path)
            for notice in staging.move_in(last=RECORD):
                note(notice)
        log(steps, {f"valid/{name}": found.mean for name, found in estimates.items()})
    return record


def _record(
    base: str,
    settings: Training,
    seed: int,
    material: Material,
    lessons: Lessons,
    window: int,
    seen: frozenset[str],
) -> Record:
    schema = material.task.schema
    texts = {fingerprint(example.text) for example in lessons.examples}
    decisive = asdict(settings) | {"seed": seed}
    del decisive["save_minutes"]
    return Record(
        plan=_hashed([folder_digest(base) or base, decisive], lessons.tokens),
        base=Path(base).name if Path(base).is_dir() else base,
        source=material.source,
        form=form_of(material.task),
        fields=schema.field_names if schema else {},
        relations=settings.relations,
        window=window,
        settings=decisive,
        counts=material.counts
        | {
            "examples": len(lessons.tokens),
            "validation": len(material.valid),
            "steps": settings.steps_for(len(lessons.tokens) or 1),
            "long_texts": lessons.long_texts,
            "long_tables": lessons.long_tables,
            "misspelt": lessons.misspelt,
        },
        trained_on=sorted(texts | seen),
    )


def _hashed(settings: Any, lessons: Sequence[Lesson]) -> str:
    digest = hashlib.sha256(msgspec.json.encode(settings))
    for lesson in lessons:
        digest.update(msgspec.json.encode([list(lesson.source), list(lesson.target)]))
    return digest.hexdigest()[:16]


def _tell_of_gaps(record: Record) -> None:
    counts = record.counts
    for key, cause in _LEFT_OUT.items():
        if counts.get(key):
            note(f"Left out: {counts[key]:,} of the examples, {cause.format(window=record.window)}.")
    for key, cause in _NOT_VALIDATED.items():
        if counts[key]:
            why = cause.format(base=record.base, window=record.window)
            note(f"Left out of validation: {counts[key]:,} of the examples, {why}.")
    if counts.get("unsure"):
        note(f"The run was unsure of {counts['unsure']:,} of the examples. Their tables are labels too.")
    if counts["misspelt"]:
        note(
            f"The tables of {counts['misspelt']:,} examples have characters that {record.base} cannot write."
        )
