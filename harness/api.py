"""The Python API, over the same code as the command line. It logs nowhere unless asked."""

import uuid
import warnings
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.config import build_experiment
from harness.documents.given import Given, named, path_meant
from harness.experiment import Experiment
from harness.extraction.setup import extraction, remember_store
from harness.overrides import compose, literal
from harness.pipeline.refresh import take_up_edits
from harness.pipeline.runner import plan_experiment, run_experiment
from harness.runs.folder import Run
from harness.sampling.usage import Plan
from metrics.errors import require
from metrics.scorers import F1Scorer, Scorer
from metrics.table import Kind, Table
from strategies.evidence.grounding import Grounding
from strategies.reading.json_spans import valid_text
from strategies.scorers.panel import Panel, mean_scores
from strategies.selectors.base import Selector, Traits
from strategies.selectors.candidates import Candidates
from strategies.selectors.choosing import Choice, choose
from strategies.tables.responses import read_rows
from strategies.tables.schema_objects import schema_setting

if TYPE_CHECKING:
    from harness.corrections.audit_statement import Statement
    from harness.views.frames.run_frames import Frames

Output = Table | Sequence[Table] | str
"""The tables of one text: one, several, or a raw response."""
Folder = str | PathLike[str] | None


def run(overrides: Sequence[str] = (), *, output: Folder = None, progress: bool = False) -> Run:
    """One run, as `python -m harness OVERRIDES...` would make it.

    If samples are still to buy, `summary.complete` is False and a warning says why.
    """
    return _run(_experiment(overrides), output, progress)


def dry_run(overrides: Sequence[str] = ()) -> Plan:
    """The calls, tokens and cost that `run` would still have to buy."""
    return plan_experiment(_experiment(overrides), show=False)


def extract(
    texts: Given | Iterable[Given] | Mapping[Any, Given],
    *,
    schema: object = None,
    description: str = "",
    overrides: Sequence[str] = (),
    output: Folder = None,
    progress: bool = False,
) -> Run:
    """Tables from texts, or from a file or folder of documents, by consensus.

    `schema` is a path, a dict or a Pydantic class.
    Ids are the keys of a mapping or Series, else the positions of texts and the paths of files.
    """
    require(not isinstance(overrides, str), "overrides must be a list, such as ['n=4']")
    path = path_meant(texts)
    if description:
        overrides = [*overrides, f"dataset.description={literal(valid_text(description))}"]
    folder = Path(output) if output else None
    setting = None if schema is None else schema_setting(schema)
    experiment, documents = extraction([path] if path else [], setting, overrides, folder)
    if path is None:
        documents.given = named(texts)
    finished = _run(experiment, output, progress)
    if folder:
        remember_store(folder, experiment)
    return finished


def select(
    candidates: Sequence[Output],
    selector: str | Selector = "mbr",
    *,
    text: str = "",
    kind: Kind = "matrix",
    missing: Sequence[str] = (),
    overrides: Sequence[str] = (),
) -> list[Choice]:
    """Select among one text's candidates. `kind` and `missing` say how to read raw responses."""
    require(not isinstance(candidates, str), "candidates must be a list")
    chooser = _selector(selector, overrides) if isinstance(selector, str) else selector
    traits = Traits.of(chooser)
    require(not traits.uses_gold, "this selector needs gold: use harness.run")
    kind = _kind(candidates, kind)
    read = Candidates.of([_tables(found, kind, missing) for found in candidates], kind)
    for remark in traits.remarks(len(read.samples), read.drawn, ()) if traits.remarks else ():
        warnings.warn(remark, stacklevel=2)
    choices = choose(chooser, read.pools(Grounding(text)), read.drawn, traits)
    return [choice for choice in choices if not choice.table.is_empty]


def score(
    predictions: Sequence[Output],
    gold: Sequence[Output | None],
    scorer: Scorer | Sequence[Scorer] | None = None,
    *,
    texts: Sequence[str] | None = None,
    kind: Kind = "matrix",
    missing: Sequence[str] = (),
) -> dict[str, float]:
    """The mean scores, with the keys of scores.json. Each list has one entry per text.

    `texts` are for scorers that read them. `kind` and `missing` say how to read raw predictions.
    """
    require(
        isinstance(predictions, list | tuple) and isinstance(gold, list | tuple),
        "give two lists, with an entry per text",
    )
    require(len(predictions) == len(gold), f"there are {len(predictions)} predictions for {len(gold)} golds")
    kind = _kind([*predictions, *(reference for reference in gold if reference is not None)], kind)
    pairs = []
    for number, (predicted, reference) in enumerate(zip(predictions, gold, strict=True)):
        tables = None if reference is None else _tables(reference, kind, ())
        require(tables is not None or reference is None, f"gold {number} holds no table")
        pairs.append((_tables(predicted, kind, missing) or (), tables))
    scorers = scorer if isinstance(scorer, Sequence) else [scorer or F1Scorer()]
    return mean_scores(Panel(scorers), pairs, texts)


def to_frames(run: Run | str | PathLike[str]) -> "Frames":
    """A run, or its folder, as typed DataFrames with the corrections so far. See docs/python.md."""
    from harness.views.frames.run_frames import frames_of

    frames = frames_of(_opened(run))
    if frames.misfits:
        counts = ", ".join(f"{name} ({count:,})" for name, count in frames.misfits.items())
        warnings.warn(
            f'values that do not fit their type are in "as written" columns: {counts}', stacklevel=2
        )
    return frames


def accuracy(run: Run | str | PathLike[str], margin: float | None = None) -> "Statement":
    """What the run's audit shows so far. With a `margin`, such as 0.03, also the checks it takes."""
    from harness.corrections.audit import Audit
    from harness.corrections.ledger import Ledger

    opened = _opened(run)
    return Audit(opened, Ledger.of(opened)).statement(margin)


def _opened(run: Run | str | PathLike[str]) -> Run:
    """With the edits in its workbook taken up, which the next run would do."""
    require(isinstance(run, Run | str | PathLike), "expected a run or its folder")
    opened = Run(run.folder if isinstance(run, Run) else Path(run))  # a later run may have replaced it
    for notice in take_up_edits(opened.folder):
        warnings.warn(notice, stacklevel=3)
    return opened


def _experiment(overrides: Sequence[str]) -> Experiment:
    require(not isinstance(overrides, str), "overrides must be a list, such as ['n=4']")
    config = compose(["logger=none", *overrides])
    return build_experiment(config, config.hydra.runtime.choices)


def _selector(name: str, overrides: Sequence[str]) -> Selector:
    """Composing a config takes far longer than selecting, so a selector that reads no file is kept."""
    settings = (f"selector={name}", *overrides)
    return (_built_selector.__wrapped__ if "path=" in " ".join(settings) else _built_selector)(settings)


@lru_cache(maxsize=16)
def _built_selector(settings: tuple[str, ...]) -> Selector:
    return _experiment(settings).selector


def _run(experiment: Experiment, output: Folder, progress: bool) -> Run:
    require(not experiment.dry_run, "for dry_run=true, call harness.dry_run")
    folder = output or f"outputs/runs/{datetime.now():%Y-%m-%d_%H-%M-%S}_{uuid.uuid4().hex[:6]}"
    finished, notices = run_experiment(experiment, Path(folder), show=progress)
    for notice in notices:
        warnings.warn(notice, stacklevel=3)
    experiment.logger.log_run(finished)
    if not finished.summary.complete:
        warnings.warn(f"the run is incomplete: {finished.summary.stop_reason}", stacklevel=3)
    return finished


def _kind(outputs: Iterable[Output], otherwise: Kind) -> Kind:
    given = (_tables(output, otherwise, ()) for output in outputs if not isinstance(output, str))
    kinds = {table.kind for tables in given for table in tables or () if not table.is_empty}
    require(len(kinds) < 2, "matrices and records cannot be mixed")
    return kinds.pop() if kinds else otherwise


def _tables(output: Output, kind: Kind, missing: Sequence[str]) -> tuple[Table, ...] | None:
    require(not isinstance(missing, str), "missing must be a list, such as ['n/a']")
    if isinstance(output, str):
        read = read_rows(output, kind, missing)
        return None if read is None else tuple(rows.table for rows in read)
    tables = (output,) if isinstance(output, Table) else tuple(output)
    require(
        all(isinstance(table, Table) for table in tables),
        "expected tables or text; harness.from_pandas converts a DataFrame",
    )
    return tables
