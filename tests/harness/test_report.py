import csv
import json
import random
from pathlib import Path

import pytest

import harness
from tests.support.helpers import cli, write_line_dataset, write_lines

MARKUP = "=1+</script><img src=x onerror=alert(1)>[bold]\\input{x}&_"


@pytest.fixture
def replay():
    """Forty records with five samples each. The first sample is the least often right."""
    rng, folder = random.Random(0), Path(write_line_dataset("data", "record", 40))
    (folder / "test.text").write_text(f"{MARKUP}\n" * 40)
    lines = [
        {
            "id": i,
            "response": f"| rowtest{i} | "
            + (f"valuetest{i}" if rng.random() < chance else f"{MARKUP}{chance}"),
        }
        for i in range(40)
        for chance in (0.2, 0.7, 0.71, 0.72, 0.73)
    ]
    return [
        "dataset=e2e",
        "dataset.path=data",
        "generator=replay",
        f"generator.path={write_lines('r.jsonl', lines)}",
    ]


def compared(*arguments):
    printed = cli("compare", *arguments, "--output", "report").stdout
    return printed, json.loads(Path("report/comparison.json").read_text())["comparisons"]


def test_changes_significance_and_the_best(replay):
    for selector in ("mbr", "first", "oracle"):
        harness.run([*replay, f"selector={selector}"], output=f"runs/{selector}")
    printed, (comparison,) = compared("runs")
    first, mbr, oracle = (run["scores"]["table/cell/em/f1"] for run in comparison["runs"])
    assert [run["label"] for run in comparison["runs"]] == [
        "selector=first n=1",
        "selector=mbr n=5",
        "selector=oracle n=5",
    ]
    assert first["p"] is None and mbr["change"] == pytest.approx(mbr["mean"] - first["mean"])
    assert mbr["p"] <= mbr["p_holm"] < 0.05 and mbr["low"] < mbr["mean"] < mbr["high"]
    assert oracle["mean"] > mbr["mean"] and mbr["best"] and not oracle["best"]
    assert "†" in printed and "[uses gold]" in printed
    assert f"**{mbr['mean']:.2f}†" in Path("report/comparison.md").read_text()
    assert compared("runs", "--baseline", "selector=mbr")[1][0]["runs"][1]["baseline"]
    assert "matches no run" in cli("compare", "runs", "--output", "r", "--baseline", "x", expect=1).stderr


def test_only_what_is_comparable_is_compared(replay):
    part = harness.run([*replay, "limit=10"], output="a")
    harness.run(replay, output="b")
    harness.run([*replay, "scorer.drop_empty=true"], output="c")
    printed, (together, apart) = compared("b", "a", "c")
    assert (together["examples"], apart["examples"]) == (10, 40) and "Cut to the 10 examples" in printed
    assert together["runs"][0]["scores"]["table/cell/em/f1"]["mean"] == part.scores["table/cell/em/f1"]
    assert "the largest has 40" in compared("a", "b")[0]


def test_an_incomplete_run_is_marked_and_never_best(provider):
    harness.run([*provider.overrides("store"), "n=1"], output="runs/a")
    with pytest.warns(match="incomplete"):
        harness.run(
            [*provider.overrides("store"), "model.input_price=1", "model.output_price=1", "budget=0"],
            output="runs/b",
        )
    _, incomplete = compared("runs")[1][0]["runs"]
    assert incomplete["marks"] == ["incomplete"] and not any(
        score["best"] for score in incomplete["scores"].values()
    )


def test_markup_in_a_run_name_stays_text(replay):
    from harness.overrides import literal

    for name, description in (("a", MARKUP + "\x1b[2J"), ("b", "plain")):
        harness.run([*replay, f"dataset.description={literal(description)}"], output=f"runs/{name}")
    printed, _ = compared("runs")
    assert MARKUP in printed and "\x1b" not in printed
    assert "<img src=x" not in Path("report/report.html").read_text() + Path(
        "report/comparison.md"
    ).read_text().replace("\\<", "")
    latex = Path("report/comparison.tex").read_text()
    assert "\\input{" not in latex and r"\textbackslash{}input\{x\}\&\_" in latex
    with Path("report/comparison.csv").open(encoding="utf-8-sig") as file:
        assert not any(cell.startswith(("=", "@")) for row in csv.reader(file) for cell in row)
