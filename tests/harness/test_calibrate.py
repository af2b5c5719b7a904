import json
import random
import sys
from pathlib import Path

import pytest
import yaml

import harness
from harness.commands import calibrate
from harness.commands.calibrate import labelled_examples
from strategies.selectors.calibration.fitting import fit
from tests.support.helpers import cli, write_lines


@pytest.fixture
def replay():
    """Gold is in capitals and without "%". Two of three models share a wrong score, and all invent a mood."""
    rng, texts, golds, lines = random.Random(0), [], [], []
    for number in range(60):
        score = rng.randrange(10, 90)
        texts.append(f"Pupil p{number} scored {score} percent.")
        golds.append(f"| NAME | P{number} | <NEWLINE> | SCORE | {score} |")
        for model in ("good", "bad", "worse"):
            said = score if model == "good" else score + 1 if number % 2 else score
            lines.append(
                {
                    "id": number,
                    "model": model,
                    "response": f"| pupil | p{number} |\n| score | {said}% |\n| mood | ok |",
                }
            )
    Path("test.text").write_text("\n".join(texts))
    Path("test.data").write_text("\n".join(golds))
    return [
        "dataset=e2e",
        "dataset.path=.",
        "generator=replay",
        f"generator.path={write_lines('r.jsonl', lines)}",
    ]


def test_calibrating_learns_spelling_and_whom_to_trust(replay):
    assert harness.run([*replay, "limit=40"], output="labelled").scores["table/cell/em/f1"] == 0
    assert "first, respelt" in cli("calibrate", "labelled", "--output", "c.json").stdout
    assert json.loads(Path("c.json").read_text())["format"] == 2
    calibrated = [*replay, "selector=calibrated", "selector.path=c.json", "logger=none"]
    assert "fitted on 40 of these examples" in cli(*calibrated, expect=1).stderr
    assert "USES LABELS" in cli(*calibrated, "selector.skip_fitted=true", "hydra.run.dir=out").stdout
    run = harness.Run("out")
    assert (run.summary.examples, run.scores["table/cell/em/f1"]) == (20, 100)
    assert all(
        0.5 < cell.probability < 1 for prediction in run.predictions() for cell in prediction.tables[0].cells
    )
    assert "uses labels" in Path("out/report.html").read_text()


def test_a_calibration_replaces_no_file_of_any_run(replay):
    for name in ("labelled", "other"):
        harness.run([*replay, "limit=5"], output=name)
    with pytest.raises(harness.InputError, match="exists in a run's folder"):
        calibrate.main(["labelled", "--output", "other/samples.jsonl"])


def test_in_a_sweep_only_the_calibrated_job_leaves_out_what_it_was_fitted_on(replay):
    fit(labelled_examples(harness.run([*replay, "limit=40"]))).save(Path("c.json"))
    swept = ["selector=consensus,calibrated", "selector.path=c.json", "selector.skip_fitted=true"]
    cli("-m", *replay, *swept, "logger=none", "hydra.sweep.dir=sweep")
    assert [harness.Run(f"sweep/{job}").summary.examples for job in range(2)] == [60, 20]


def test_a_calibration_used_on_another_n_or_model_is_remarked_on(replay):
    harness.run([*replay, "limit=12"], output="labelled")
    fit(labelled_examples(harness.Run("labelled"))).save(Path("c.json"))

    def notes(*overrides):
        calibrated = ["selector=calibrated", "selector.path=c.json", "selector.skip_fitted=true", "limit=2"]
        return " ".join(harness.run([*replay, *calibrated, *overrides]).summary.notes)

    assert notes() == ""
    assert "fitted on 3 samples an example, but is used on 2." in notes("n=2")
    Path("r.jsonl").write_text(Path("r.jsonl").read_text().replace('"worse"', '"newer"'))
    remark = notes()
    assert (
        "fitted on bad, good, worse, but is used on bad, good, newer." in remark and "samples" not in remark
    )
    content = json.loads(Path("c.json").read_text())
    del content["models"]  # as release 0.1.0 wrote it
    Path("c.json").write_text(json.dumps(content))
    assert notes() == remark
    with pytest.warns(UserWarning, match="but is used on 8"):
        harness.select(["| pupil | p |"] * 8, "calibrated", kind="record", overrides=["selector.path=c.json"])


def test_a_calibration_knows_its_one_model_and_allows_for_failed_samples(replay):
    harness.run([*replay, "limit=12", "n=1"], output="labelled")
    calibration = fit(labelled_examples(harness.Run("labelled")))
    assert calibration.differences(1, 1, ["bad"]) == ["on good, but is used on bad"]
    assert calibration.differences(1, 2, ["good"]) == calibration.differences(0.5, 1, []) == []


def test_five_examples_do_though_one_is_empty_and_one_unreadable(replay, capsys):
    golds = Path("test.data").read_text().splitlines()
    Path("test.data").write_text("\n".join(["|  |", *golds[1:]]))
    lines = [json.loads(line) for line in Path("r.jsonl").read_text().splitlines()]
    write_lines("r.jsonl", [line | {"response": "Sorry."} if line["id"] == 1 else line for line in lines])
    harness.run([*replay, "limit=5"], output="labelled")
    calibrate.main(["labelled", "--output", "c.json"])
    printed = capsys.readouterr().out
    assert "Nothing was learnt from 2 of them" in printed and '"%" is dropped' in printed


def test_a_calibration_with_impossible_counts_is_refused(replay):
    harness.run([*replay, "limit=5"], output="labelled")
    calibrate.main(["labelled", "--output", "c.json"])
    today = Path("c.json").read_text().replace('"documents": 5', '"documents": -5')
    table = {"history": {"overall": [9, 2]}, "models": [], "weights": [], "bias": 0}
    for content, cause in ((today, "negative"), (json.dumps({"format": 1, "tables": [table]}), "0 and 1")):
        Path("c.json").write_text(content)
        with pytest.raises(harness.InputError, match=f"is not a calibration.*{cause}"):
            harness.run([*replay, "selector=calibrated", "selector.path=c.json"])


def test_too_few_labels_and_foreign_files_are_refused(replay):
    harness.run([*replay, "limit=4"], output="labelled")
    with pytest.raises(harness.InputError, match="needs 5"):
        calibrate.main(["labelled", "--output", "c.json"])
    for content in (
        '{"format": 3}',
        '{"format": 2}',
        '{"format": 1}',
        '{"format": 1, "tables": [{}]}',
        "cos\nsystem",
    ):
        Path("c.json").write_text(content)
        with pytest.raises(harness.InputError, match="is not a calibration"):
            harness.run([*replay, "selector=calibrated", "selector.path=c.json"])


PLUG_IN = """
from dataclasses import dataclass
from metrics.table import Table
from strategies.generators.replay import Replay

@dataclass(frozen=True, kw_only=True)
class Arrows(Replay):
    def read(self, response, kind):
        return [Table.record(pair.split(">") for pair in response.split(";"))]
"""


@pytest.fixture
def arrows(replay, monkeypatch):
    """A run of five examples, whose responses only its plug-in can read."""
    lines = [json.loads(line) for line in Path("r.jsonl").read_text().splitlines()]
    for line in lines:
        line["response"] = line["response"].replace(" |\n| ", ";").strip("| ").replace(" | ", ">")
    write_lines("r.jsonl", lines)
    Path("arrows.py").write_text(PLUG_IN)
    monkeypatch.syspath_prepend(Path.cwd())
    overrides = [*replay, "generator._target_=arrows.Arrows"]
    harness.run([*overrides, "limit=5"], output="labelled")
    yield overrides
    sys.modules.pop("arrows", None)


def test_five_examples_are_read_by_their_own_generator(arrows, capsys):
    calibrate.main(["labelled", "--output", "c.json"])
    printed = capsys.readouterr().out
    assert 'Values: "%" is dropped from the end' in printed and "cross-validated on 5" in printed
    assert "MOOD: doubt even what most samples give (0 of 5 right)" in printed
    calibrated = ["selector=calibrated", "selector.path=c.json", "selector.skip_fitted=true"]
    assert harness.run([*arrows, *calibrated]).tables[6][0].cells[0] == ("NAME", "", "P6")


@pytest.mark.parametrize(
    ("settings", "refused"),
    [
        ({"_target_": "os.mkdir", "path": "ran"}, "os.mkdir"),
        ({"_target_": "labelled.came_along.Arrows"}, "labelled.came_along.Arrows"),
        ({"path": {"_target_": "os.mkdir", "path": "ran"}}, "os.mkdir"),
        ({"_target_": "yaml.safe_load"}, "yaml.safe_load"),
    ],
)
def test_a_folder_cannot_run_other_code_unasked(arrows, settings, refused):
    Path("labelled/came_along.py").write_text(f"import os; os.mkdir('ran')\n{PLUG_IN}")
    config = yaml.safe_load(Path("labelled/config.yaml").read_text())
    config["generator"] |= settings
    Path("labelled/config.yaml").write_text(yaml.safe_dump(config))
    with pytest.raises(harness.InputError, match=f"--allow={refused}"):
        calibrate.main(["labelled", "--output", "c.json"])
    assert not Path("ran").exists()
    if "came_along" in refused:
        calibrate.main(["labelled", "--output", "c.json", f"--allow={refused}"])
        del sys.modules["labelled"], sys.modules["labelled.came_along"]
