"""Fit selector=calibrated to a run whose examples have gold."""

import argparse
from collections.abc import Collection
from pathlib import Path

import yaml

from harness.commands.run_reader import generator_of
from harness.console import note, plain
from harness.runs.folder import CONFIG, SAMPLES, SCORES, Run
from harness.saving import save_file
from metrics.errors import InputError, require
from metrics.scorers import F1Scorer
from metrics.statistics import bootstrap, headline
from strategies.generators.replay import Recording
from strategies.reader import Reader
from strategies.selectors.calibration.fitting import MIN_EXAMPLES, Labelled, fit, paired_tables
from strategies.selectors.calibration.validation import cross_validate
from strategies.task import Task

_USABLE = 3  # of five examples, some may have an empty table or no readable sample
_VALIDATED = 500
_LESSONS = 8  # of each table; the file has more


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("python -m harness calibrate", description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN_DIR")
    parser.add_argument("--output", required=True, type=Path, metavar="FILE")
    parser.add_argument(
        "--allow", action="append", default=[], metavar="TARGET", help="run this plug-in to read the samples"
    )
    options = parser.parse_args(arguments)
    require(not options.output.is_dir(), f"--output {options.output} is a folder")
    run = Run(options.run)
    require(
        not (options.output.exists() and options.output.with_name(SCORES).is_file()),
        f"{options.output} exists in a run's folder",
    )
    examples = labelled_examples(run, options.allow)
    calibration = fit(examples, _USABLE)
    for notice in save_file(options.output, calibration.save):
        note(notice)
    print(f"Fitted on the labels of {len(examples):,} examples, with {calibration.samples:.3g} samples each.")
    if idle := sum(not paired_tables([example]) for example in examples):
        print(f"Nothing was learnt from {idle:,} of them, with empty gold or no sample that has its tables.")
    for table in calibration.tables:
        for lesson in table.lessons[:_LESSONS]:
            print(plain(f"  {table.name}{'. ' if table.name else ''}{lesson.sentence}"))
    _print_validation(examples[:_VALIDATED])
    print(plain(f"Use it on other examples with: selector=calibrated selector.path={options.output}"))


def labelled_examples(run: Run, allowed: Collection[str] = ()) -> list[Labelled]:
    require(run.summary.complete, f"{run.folder} is incomplete: finish it first")
    config = yaml.safe_load((run.folder / CONFIG).read_text("utf-8"))
    generator = generator_of(run, config["generator"], allowed)
    recording = Recording(run.folder / SAMPLES)
    kind, are_own = config["dataset"].get("kind", "matrix"), run.summary.settings["dataset"] == "files"
    task = Task(kind, schema=generator.table_schema, merges_columns=not are_own)
    examples = [
        Labelled(
            example.text,
            Reader(generator, task, text=example.text).add(
                recording.samples(example.id, range(recording.count(example.id)))
            ),
            example.gold,
        )
        for example in run.examples()
        # Gold does not say which of a long document's parts has a value.
        if example.gold and str(example.id) in recording.ids and not recording.parts(example.id)
    ]
    require(
        len(examples) >= MIN_EXAMPLES,
        f"{run.folder} has {len(examples)} examples with gold; "
        f"calibrating needs {MIN_EXAMPLES}, and gains from more",
    )
    return examples


def _print_validation(examples: list[Labelled]) -> None:
    try:
        validation = cross_validate(examples, F1Scorer(["em"]))
    except InputError:
        print("There are too few to cross-validate.")
        return
    print(f"Cell EM F1, cross-validated on {len(examples):,} of them:")
    estimates = bootstrap([sheet.columns() for sheet in validation.sheets.values()])
    for method, found in zip(validation.sheets, estimates, strict=True):
        estimate = found[headline(list(found)) or ""]
        print("  {:<16}{:6.2f}  ({:.1f} to {:.1f})".format(method, estimate.mean, *estimate.interval))
    for table, error in validation.calibration_errors.items():
        print(plain(f"Expected calibration error, {table or 'table'}: {error:.3f}"))
