"""What users stored must open in every later release. Never make these files anew: add a folder."""

import json
import shutil
from pathlib import Path

import pytest

import harness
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
