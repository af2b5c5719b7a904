"""Opening report.html in Chromium."""

import shutil
import tempfile
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

from benchmarks.pools import real, write_replay
from benchmarks.timing import harness, report, timed

EXAMPLES = 10_000
SHOWN = "[aria-busy=false] .card"


def page():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        data = write_replay(islice(cycle(real("rotowire")), EXAMPLES), folder / "data")
        harness(folder / "sweep", "-m", *data, "selector=mbr,first,consensus")
        for runs, path in (("one run", "sweep/0/report.html"), ("three runs", "sweep/report.html")):
            opening, searching, stepping = times(folder / path)
            report(
                f"Opening the report of {runs} on {EXAMPLES:,} Rotowire examples",
                f"{opening:.2f} s",
                "under 2 s",
                f"{(folder / path).stat().st_size / 1e6:.0f} MB; the first search takes {searching:.2f} s, "
                f"and the next example {stepping:.2f} s",
            )


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        yield playwright.chromium.launch(executable_path=path)


def times(path):
    """Seconds until an example's tables show, for a search, and for a step: each the best of three."""
    with chromium() as browser:
        return [min(seconds) for seconds in zip(*(_visit(browser, path) for _ in range(3)), strict=True)]


def _visit(browser, path):
    with browser.new_page() as tab:

        def seconds(action, outcome):
            return timed(lambda: (action(), tab.wait_for_selector(outcome, state="attached")))[0]

        return (
            seconds(lambda: tab.goto(path.as_uri()), SHOWN),
            seconds(lambda: tab.fill("[name=q]", "Hawks"), ".found mark"),
            seconds(lambda: tab.dispatch_event("[name=next]", "click"), SHOWN),
        )
