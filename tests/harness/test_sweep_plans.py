"""Which jobs a sweep runs, and in what order."""

import json
import re
from pathlib import Path

import pytest

from harness import Run
from tests.support.helpers import cli
from tests.support.pools import CELLS, by_label, pool, written


def test_unlike_selectors_take_their_own_settings_and_each_distinct_job_runs_once():
    swept = [
        "selector=first,mbr,consensus",
        "n=1,3,8,16",
        "selector.discount=0,0.9",
        "selector.whole_output=true",
    ]
    done = cli("-m", *pool("pool", [0.6] * 5), *swept, "logger=none", "hydra.sweep.dir=out")
    assert [run["label"] for run in written("out")["runs"]] == [
        "selector=first n=1",
        "selector=mbr n=3",
        "selector=mbr n=5",
        *(f"selector=consensus selector.discount={discount} n={n}" for n in (3, 5) for discount in (0, 0.9)),
    ]
    assert re.findall(r"^#(\d+)", done.stdout, re.MULTILINE) == ["12", "20", "21", "10", "18", "19", "0"]
    same = json.loads(Path("out/sweep.json").read_text())["same"]
    assert len(same) == 24 - 7 and same["8"] == 0 and same["14"] == 12
    assert Run("out/10").summary.settings["selector.whole_output"] is True
    assert done.stdout.count("selector=consensus selector.discount=0.9 n=5") == 1
    assert Path("out/figure_n.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("selector.discont=0.5", "no setting selector.discont"),
        ("comparison.rows=[selecter]", "setting selecter"),
    ],
)
def test_a_setting_that_no_job_has_stops_the_sweep_before_it_starts(override, message):
    done = cli("-m", *pool("pool", [1]), "selector=mbr,consensus", override, "hydra.sweep.dir=out", expect=1)
    assert message in done.stderr and not Path("out").exists()


def test_a_dry_run_gives_one_total_with_shared_samples_once(provider):
    swept = ["selector=first,mbr,consensus", "n=2,6", "seed=0,1"]
    done = cli("-m", *provider.overrides("store"), *swept, "dry_run=true", "hydra.sweep.dir=out")
    assert re.findall(r"(\d+) samples are still to buy", done.stdout) == [str(5 * 6 * 2)]
    assert not provider.samples and not Path("out").exists()


def test_tune_picks_on_validation_and_runs_only_the_winner_and_its_baseline_on_test():
    pool("valid", [0, 1, 1, 0, 0], split="valid")
    overrides = pool("test", [0, 0, 1, 1, 1])
    # All five samples would win on test, but on validation their two wrong pairs tie with the right one.
    lines = Path("valid").read_text().replace("wrong3", "wrong0").replace("wrong4", "wrong0")
    Path("valid").write_text(lines)
    swept = ["generator.path='${dataset.split}'", "selector=first,mbr", "n=3,5", "logger=none"]
    done = cli("tune", *overrides, *swept, "hydra.sweep.dir=out")
    assert "Picked on valid: selector=mbr n=3" in done.stdout
    assert len(written("out/valid")["runs"]) == 3
    assert "Picked on valid: selector=mbr n=3, the best of 3" in Path("out/test/comparison.tex").read_text()
    reported = by_label(written("out/test")["runs"])
    assert list(reported) == ["selector=first n=1", "selector=mbr n=3"]
    assert reported["selector=mbr n=3"]["mean"] == Run("out/test/2").scores[CELLS] == 0


def sweep(*overrides, expect=0):
    return cli(
        "-m", *pool("pool", [0.6] * 4), "logger=none", "hydra.sweep.dir=out", *overrides, expect=expect
    )


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["selector=mbr,consensus", "hydra.sweep.subdir=n${n}"], "jobs 0 and 1 would both be written"),
        (["n=4,2", "hydra.sweep.dir=out/n${n}"], "must be the same for all jobs"),
        (["generator.path=out/1/samples.jsonl,pool"], "would write over generator.path=out/1"),
    ],
)
def test_no_job_may_write_over_what_another_writes_or_reads(overrides, message):
    sweep("n=4,3")
    before = {path: path.is_file() and path.read_bytes() for path in Path("out").rglob("*")}
    assert message in sweep(*overrides, expect=1).stderr
    assert before == {path: path.is_file() and path.read_bytes() for path in Path("out").rglob("*")}


def test_hydras_own_values_work_in_folders_and_settings():
    sweep("n=2,4", "hydra.sweep.subdir=${hydra.job.num}_n${n}", "store='${hydra:runtime.cwd}/kept'")
    assert Run("out/0_n2").summary.n == 2
    assert Run("out/1_n4").summary.settings["store"] == f"{Path.cwd()}/kept"


def test_tables_of_one_dataset_say_what_parts_them_and_a_limit_makes_no_second_run():
    printed = sweep("scorer.align=chrf,name", "limit=10,20", "n=4,2").stdout
    assert "e2e test, scorer.align=name, 10 examples" in printed
    assert [run["label"] for run in written("out")["runs"]] == ["n=4", "n=2"]
