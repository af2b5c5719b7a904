import json

import pytest

import harness
from benchmarks.pools import real
from benchmarks.quality import gains_over_one_sample
from metrics.scorers import F1Scorer
from metrics.statistics import bootstrap
from strategies.selectors.calibration.validation import cross_validate
from tests.support.helpers import cli, replayed, write_lines


@pytest.mark.parametrize("name", ["rotowire", "wikitabletext"])
@pytest.mark.parametrize(
    ("options", "tolerance"), [([], 1e-4), (["scorer.similarities=[bert]", "limit=10"], 0.05)]
)
def test_scores_are_those_of_wu_et_als_scorer(shared, name, options, tolerance):
    path = shared / "expected" / f"{name}.jsonl"
    expected = {line["id"]: line["scores"] for line in map(json.loads, path.read_text().splitlines())}
    run = harness.run([*replayed(shared, name, path), "scorer.align=name", "generator.missing=[]", *options])
    assert run.summary.examples == (10 if options else len(expected))
    for prediction in run.predictions():
        wanted = {
            key: value for key, value in expected[prediction.id].items() if ("/bert/" in key) == bool(options)
        }
        assert prediction.scores == pytest.approx(wanted, abs=tolerance)


@pytest.mark.parametrize(
    ("name", "selector", "figures"),
    [
        ("rotowire", "first", {"team": 67.13, "player": 74.64}),
        ("rotowire", "mbr", {"team": 76.90, "player": 79.96}),
        ("rotowire_corrected", "first", {"team": 66.59, "player": 82.70}),
        ("rotowire_corrected", "mbr", {"team": 73.05, "player": 89.29}),
        ("wikitabletext", "first", {"table": 31.30}),
        ("wikitabletext", "mbr", {"table": 33.00}),
        ("wikibio", "first", {"table": 24.01}),
        ("wikibio", "mbr", {"table": 23.86}),
        ("e2e", "first", {"table": 44.18}),
        ("e2e", "map", {"table": 49.16}),
        ("e2e", "mbr", {"table": 50.16}),
    ],
)
def test_replaying_gives_the_reference_figures(shared, name, selector, figures):
    run = harness.run(
        [*replayed(shared, name), f"selector={selector}", "scorer.align=name", "scorer.similarities=[em]"]
    )
    assert {table: run.scores[f"{table}/cell/em/f1"] for table in figures} == pytest.approx(figures, abs=0.3)
    assert run.summary.counts["unreadable"] == 0


@pytest.mark.parametrize(
    ("name", "size"), [("rotowire", 728), ("e2e", 4693), ("wikitabletext", 2000), ("wikibio", 2000)]
)
def test_gold_as_a_file_of_outputs_scores_100(shared, name, size):
    run = harness.run([*replayed(shared, name, shared / name / "test.data"), "generator.missing=[]"])
    assert run.summary.examples == size
    assert run.scores == pytest.approx(dict.fromkeys(run.scores, 100))


def test_corrected_gold_scores_100(shared):
    from harness.datasets.rotowire_corrected import CorrectedRotowire

    examples = list(CorrectedRotowire(path=str(shared / "rotowire_corrected")).read("test"))
    lines = [{"id": example.id, "response": "\n".join(map(str, example.gold))} for example in examples]
    run = harness.run(replayed(shared, "rotowire_corrected", write_lines("gold.jsonl", lines)))
    assert run.summary.examples == 728 and "" not in examples[75].gold[1].rows
    assert run.scores == pytest.approx(dict.fromkeys(run.scores, 100))


@pytest.mark.parametrize("name", ["rotowire_corrected", "wikitabletext", "e2e"])
def test_built_tables_beat_picked_ones_on_the_held_out_half(shared, name):
    validation = cross_validate(real(name)[1::2], F1Scorer(["em"], "name"))
    found = dict(
        zip(validation.sheets, bootstrap([s.columns() for s in validation.sheets.values()]), strict=True)
    )
    for key in (key for key in found["first"] if key.endswith("cell/em/f1")):
        assert found["calibrated"][key].mean > found["first"][key].mean + 4
        assert found["calibrated"][key].mean > found["consensus"][key].mean > found["first"][key].mean


@pytest.mark.parametrize(
    ("name", "n"), [("entities", 2), ("entities", 3), ("entities", 8), ("e2e", 2), ("e2e", 4)]
)
def test_consensus_is_not_below_the_mean_of_its_samples(shared, name, n):
    assert gains_over_one_sample(real(name), n, draws=5)["table"] > -0.3


def test_the_summary_says_how_much_is_covered(shared):
    assert "364 of 728" in cli(*replayed(shared, "rotowire"), "logger=none", "hydra.run.dir=out").stdout
