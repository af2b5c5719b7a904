"""A large run spread over processes gives what one process gives."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

import harness
from harness.commands import compare
from harness.pipeline import batches
from harness.pipeline.workers import in_workers
from harness.runs.layout import Layout
from tests.support.helpers import ROOT, write_line_dataset, write_lines

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked on Linux only")


@pytest.fixture
def replay(monkeypatch):
    monkeypatch.setattr(batches, "_CASES", 3)
    monkeypatch.setattr(batches, "_WORTH_FORKING", 0)
    pool = (
        {"id": at, "response": f"| rowtest{at} | valuetest{at * (k != at % 3)} |"}
        for at in range(40)
        for k in range(3)
    )
    data = write_line_dataset("data", "record", 40)
    return [
        "dataset=e2e",
        f"dataset.path={data}",
        "generator=replay",
        f"generator.path={write_lines('r', pool)}",
    ]


@pytest.fixture
def forks(monkeypatch):
    made = []
    monkeypatch.setattr(batches, "usable_workers", lambda wanted: wanted)
    monkeypatch.setattr(batches, "in_workers", lambda *given: made.append(given[2]) or in_workers(*given))
    return made


def test_workers_change_no_byte_of_the_predictions(replay, forks):
    one, three = (harness.run([*replay, "utility=chrf", f"workers={count}"]) for count in (1, 3))
    assert forks == [3]
    assert (one.folder / "predictions.jsonl").read_bytes() == (
        three.folder / "predictions.jsonl"
    ).read_bytes()
    assert one.scores == three.scores


def test_workers_change_no_byte_of_a_comparison(replay, monkeypatch):
    runs = [harness.run([*replay, f"selector={name}"]) for name in ("first", "mbr", "consensus")]
    monkeypatch.setattr(compare, "_WORTH_FORKING", 0)
    for count in (1, 3):
        monkeypatch.setattr(compare, "usable_workers", lambda _, count=count: count)
        compare.compare(runs, Path(f"by{count}"), Layout())
    for name in ("comparison.json", "report.html"):
        assert Path("by1", name).read_bytes() == Path("by3", name).read_bytes()


def test_a_plug_in_stays_in_one_process(replay, forks):
    plug_in = ["selector._target_=tests.support.plugins.PositionSelector", "+selector.position=0"]
    assert harness.run([*replay, "selector=first", *plug_in, "workers=2"]).summary.scored == 40
    assert not forks


def test_a_killed_worker_is_a_short_error():
    with pytest.raises(harness.InputError, match="workers=1"):
        list(in_workers(os._exit, [1, 2], 2))


def test_workers_end_with_a_killed_run():
    script = (
        "import os, time\nfrom harness.pipeline.workers import in_workers\n"
        "list(in_workers(lambda _: (print(os.getpid(), flush=True), time.sleep(60)), [1], 2))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, cwd=ROOT) as run:
        worker = Path("/proc", run.stdout.readline().decode().strip(), "cmdline")
        run.kill()
    deadline = time.monotonic() + 20
    while worker.exists() and worker.read_bytes():
        assert time.monotonic() < deadline
        time.sleep(0.05)
