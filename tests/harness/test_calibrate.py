import json
import random
from pathlib import Path

import pytest

import harness
from harness.commands.calibrate import labelled_examples
from strategies.selectors.calibration.conventions import learn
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
    assert json.loads(Path("c.json").read_text())["format"] == 1
    calibrated = [*replay, "selector=calibrated", "selector.path=c.json", "logger=none"]
    assert "fitted on 40 of these examples" in cli(*calibrated, expect=1).stderr
    assert "USES LABELS" in cli(*calibrated, "selector.skip_fitted=true", "hydra.run.dir=out").stdout
    run = harness.Run("out")
    assert (run.summary.examples, run.scores["table/cell/em/f1"]) == (20, 100)
    assert all(
        0.5 < cell.probability < 1 for prediction in run.predictions() for cell in prediction.tables[0].cells
    )
    assert "uses labels" in Path("out/report.html").read_text()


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


def test_too_few_labels_and_foreign_files_are_refused(replay):
    harness.run([*replay, "limit=4"], output="labelled")
    assert "needs 5" in cli("calibrate", "labelled", "--output", "c.json", expect=1).stderr
    for content in ('{"format": 2}', '{"format": 1}', "cos\nsystem"):
        Path("c.json").write_text(content)
        with pytest.raises(harness.InputError, match="is not a calibration"):
            harness.run([*replay, "selector=calibrated", "selector.path=c.json"])


def test_spelling_never_changes_a_number():
    assert learn([("12", ["13"]), ("-5", ["5"]), ("1.5", ["1"])] * 20).apply("12") == "12"
    assert learn([("-5", ["5"]), ("-7", ["7"])] * 20).apply("-5") == "-5"
