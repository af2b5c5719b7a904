"""Nothing that a user made is lost, and a write that fails leaves nothing behind."""

import json
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import openpyxl
import pytest

import harness
from harness import saving
from tests.support import bills
from tests.support.helpers import ROOT, cli, command, documents, heed_ctrl_c, recorded
from tests.support.provider import error

TABLE = "### Ship\n| | Cargo |\n|-|-|\n| Kestrel | timber |"
pytestmark = pytest.mark.filterwarnings("ignore:the run is incomplete")


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def replay():
    return [*recorded([("The Kestrel had timber.", [TABLE])]), "logger=none"]


@pytest.mark.filterwarnings("error:.*kept as")
def test_a_rerun_replaces_its_own_files_and_drops_those_that_it_has_outdated(replay):
    harness.run(replay, output="out")
    names = set(contents("out"))
    harness.run([*replay, "selector=first"], output="out")
    assert set(contents("out")) == names
    harness.run([*replay, "export=false"], output="out")
    assert {path.name for path in names - set(contents("out"))} == {"tables.xlsx", "Ship.csv", "schema.yaml"}


@pytest.mark.parametrize(
    "name", ["tables.xlsx", "schema.yaml", "tables/Ship.csv", "report.html", "config.yaml"]
)
def test_an_edited_file_is_kept_each_time_and_its_place_is_told(replay, name):
    harness.run(replay, output="out")
    for edit in (b"first edit", b"second edit"):
        Path("out", name).write_bytes(edit)
        with pytest.warns(match="It is kept as") as caught:
            harness.run(replay, output="out")
        assert Path(str(caught.pop(UserWarning).message).split("kept as ")[1]).read_bytes() == edit
    assert Path("out/kept", name).read_bytes() == b"first edit" and Path("out", name).read_bytes() != edit


def test_a_users_own_files_stay_where_they_are(replay):
    harness.run(replay, output="out")
    Path("out/tables/mine.csv").write_text("mine")
    harness.run([*replay, "export=false"], output="out")
    assert Path("out/tables/mine.csv").read_text() == "mine"


def test_the_schema_that_a_run_reads_from_its_own_folder_stays_as_the_user_wrote_it(replay):
    harness.run(replay, output="out")
    Path("out/schema.yaml").write_text(mine := "# Mine.\ntables: {Ship: {key: Name, columns: [Cargo]}}")
    for _ in range(2):
        harness.run([*replay, "generator.schema=out/schema.yaml"], output="out")
    assert Path("out/schema.yaml").read_text() == mine and not Path("out/kept").exists()


def test_files_in_a_folder_without_a_run_are_kept(replay):
    Path("out/report.html").mkdir(parents=True)
    for name in ("config.yaml", "report.html/page", "tables"):
        Path("out", name).write_text("mine")
    assert "out/kept/config.yaml" in cli(*replay, "hydra.run.dir=out").stderr
    assert list(contents("out/kept").values()) == [b"mine"] * 3 and harness.Run("out").tables


def test_a_released_run_has_no_list_and_so_is_kept_whole(replay):
    shutil.copytree(ROOT / "tests/stored/format_1/run", "out")
    before = contents("out").values()
    with pytest.warns(match="kept as"):
        harness.run(replay, output="out")
    assert sorted(contents("out/kept").values()) == sorted(before)


def test_a_list_that_points_outside_its_folder_deletes_nothing_there(replay):
    harness.run(replay, output="out")
    shutil.copy("out/tables/Ship.csv", "Ship.csv")
    listed = Path("out", saving.WRITTEN)
    listed.write_text(listed.read_text().replace("tables/Ship.csv", "tables/../../Ship.csv"))
    harness.run(replay, output="out")
    assert Path("Ship.csv").exists()


def test_compare_and_calibrate_keep_what_is_in_their_way():
    texts = [(f"Log {number}.", [TABLE] * 2) for number in range(10)]
    Path("Ship.csv").write_text(
        "id,Ship,Cargo\n" + "".join(f"{number},Kestrel,timber\n" for number in range(10))
    )
    harness.run([*recorded(texts), "dataset.gold=Ship.csv"], output="run")
    Path("paper").mkdir()
    for name in ("comparison.tex", "notes.json"):
        Path("paper", name).write_text("mine")
    assert "paper/kept/comparison.tex" in cli("compare", "run", "--output", "paper").stderr
    assert "paper/kept/notes.json" in cli("calibrate", "run", "--output", "paper/notes.json").stderr
    assert not cli("compare", "run", "--output", "paper", "--seed", "1").stderr
    assert list(contents("paper/kept").values()) == [b"mine"] * 2


@pytest.mark.parametrize("fault", ["down", "useless"])
def test_a_full_workbook_outlives_a_server_that_fails(provider, fault):
    overrides = [
        *documents(3),
        *provider.overrides("store"),
        "export=true",
        "n=2",
        "model.retries=0",
        "logger=none",
    ]
    harness.run(overrides, output="out")
    before, answer = contents("out"), provider.answer
    provider.intercept = lambda body, request: error(503, "down") if fault == "down" else None
    provider.answer = lambda body, seed: "Sorry."
    done = cli(*overrides, "seed=1", "hydra.run.dir=out", expect=3 if fault == "down" else 4)
    assert "out/incomplete" in done.stderr and contents("out").items() > before.items()
    provider.intercept, provider.answer = None, answer
    assert harness.run([*overrides, "seed=2"], output="out").folder == Path("out")
    assert {path.parent for path in set(contents("out")) ^ set(before)} == {Path("out/baselines")}
    assert not Path("out/incomplete").exists()


def test_an_incomplete_run_that_loses_nothing_takes_the_folder(provider):
    model = [*provider.overrides("store"), "export=true", "n=2", "model.retries=0"]
    harness.run([*documents(2), *model], output="out")
    provider.intercept = lambda body, request: error(503, "down")
    run = harness.run([*documents(3), *model], output="out")
    assert run.folder == Path("out") and openpyxl.load_workbook("out/tables.xlsx")["Ship"].max_row == 4


def test_a_folder_that_cannot_be_written_is_refused_before_any_call(provider):
    Path("file").write_text("mine")
    for output in ("file", "file/out"):
        with pytest.raises(harness.InputError, match=f"cannot write to {output}"):
            harness.run(provider.overrides("store"), output=output)
    assert not provider.requests


@pytest.mark.parametrize("failing", range(1, 22, 4))
@pytest.mark.parametrize("fault", [PermissionError(13, "in use"), KeyboardInterrupt()])
def test_a_move_that_fails_at_any_point_is_undone(replay, monkeypatch, failing, fault):
    harness.run(replay, output="out")
    Path("out/tables.xlsx").write_text("mine")
    before, rename, calls = contents("out"), Path.rename, []

    def flaky(source, target):
        calls.append(source)
        if len(calls) == min(failing, 19):
            raise fault
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", flaky)
    with pytest.raises(type(fault)):
        harness.run([*replay, "selector=first"], output="out")
    assert contents("out") == before and not Path("out/kept").exists()


@pytest.fixture
def long_export():
    made = [(bills.text_of(lines), responses[:1]) for lines, responses in bills.bills(600, seed=0)]
    Path("temporary").mkdir()
    environment = os.environ | {"TMPDIR": str(Path("temporary").resolve())}
    return [*recorded(made), "logger=none", "hydra.run.dir=out"], environment


def test_a_disk_that_fills_while_the_workbook_is_written(long_export):
    overrides, environment = long_export
    size = 2_500_000  # the review sheet is the first file to pass it
    done = cli(
        *overrides,
        expect=1,
        env=environment,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
    )
    assert done.stderr.count("\n") == 1 and "Exception" not in done.stderr
    assert not Path("out").exists() and not contents("temporary")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_run_that_is_stopped_while_writing(long_export, stop):
    overrides, environment = long_export
    harness.run([*overrides[:-1], "limit=1"], output="out")
    before = contents("out")
    with subprocess.Popen(
        command(*overrides), stderr=subprocess.PIPE, text=True, env=environment, preexec_fn=heed_ctrl_c
    ) as process:
        while not list(Path("out").glob(".table-harness-writing-*/new/tables")) and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    if stop == signal.SIGKILL:  # it cannot clear up, so the next run does
        assert json.loads(Path("out/scores.json").read_text())["examples"] == 1
        harness.run([*overrides[:-1], "limit=1"], output="out")
        assert set(contents("out")) == set(before)
    else:
        assert process.returncode == 130 and contents("out") == before and not contents("temporary")
