"""`python -m harness review` on large runs, with its real page in Chromium."""

import re
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles

import msgspec

from benchmarks.page import chromium
from benchmarks.pools import real, write_replay
from benchmarks.timing import harness, report, timed
from harness.runs.folder import CONFIG, EXAMPLES, PREDICTIONS, SCORES

SIZES = (10_000, 100_000)
KEYS = 100
SHOWN = "main[aria-busy=false] .grid"
_ID = re.compile(rb'^\{"id":\d+')
_WATCH = """() => {
  window.answered = new Promise((resolve) => addEventListener("keydown", (event) => {
    const [main, status] = ["main", ".status"].map((name) => document.querySelector(name));
    const watcher = new MutationObserver(() => {
      if (main.ariaBusy === "true" || !status.matches(".saved")) return;
      watcher.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - event.timeStamp)));
    });
    watcher.observe(main, { attributeFilter: ["aria-busy"] });
  }, { once: true, capture: true }));
}"""
"""From a key until the frame that shows its edit as saved, and the next cell."""


def review(sizes=SIZES):
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        small = Path(name, "run")
        harness(small, *write_replay(real("rotowire"), Path(name, "data")), "selector=consensus")
        for size in sizes:
            _measure(browser, enlarged(small, Path(name, str(size)), size), size)


def enlarged(small, folder, size):
    """The run's documents over and over, under new ids."""
    folder.mkdir()
    for name in (EXAMPLES, PREDICTIONS):
        lines = cycle((small / name).read_bytes().splitlines(keepends=True))
        with (folder / name).open("wb") as file:
            file.writelines(_ID.sub(b'{"id":%d' % number, next(lines)) for number in range(size))
    summary = msgspec.json.decode((small / SCORES).read_bytes()) | {"examples": size, "dataset_size": size}
    (folder / SCORES).write_bytes(msgspec.json.encode(summary))
    (folder / CONFIG).write_bytes((small / CONFIG).read_bytes())
    return folder


def _measure(browser, folder, size):
    command = [sys.executable, "-m", "harness", "review", folder, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, browser.new_page() as tab:
        try:
            starting, line = timed(server.stdout.readline)
            opening, _ = timed(lambda: (tab.goto(line.split()[-1]), tab.wait_for_selector(SHOWN)))
            keys = [_key(tab) for _ in range(KEYS)]
            peak = int(Path(f"/proc/{server.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
            detail = f"half in {median(keys):.0f} ms"
            if size == SIZES[0]:
                detail += f"; {_slow(_while_downloading(tab)):.0f} ms while the workbook is written"
        finally:
            server.kill()
    is_target = size == SIZES[0]
    report(
        f"Opening the review of {size:,} Rotowire documents",
        f"{opening:.2f} s",
        "under 2 s" if is_target else "",
        f"the command takes {starting:.1f} s to start, and {peak:.0f} MB",
    )
    report(
        "A key there, until it is saved and the next cell shows",
        f"95% in {_slow(keys):.0f} ms",
        "under 100 ms" if is_target else "",
        detail,
    )


def _key(tab):
    tab.evaluate(_WATCH)
    tab.keyboard.press("Enter")
    return tab.evaluate("answered")


def _while_downloading(tab):
    downloads, keys = [], []
    tab.on("download", lambda download: downloads.append(download))
    tab.dispatch_event("[name=download]", "click")
    while not downloads:
        keys.append(_key(tab))
    return keys


def _slow(milliseconds):
    return quantiles(milliseconds, n=20)[-1]
