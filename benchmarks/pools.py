"""The real pools, and larger ones made from them."""

import json
import os
import random
from functools import cache
from pathlib import Path

import harness
from harness.datasets.lines import LineDataset
from harness.datasets.rotowire_corrected import CorrectedRotowire
from metrics.table import Table
from strategies.evidence.grounding import Grounding
from strategies.generators.replay import Replay
from strategies.reader import Reader
from strategies.selectors.calibration.fitting import Labelled
from strategies.selectors.candidates import Candidates
from strategies.task import Task

DATA = Path(os.environ.get("TABLE_HARNESS_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
_RENAMINGS = (str.lower, str.title, "Total {}".format, "{} (game)".format)


@cache
def real(name: str) -> list[Labelled]:
    responses = "rotowire" if name.startswith("rotowire") else name
    kind = "matrix" if responses == "rotowire" else "record"
    reader = CorrectedRotowire if name == "rotowire_corrected" else LineDataset
    replay = Replay(path=str(DATA / "responses" / f"{responses}.jsonl"), missing=("none", "null", "n/a"))
    recording = replay.recording
    return [
        Labelled(
            example.text,
            Reader(replay, Task(kind)).add(recording.samples(example.id, range(recording.count(example.id)))),
            example.gold,
        )
        for example in reader(path=str(DATA / name), kind=kind).read("test")
        if str(example.id) in recording.ids
    ]


def run_pool(name, selector, folder):
    responses = DATA / "responses" / f"{name.removesuffix('_corrected')}.jsonl"
    dataset = [f"dataset={'e2e' if name == 'entities' else name}", f"dataset.path={DATA / name}"]
    replay = ["generator=replay", f"generator.path={responses}"]
    return harness.run([*dataset, *replay, f"selector={selector}", "scorer.align=name"], output=folder)


def perturbed(table, rng):
    """Drops or changes a tenth of the cells, and renames a tenth of the columns."""
    header, *body = table.lines()
    header[1:] = [rng.choice(_RENAMINGS)(name) if rng.random() < 0.1 else name for name in header[1:]]
    for line in body:
        for position, value in enumerate(line):
            if position and value and rng.random() < 0.1:
                line[position] = "" if rng.random() < 0.5 else str(rng.randrange(60))
    return Table.matrix([header, *body], table.name)


def grown(n, count, seed=0):
    """Rotowire examples with n outputs each: the three real ones in turn, each perturbed."""
    rng = random.Random(seed)
    examples = real("rotowire")
    for number in range(count):
        text, candidates, gold = examples[number % len(examples)]
        outputs = [tuple(perturbed(rows.table, rng) for rows in candidates.outputs[i % 3]) for i in range(n)]
        yield Labelled(text, Candidates.of(outputs, "matrix"), gold)


def pools_of(examples):
    return [pool for example in examples for pool in example.candidates.pools(Grounding(example.text))]


def write_replay(examples, folder):
    """The examples as a dataset and a replay file. Returns the overrides that run them."""
    folder.mkdir(parents=True, exist_ok=True)
    with (
        (folder / "test.text").open("w") as texts,
        (folder / "test.data").open("w") as golds,
        (folder / "responses.jsonl").open("w") as responses,
    ):
        for number, (text, candidates, gold) in enumerate(examples):
            parts = []
            for table in gold:
                if table.name:
                    parts.append(f"{table.name}:")
                parts += [f"| {' | '.join(line)} |" for line in table.lines()]
            print(text, file=texts)
            print(" <NEWLINE> ".join(parts), file=golds)
            for output in candidates.outputs:
                print(
                    json.dumps({"id": number, "response": "\n\n".join(str(rows.table) for rows in output)}),
                    file=responses,
                )
    dataset = "rotowire" if candidates.task.kind == "matrix" else "e2e"
    return [
        f"dataset={dataset}",
        f"dataset.path={folder}",
        "generator=replay",
        f"generator.path={folder}/responses.jsonl",
    ]
