"""The corrected p-values and the best run, as comparison.json gives them."""

import json
from pathlib import Path

import pytest

import harness
from tests.support import pools
from tests.support.helpers import EVENTS, cli, write_line_dataset, write_lines, write_livesum


def compared(dataset, pools):
    """The scores of a run on each pool, by the pool's name. The first is the baseline."""
    for name, responses in pools.items():
        path = write_lines(f"{name}.jsonl", ({"id": at, "response": text} for at, text in responses.items()))
        harness.run([*dataset, "generator=replay", f"generator.path={path}"], output=f"runs/{name}")
    cli("compare", "runs", "--output", "report", "--baseline", f"runs/{next(iter(pools))}")
    (comparison,) = json.loads(Path("report/comparison.json").read_text())["comparisons"]
    return {Path(run["folder"]).name: run["scores"] for run in comparison["runs"]}


def test_p_values_are_corrected_by_holms_steps():
    def right_on(count):
        return {at: f"| rowtest{at} | {f'valuetest{at}' if at < count else 'wrong'} |" for at in range(30)}

    dataset = ["dataset=e2e", f"dataset.path={write_line_dataset('data', 'record', 30)}"]
    runs = compared(dataset, {f"right_on_{count}": right_on(count) for count in (0, 2, 4, 12)})
    baseline, weak, fair, strong = (runs[f"right_on_{count}"]["table/cell/em/f1"] for count in (0, 2, 4, 12))
    assert baseline["p"] is baseline["p_holm"] is None
    assert 0 < 3 * strong["p"] < 2 * fair["p"] < weak["p"] < 1
    assert [run["p_holm"] for run in (strong, fair, weak)] == pytest.approx(
        [3 * strong["p"], 2 * fair["p"], weak["p"]]
    )


def test_the_best_run_has_the_lowest_error_and_the_highest_accuracy():
    def counted(away):
        lines = [EVENTS, f"Away Team,{away},0,0,0,0,0,0", "Home Team,0,1,1,0,0,0,0,0"]
        return dict.fromkeys([7, 8], "\n".join(f"| {line.replace(',', ' | ')} |" for line in lines))

    # Gold has 1 goal and 2 shots: one run is a little off on both, the other far off on one.
    dataset = ["dataset=livesum", f"dataset.path={write_livesum('data')}"]
    runs = compared(dataset, {"near": counted("2,3"), "far": counted("1,20")})
    for key, best in (("avg/rmse", "near"), ("avg/mae", "near"), ("avg/accuracy", "far")):
        assert [name for name, scores in runs.items() if scores[key]["best"]] == [best], key


@pytest.mark.parametrize("kept", [0, 5])
def test_a_run_that_lost_lines_is_named_and_cuts_no_other(kept):
    _, damaged = pools.runs(pools.pool("pool", [1, 0]), "n=1", "n=2")
    path = damaged.folder / "predictions.jsonl"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:kept]))
    with pytest.raises(harness.InputError, match=f"runs/1/predictions.jsonl has {kept} lines"):
        pools.compared()
    (damaged.folder / "scores.json").unlink()
    assert "runs/1 is left out" in cli("compare", "runs", "--output", "report").stderr


def test_the_jobs_of_several_earlier_sweeps_are_not_mixed():
    sweep = ["-m", *pools.pool("pool", [1, 0, 1]), "logger=none", "hydra.sweep.dir=out"]
    cli(*sweep, "n=3,2,1")
    cli(*sweep, "n=3,2", "selector=majority")
    cli(*sweep, "n=3,2", "selector=map", expect=1)
    assert "left no run" in cli("compare", "out", "--output", "report", expect=1).stderr
