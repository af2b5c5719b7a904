from functools import partial
from pathlib import Path

import pytest

import harness
from harness.datasets import files
from harness.pipeline import runner
from harness.pipeline.stage import Stage
from metrics import matching
from strategies import reader
from strategies.model import Prompt
from tests.support.helpers import cli, documents, recorded, sheet_rows

SMALL = "| | A |\n| x | 1 |"
LARGE = "| | A |\n" + "\n".join(f"| row {number} | {number} |" for number in range(400))


def test_a_stage_after_selection_may_call_the_model_through_the_store(provider, monkeypatch):
    answers = []

    async def ask_again(case, job):
        question = f"Is this right? {case.example.id} {case.choices[0].table}"
        answers.extend(await job.model.sample(Prompt([{"role": "user", "content": question}]), [0]))
        return case

    stages = (*runner.STAGES, Stage(ask_again))
    monkeypatch.setattr(runner, "run_cases", partial(runner.run_cases, stages=stages))
    provider.latency = 0.1
    overrides = [*documents(6), *provider.overrides("store"), "n=2"]
    assert harness.run(overrides).summary.usage.new.samples == 6 * 3 == provider.samples
    assert harness.run(overrides).summary.usage.reused.samples == 6 * 3 == provider.samples
    assert answers[0].response.startswith("### Ship") and provider.most_in_flight == 6


def test_a_pool_past_the_limit_fails_alone_and_by_name(monkeypatch):
    monkeypatch.setattr(matching, "MAX_COMPARISONS", 1000)
    run = harness.run(
        [*recorded([("a", [SMALL] * 2), ("b", [LARGE] * 2), ("c", [SMALL] * 2)]), "utility=chrf"]
    )
    assert [prediction.status for prediction in run.predictions()] == ["ok", "failed", "ok"]
    assert run.summary.notes == [
        "Example 1 failed: 400 cells are too many to compare by chrf: use em or a smaller n"
    ]
    assert "too many to compare" in sheet_rows(run, "Status")[1]["detail"]


def test_a_table_too_large_to_score_is_kept_and_left_out_of_the_mean(monkeypatch):
    monkeypatch.setattr(matching, "MAX_COMPARISONS", 1000)
    overrides = recorded([("a", [SMALL]), ("b", [LARGE])])
    run = harness.run([*overrides, f"dataset.gold={harness.run(overrides).folder / 'tables'}"])
    assert run.summary.scored == 1 and set(run.scores.values()) == {100}
    assert (
        "Example 1 failed: it cannot be scored" in run.summary.notes[0]
        and len(run.tables["1"][0].rows) == 400
    )


def test_a_text_past_the_limit_fails_alone_and_buys_nothing(provider, monkeypatch):
    monkeypatch.setattr(files, "MAX_TEXT", 100)
    Path("texts").mkdir()
    Path("texts/long.txt").write_text("word " * 50)
    Path("texts/short.txt").write_text("The Kestrel.")
    run = harness.run(["dataset=files", "dataset.path=texts", *provider.overrides("store")])
    assert run.summary.statuses == {"failed": 1, "ok": 1} and len(provider.requests) == 1
    assert run.summary.notes == ["Example long.txt failed: the text is longer than 100 characters"]


def test_adaptive_sampling_stops_early_on_an_empty_document(provider):
    provider.answer = lambda body, seed: "{}"
    run = harness.run([*documents(1), *provider.overrides("store"), "adaptive=true", "n=32"])
    assert run.summary.statuses == {"empty": 1} and provider.samples == 6


def test_adaptive_sampling_does_not_read_a_sample_again_each_round(monkeypatch):
    parse, parsed = reader.Reader._parse, []
    monkeypatch.setattr(
        reader.Reader, "_parse", lambda self, response: parsed.append(response) or parse(self, response)
    )
    responses = [f"| | A |\n| x | {number} |" for number in range(40)]
    assert (
        harness.run(
            [*recorded([("x", responses)]), "adaptive=true", "stopping.tolerance=0"]
        ).summary.mean_samples
        == 40
    )
    assert len(parsed) <= 2 * 40


@pytest.mark.parametrize("key", ["found", "values/found"])
def test_a_plug_in_scorer_needs_only_a_signature_and_a_call(key):
    Path("count.py").write_text(
        f"class Count:\n    signature = 'c'\n    def __call__(self, p, g): return {{'{key}': len(p)}}"
    )
    Path("mine/scorer").mkdir(parents=True)
    Path("mine/scorer/count.yaml").write_text("_target_: count.Count")
    overrides = recorded([("a", [SMALL])])
    gold = f"dataset.gold={harness.run(overrides).folder / 'tables'}"
    assert "1.00" in cli("--config-dir", "mine", *overrides, gold, "scorer=count", "logger=none").stdout


def test_documents_without_an_answer_are_named():
    answers = [("The Kestrel.", ["| Ship | Cargo |\n| Kestrel | tin |"])] + [("A text.", ["No idea."])] * 12
    notes = harness.run(recorded(answers)).summary.notes
    assert "Examples without a usable sample: 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 and 2 more." in notes
