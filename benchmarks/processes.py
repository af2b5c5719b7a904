"""Whole processes: the command line, sweeps, the Python API and compare."""

import json
import tempfile
from itertools import cycle, islice
from pathlib import Path

from benchmarks.pools import DATA, grown, real, write_replay
from benchmarks.selection import EXAMPLES, per_pair_seconds
from benchmarks.timing import harness, python, report, timed
from strategies.selectors.candidates import Candidates

SWEEPS = 5  # the slowest job of a single one varies by a half


def _job_seconds(folder, jobs):
    """From the start of the process, or the end of the job before, to the end of each job."""
    ends = [(folder / str(job) / "report.html").stat().st_mtime for job in range(jobs)]
    starts = [(folder / "multirun.yaml").stat().st_mtime, *ends]
    return [end - start for start, end in zip(starts, ends, strict=False)]


def whole():
    import harness as api

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        data = [*write_replay(grown(32, 728), folder / "data"), "utility=chrf"]
        baseline = per_pair_seconds("chrf") * 728 / EXAMPLES
        seconds, megabytes = harness(folder / "run", *data)
        detail = f"{seconds:.1f} s, {megabytes:.0f} MB"
        report(
            "Whole process: replay 728 × 32",
            f"{baseline / seconds:.0f}× per-pair selection alone",
            "≥ 60×",
            detail,
        )
        seconds = timed(lambda: api.run(data, output=folder / "api"))[0]
        report(
            "The same through the Python API",
            f"{baseline / seconds:.0f}× per-pair selection alone",
            "",
            f"{seconds:.1f} s",
        )
        for swept in ("utility.beta=1,0.25,0.5,2", "n=32,16,8,4"):
            sweeps = []
            for number in range(SWEEPS):
                harness(place := folder / f"{swept[0]}{number}", "-m", *data, swept)
                first, *further = _job_seconds(place, 4)
                sweeps.append((max(further) / first, first, further))
            shares = ", ".join(f"{share:.2f}" for share, _, _ in sweeps)
            share, first, further = sorted(sweeps)[SWEEPS // 2]
            detail = f"{first:.1f} s, then {', '.join(f'{s:.1f}' for s in further)}; the median of {shares}"
            report(f"A further job of `{swept}`", f"{share:.2f} of the first", "≤ 1/3", detail)


def draws():
    recorded = [
        f"dataset.path={DATA / 'e2e'}",
        "generator=replay",
        f"generator.path={DATA / 'responses/e2e.jsonl'}",
    ]
    with tempfile.TemporaryDirectory() as name:
        for selector in ("mbr", "consensus"):
            job = ["dataset=e2e", *recorded, f"selector={selector}", "n=8"]
            one, hundred = (harness(name, *job, *more)[0] for more in ([], ["draws=100"]))
            report(
                f"`draws=100` on E2E, n=8, {selector}",
                f"{hundred / one:.1f}× one run",
                "under 5 s",
                f"{hundred:.1f} s",
            )


def start():
    with tempfile.TemporaryDirectory() as name:
        report("`--help`", f"{min(python('harness', '--help')[0] for _ in range(5)):.2f} s", "under 1 s")
        error = min(harness(name, "utility.beta=-1", expect=1)[0] for _ in range(5))
        report("A config error", f"{error:.2f} s", "under 1 s")
        demo = min(harness(name, "utility.beta=0.25")[0] for _ in range(4))  # the first may fill the store
        report("The demo from stored samples", f"{demo:.2f} s", "under 2 s")


def scale():
    small = [
        example._replace(candidates=Candidates.of(example.candidates.outputs[:4], "record"))
        for example in real("e2e")
    ]
    with tempfile.TemporaryDirectory() as name:
        (few, few_mb), (many, many_mb) = (
            harness(
                Path(name, "run"),
                *write_replay(islice(cycle(small), size), Path(name, "data")),
                "utility=chrf",
            )
            for size in (7000, 70_000)
        )
    detail = f"{few:.1f} s and {few_mb:.0f} MB, then {many:.1f} s and {many_mb:.0f} MB"
    report("70,000 small examples against 7,000, n=4", f"{many / few:.1f}× the time", "≤ 10×", detail)


def compare():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        data = write_replay(grown(8, 728), folder / "data")
        swept = ["selector=mbr,consensus", "n=8,6,4,2", "utility.beta=0.25,0.5,1,2,4"]
        harness(folder / "sweep", "-m", *data, *swept)
        seconds, megabytes = python("harness", "compare", folder / "sweep", "--output", folder / "report")
        runs = len(json.loads((folder / "report" / "comparison.json").read_text())["comparisons"][0]["runs"])
        size = (folder / "report" / "report.html").stat().st_size / 1e6
    report(
        f"Comparing {runs} runs of 728 examples",
        f"{seconds:.1f} s",
        "under 10 s",
        f"{megabytes:.0f} MB; the page has {size:.0f} MB",
    )
