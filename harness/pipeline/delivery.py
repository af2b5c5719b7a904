"""Add the views to a written run, and put it in its folder at no cost to what was there."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

from harness.experiment import Experiment
from harness.pipeline.refresh import (
    ledger_in,
    refresh,
    replacing,
    take_up_edits,
    write_corrected,
    write_views,
)
from harness.runs.folder import (
    BESIDE,
    CONFIG,
    CSV_FOLDER,
    EXAMPLES,
    PREDICTIONS,
    SAMPLES,
    SCHEMA,
    SCORES,
    SPARES,
    WORKBOOK,
    Run,
)
from harness.runs.originals import ORIGINALS, write_originals
from harness.saving import Staging, remove_unchanged, require_writable
from metrics.errors import InputError, require
from metrics.reuse import Reuse
from strategies.tables.schema_file import load_schema, save_schema

if TYPE_CHECKING:
    from harness.corrections.ledger import Ledger

_READ = ("dataset.path", "dataset.gold", "dataset.examples", "generator.path")


def check_destination(folder: Path, experiment: Experiment) -> None:
    """Before anything is bought."""
    require_writable(folder)
    if (folder / CSV_FOLDER).is_dir():
        require_writable(folder / CSV_FOLDER)
    refuse_overwriting([folder], [experiment])


def refuse_overwriting(folders: Iterable[Path], experiments: Iterable[Experiment]) -> None:
    """A run must not move a file that it reads, or that another job of its sweep does."""
    names = WORKBOOK, CSV_FOLDER, PREDICTIONS, EXAMPLES, SAMPLES, SPARES, CONFIG
    written = {(folder / name).resolve() for folder in folders for name in names}
    for experiment, key in product(experiments, _READ):
        if isinstance(value := experiment.settings.get(key), str):
            path = Path(value).expanduser().resolve()
            require(
                written.isdisjoint((path, path.parent)),
                f"this run would write over {key}={value}: use another run folder",
            )


def deliver(
    staging: Staging, folder: Path, experiment: Experiment, reuse: Reuse, samples_digest: bytes
) -> tuple[Run, list[str]]:
    """Returns the run where it now is, and what the user must be told."""
    run, schema = Run(staging.path), experiment.task.schema
    below = BESIDE if _loses_tables(run, folder) else ""
    # Corrections come after all scoring, so they cannot count towards a score.
    ledger = ledger_in(folder, schema)
    _, mark = ledger.changed_since(0) if ledger else ([], 0)
    if ledger:
        write_corrected(run, ledger, staging.path)
    if schema:
        save_schema(schema, staging.path / SCHEMA)
    write_views(run, schema, ledger, staging.path)
    write_originals(experiment.dataset.originals, folder / below, staging.path)
    # Jobs of a sweep with the same samples hold one copy between them.
    if twin := reuse.get(("samples", samples_digest)):
        _link(twin, staging.path / SAMPLES)
    outdated = {WORKBOOK, CSV_FOLDER, SCHEMA, SPARES, ORIGINALS}
    if not below and _holds_the_schema(folder, experiment):
        (staging.path / SCHEMA).unlink()  # the user's own wording and comments stay
        outdated.remove(SCHEMA)
    notices = take_up_edits(folder)
    with replacing(folder):
        notices += staging.move_in(below, SCORES, outdated)
    if below:
        notices.append(
            f"This run lacks tables that {folder} has, so that stays as it was. It is in {folder / below}"
        )
    else:
        remove_unchanged(folder / BESIDE)
    if (ledger := ledger or ledger_in(folder, schema)) and ledger.changed_since(mark)[0]:
        notices += refresh(folder / below)  # someone corrected while the views were written
    if ledger:
        notices += _absent(Run(folder / below), ledger)
    reuse.put(("samples", samples_digest), folder / below / SAMPLES, 200)
    return Run(folder / below), notices


def _absent(run: Run, ledger: "Ledger") -> list[str]:
    """No table shows the corrections of documents that the run lacks."""
    ids = {str(outcome.id) for outcome in run.outcomes()}
    absent = list(dict.fromkeys(conflict.document for conflict in ledger.orphans(ids)))
    if not absent:
        return []
    named = f"{len(absent):,} ({', '.join(absent[:3])}{', ...' if absent[3:] else ''})"
    if run.summary.examples < run.summary.dataset_size:
        return [f"Corrected documents that this run does not cover: {named}. Their corrections are kept."]
    return [
        f"Corrected documents that are gone or renamed: {named}. "
        f"Their corrections are conflicts, which `python -m harness review {run.folder}` settles."
    ]


def _link(source: Path, target: Path) -> None:
    with suppress(OSError):  # not every file system has links
        os.link(source, target.with_suffix(".link"))
        target.with_suffix(".link").replace(target)


def _holds_the_schema(folder: Path, experiment: Experiment) -> bool:
    try:
        return experiment.task.schema is not None and load_schema(folder / SCHEMA) == experiment.task.schema
    except InputError:
        return False


def _loses_tables(new: Run, folder: Path) -> bool:
    """Whether a model that was out of reach, or of no use at all, left blank what an earlier run filled."""
    answered = new.summary.examples > new.summary.statuses.get("failed", 0)
    if new.summary.complete and answered:
        return False
    blank = {str(p.id) for p in new.predictions() if not p.tables and (p.status == "pending" or not answered)}
    try:
        return any(earlier.own.tables and str(earlier.id) in blank for earlier in Run(folder).predictions())
    except (InputError, OSError):
        return False
