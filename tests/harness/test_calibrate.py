import json
import random
from pathlib import Path

import pytest

import harness
from strategies.selectors.calibration.conventions import learn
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


def test_too_few_labels_and_foreign_files_are_refused(replay):
    harness.run([*replay, "limit=5"], output="labelled")
    assert "needs 10" in cli("calibrate", "labelled", "--output", "c.json", expect=1).stderr
    for content in ('{"format": 2}', '{"format": 1}', "cos\nsystem"):
        Path("c.json").write_text(content)
        with pytest.raises(harness.InputError, match="is not a calibration"):
            harness.run([*replay, "selector=calibrated", "selector.path=c.json"])


def test_spelling_never_changes_a_number():
    assert learn([("12", ["13"]), ("-5", ["5"]), ("1.5", ["1"])] * 20).apply("12") == "12"
    assert learn([("-5", ["5"]), ("-7", ["7"])] * 20).apply("-5") == "-5"
