"""The jobs of a sweep share work, and each must still equal that job run alone."""

import json
import os
import random
from itertools import product
from pathlib import Path

import pytest

import harness
from harness.runs.originals import ORIGINALS
from tests.support import files
from tests.support.helpers import ROOT, cli, recorded, write_lines

PLUGINS = "tests.support.plugins"
DOCUMENTS = 6
SUMMARY = ("scores", "intervals", "scorer", "data_hash", "uses_gold", "counts", "errors", "agreement")


def response(rng):
    """Near misses, blanks, markers and numbers in two forms, so that every setting matters."""
    lines = ["### Ship", f"| Name | Cargo | {rng.choice(['Tonnes', 'Tonnes', 'Tons'])} |"]
    for ship in rng.sample(["Kestrel", "Kestrel II", "Osprey", "Tern"], rng.randint(1, 3)):
        cargo = rng.choice(["timber", "timbers", "tin", "salt", "unknown", ""])
        lines.append(f"| {ship} | {cargo} | {rng.choice(['1,200', '1200', '1250', '75', ''])} |")
    return "\n".join([*lines, *rng.choice([[], ["| Gannet | | |"]])])


@pytest.fixture
def labelled():
    write_lines("documents.jsonl", ({"id": at, "text": f"Log {at}: the Kestrel."} for at in range(DOCUMENTS)))
    gold = (f"{at},Kestrel,timber,1200\n{at},Osprey,salt,75\n" for at in range(DOCUMENTS))
    Path("Ship.csv").write_text("id,Name,Cargo,Tonnes\n" + "".join(gold))
    return ["dataset=files", "dataset.path=documents.jsonl", "dataset.gold=Ship.csv", "export=false"]


@pytest.fixture
def replay(labelled):
    rng = random.Random(0)
    pool = (
        {"id": at, "response": response(rng), "logprob": -rng.random()}
        for at in range(DOCUMENTS)
        for _ in range(8)
    )
    return [*labelled, "generator=replay", f"generator.path={write_lines('pool.jsonl', pool)}"]


def results(folder):
    summary = json.loads((folder / "scores.json").read_text())
    return {key: summary[key] for key in SUMMARY} | {
        name: (folder / f"{name}.jsonl").read_text().splitlines() for name in ("predictions", "samples")
    }


def alone_and_swept(fixed, swept):
    """The results of each combination of the `swept` values: run alone, and as a job of one sweep."""
    jobs = list(product(*([f"{key}={value}" for value in values] for key, values in swept.items())))
    alone = {job: results(harness.run([*fixed, *job]).folder) for job in jobs}
    for at, (key, values) in enumerate(swept.items()):
        outcomes = {
            tuple(str(alone[job]["predictions"]) for job in jobs if job[at] == f"{key}={value}")
            for value in values
        }
        assert len(outcomes) == len(values), f"two values of {key} give the same, so a mix-up would not show"
    cli(
        "-m",
        *fixed,
        *(f"{key}={','.join(map(str, values))}" for key, values in swept.items()),
        "logger=none",
        "hydra.sweep.dir=sweep",
        env=os.environ | {"PYTHONPATH": str(ROOT)},  # for the plug-ins
    )
    return alone, {job: results(Path("sweep", str(number))) for number, job in enumerate(jobs)}


def test_jobs_that_differ_in_selector(replay):
    selectors = ["first", "map", "majority", "mbr", "oracle", "consensus"]
    alone, swept = alone_and_swept(replay, {"selector": selectors})
    assert swept == alone


def test_jobs_with_a_smaller_and_a_larger_pool_than_the_first(replay):
    alone, swept = alone_and_swept([*replay, "selector=mbr"], {"n": [5, 3, 8]})
    assert swept == alone


def test_jobs_that_differ_in_utility_and_beta(replay):
    settings = {"utility": ["em", "chrf"], "utility.beta": [0.25, 4]}
    alone, swept = alone_and_swept([*replay, "selector=mbr"], settings)
    assert swept == alone


def test_jobs_that_cover_other_examples(replay):
    alone, swept = alone_and_swept([*replay, "selector=mbr"], {"limit": [4, 6], "shard": ["1/2", "2/2"]})
    assert swept == alone


def test_each_job_says_what_reading_the_dataset_showed():
    files.folder(a_pdf=files.pdf(files.lines("The Kestrel")), b_txt="£5".encode("cp1252"), c_exe=b"MZ")
    write_lines(
        "pool.jsonl", ({"id": name, "response": "| Ship | Tern |"} for name in ["a.pdf", "b.txt"] * 2)
    )
    replay = ["dataset=files", "dataset.path=in", "generator=replay", "generator.path=pool.jsonl"]
    cli("-m", *replay, "n=2,1", "export=false", "logger=none", "hydra.sweep.dir=sweep")
    first, second = (harness.Run(f"sweep/{job}") for job in range(2))
    assert first.summary.notes and first.summary.skipped
    assert (second.summary.notes, second.summary.skipped) == (first.summary.notes, first.summary.skipped)
    assert (second.folder / ORIGINALS).is_file()


@pytest.mark.parametrize(("selector", "lack"), [("oracle", "needs gold"), ("map", "log-prob")])
def test_a_later_job_is_checked_for_what_it_alone_needs(selector, lack):
    replay = recorded([("The Kestrel.", ["| Ship | Tern |"] * 2)])
    done = cli("-m", *replay, f"selector=mbr,{selector}", "logger=none", "hydra.sweep.dir=sweep", expect=1)
    assert lack in done.stderr and harness.Run("sweep/0").summary.examples == 1


def test_jobs_that_differ_in_seed(labelled, provider):
    provider.answer = lambda body, seed: response(random.Random(f"{body['messages']} {seed}"))
    fixed = [*labelled, *provider.overrides("store"), "generator=direct", "selector=mbr", "n=4"]
    alone, swept = alone_and_swept(fixed, {"seed": [0, 1]})
    assert swept == alone


def test_jobs_that_read_the_same_responses_differently(replay):
    Path("typed.yaml").write_text("tables: {Ship: {key: Name, columns: {Cargo: text, Tonnes: number}}}")
    Path("plain.yaml").write_text("tables: {Ship: {key: Name, columns: {Cargo: text, Tonnes: text}}}")
    settings = {
        "generator.missing": ["[]", "[unknown]"],
        "generator.schema": ["null", "typed.yaml", "plain.yaml"],
    }
    alone, swept = alone_and_swept([*replay, "selector=mbr"], settings)
    assert swept == alone


def test_jobs_that_differ_in_scorer_settings(replay):
    settings = {"scorer.similarities": ["[em]", "[chrf]"], "scorer.drop_empty": ["false", "true"]}
    alone, swept = alone_and_swept([*replay, "selector=first"], settings)
    assert swept == alone


def test_jobs_that_differ_in_a_private_setting_of_the_utilitys_similarity(replay):
    fixed = [*replay, "selector=mbr", f"utility.similarity._target_={PLUGINS}.DiscreetSimilarity"]
    alone, swept = alone_and_swept(fixed, {"+utility.similarity.k": [9, 1]})
    assert swept == alone


def test_jobs_that_differ_in_a_private_setting_of_the_scorers_similarity(replay):
    known = [f"+scorer.known.prefix._target_={PLUGINS}.PrefixSimilarity", "scorer.similarities=[prefix]"]
    alone, swept = alone_and_swept([*replay, "selector=first", *known], {"+scorer.known.prefix.k": [9, 1]})
    assert swept == alone


def test_jobs_that_differ_in_private_settings_of_a_selector_and_a_scorer(replay):
    selector = ["selector=first", f"selector._target_={PLUGINS}.PositionSelector"]
    scorer = ["scorer=counts", f"scorer._target_={PLUGINS}.PrefixScorer"]
    settings = {"+selector.position": [0, 1], "+scorer.k": [9, 1]}
    alone, swept = alone_and_swept([*replay, *selector, *scorer], settings)
    assert swept == alone
