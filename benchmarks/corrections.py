"""Where corrections land under another model, and how the file's cost grows."""

import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.timing import report
from harness.corrections.edits import SetCell
from harness.corrections.ledger import Entry, Ledger
from strategies.task import Example
from tests.support import rereading

BILLS, SEED = 40_000, 2


def corrections():
    """Processor time to open a file of corrections and apply all of it."""
    few, many = map(_seconds, (10_000, 100_000))
    report("Corrections, 100,000 against 10,000", f"{many / few:.1f}×", "10", f"{many:.1f} s")


def _seconds(count):
    rows = [(None, (f"Item {at}", "1", str(at))) for at in range(10)]
    documents = [(Example(at, "A bill"), rereading.prediction(at, rows, False)) for at in range(count // 10)]
    with tempfile.TemporaryDirectory() as folder:
        edits = [SetCell("Lines", at, "Amount", ("7",)) for at in range(10)]
        Ledger(Path(folder)).record_all(Entry(*own, [edit]) for own in documents for edit in edits)
        start, ledger = time.process_time(), Ledger(Path(folder))
        for document in documents:
            ledger.applied(*document)
        return time.process_time() - start


def landing():
    print("| Tables | Corrections | Applied rightly | Conflicts | Wrong |\n|---|---|---|---|---|")
    for layout in rereading.SCHEMAS:
        with tempfile.TemporaryDirectory() as folder:
            totals = Counter()
            for (_, outcome), count in rereading.simulate(Path(folder), BILLS, SEED, layout).items():
                totals[outcome] += count
        shares = (f"{totals[outcome] / totals.total():.1%}" for outcome in ("right", "conflict"))
        print(f"| Bills, {layout} | {totals.total():,} | {' | '.join(shares)} | {totals['wrong']} |")
