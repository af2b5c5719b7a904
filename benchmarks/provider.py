"""Calls to a loopback provider: throughput and memory."""

import csv
import tempfile
from pathlib import Path

from benchmarks.timing import harness, report
from tests.support.provider import Provider

IN_FLIGHT = 128


def _documents(folder, count):
    path = folder / f"{count}.csv"
    with path.open("w", newline="") as file:
        rows = (
            [number, f"Log {number}. The Kestrel landed 420 tonnes of timber. " * 30]
            for number in range(count)
        )
        csv.writer(file).writerows([["id", "text"], *rows])
    return ["dataset=files", f"dataset.path={path}", "generator=direct", "selector=consensus", "n=4"]


def throughput():
    with tempfile.TemporaryDirectory() as name, Provider(latency=1.0) as provider:
        folder = Path(name)
        model = [
            *provider.overrides(folder / "store"),
            f"model.concurrency={IN_FLIGHT}",
            "model.logprobs=false",
        ]
        harness(folder / "run", *_documents(folder, 30 * IN_FLIGHT), *model, "export=false")
        rate = len(provider.requests) / (provider.last_answer - provider.first_request)
    report(
        "128 requests in flight at 1 s latency",
        f"{rate / IN_FLIGHT:.0%} of the ideal",
        "≥ 85%",
        f"{rate:.0f} a second",
    )


def memory():
    with tempfile.TemporaryDirectory() as name, Provider() as provider:
        folder = Path(name)

        def run(count, store):
            before = provider.samples
            seconds, megabytes = harness(
                folder / "run", *_documents(folder, count), *provider.overrides(folder / store)
            )
            return seconds, megabytes, provider.samples - before

        few, many, more = run(2000, "few"), run(20_000, "many"), run(20_100, "many")
    detail = f"{few[1]:.0f} MB in {few[0]:.0f} s, then {many[1]:.0f} MB in {many[0]:.0f} s"
    report(
        "20,000 documents against 2,000, to a workbook", f"{many[1] / few[1]:.2f}× the memory", "flat", detail
    )
    report("The 20,000 again with 100 more, n=4", f"{more[2]} samples bought", "400", f"{more[0]:.0f} s")
