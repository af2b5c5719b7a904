"""What users stored must open in every later release. Never make these files anew: add a folder."""

import json
import shutil
from pathlib import Path

import pytest
from omegaconf import OmegaConf

import harness
from harness.config import build_experiment
from harness.sampling.store import RequestFile
from tests.support.helpers import ROOT, cli

STORED = ROOT / "tests" / "stored" / "format_1"


def test_a_run_folder_opens_and_its_samples_replay():
    run = harness.Run(STORED / "run")
    assert run.tables[0][0].rows == ("Kestrel", "Marigold") and len(list(run.examples())) == 2
    cli("compare", run.folder, "--output", "report")
    assert (
        harness.run(["generator=replay", f"generator.path={run.folder / 'samples.jsonl'}"]).scores
        == run.scores
    )


def test_a_run_on_documents_keeps_its_numbered_rows_and_disputed_blanks():
    run = harness.Run(STORED / "documents_run")
    assert run.tables["a"][0].lines()[1:] == [["Bolt", "10", ""], ["Bolt (2)", "20", "2"]]
    ((table, blank),) = next(run.predictions()).disputed
    assert (table, blank.cell) == ("Lines", ("Bolt", "Quantity", "7"))
    cli("compare", run.folder, "--output", "report")


@pytest.mark.parametrize("name", ["run", "documents_run"])
def test_a_stored_config_still_builds(name, monkeypatch):
    monkeypatch.chdir(STORED / name)
    config = OmegaConf.load("config.yaml")
    if name == "documents_run":
        config.generator.update(schema="schema.yaml", path="samples.jsonl")
    assert build_experiment(config, {}).config["selector"] == config.selector


def test_the_same_data_has_the_same_hash_so_that_old_and_new_runs_compare():
    samples = STORED / "run" / "samples.jsonl"
    run = harness.run(["generator=replay", f"generator.path={samples}"])
    assert run.summary.data_hash == harness.Run(STORED / "run").summary.data_hash


def test_stored_samples_are_found_by_their_request():
    paths = sorted((STORED / "store").glob("*/*.jsonl"))
    requests = [json.loads(path.read_text().splitlines()[0])["request"] for path in paths]
    assert [list(RequestFile(STORED / "store", request).samples) for request in requests] == [[0, 1], [0, 1]]


def test_todays_prompts_and_defaults_still_find_them():
    """If this fails, users pay for their pools again: say so in CHANGELOG.md."""
    shutil.copytree(STORED / "store", "store")
    assert harness.dry_run(["generator=direct", "n=2", "limit=2", "store=store"]).calls == 0


def test_a_calibration_selects_as_it_did():
    (choice,) = harness.select(
        ["| yield | 77% |\n| mood | ok |"] * 2,
        "calibrated",
        kind="record",
        text="Batch 99 has a yield of 77 percent.",
        overrides=[f"selector.path={STORED / 'calibration.json'}"],
    )
    assert choice.probabilities == {("Yield", "", "77"): pytest.approx(0.875152, abs=1e-6)}


def test_a_later_format_is_refused_by_name():
    shutil.copytree(STORED, "later")
    for path in Path("later").rglob("*.json*"):
        path.write_text(
            path.read_text().replace('"format":1', '"format":2').replace('"format": 1', '"format": 2')
        )
    with pytest.raises(harness.InputError, match="later release"):
        harness.Run("later/run")
    with pytest.raises(harness.InputError, match="later release"):
        harness.dry_run(["generator=direct", "n=2", "limit=2", "store=later/store"])
