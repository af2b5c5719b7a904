"""report.html: one file that works offline. Its scripts draw everything from the data that it holds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from harness.corrections.state import State, state_of
from harness.views.comparison.comparison import Comparison
from harness.views.report.archive import Archive, pack
from harness.views.report.front_end import report_page
from harness.views.report.overview import overview

MAX_BYTES = 200_000_000
"""Of packed examples, shared among a page's comparisons. The page says how many it holds if not all fit."""


def write_page(comparisons: Sequence[Comparison], path: Path) -> None:
    archives = [Archive(comparison.rows) for comparison in comparisons]
    data = [overview(c) | _index(c, archive) for c, archive in zip(comparisons, archives, strict=True)]
    with path.open("wb") as file:
        # The packs come last, so that the scores show while the browser still reads them.
        file.write(report_page(data))
        for number, archive in enumerate(archives):
            _write_packs(archive, number, file, MAX_BYTES // len(archives))


def _index(comparison: Comparison, archive: Archive) -> dict[str, Any]:
    """What finding an example needs, short of its text."""
    scores = np.array([row.per_example for row in comparison.rows], "<f4")
    return {
        "ids": archive.ids(),
        "perPack": archive.per_pack,
        "perExample": pack(scores.tobytes()).decode(),
        "states": _states(comparison),
    }


def _states(comparison: Comparison) -> list[State] | None:
    """Each document's, for one run on a user's own documents."""
    row, *others = comparison.rows
    if others or row.run.summary.public:
        return None
    states = [state_of(prediction) for prediction in row.run.predictions()]
    return [states[position] for position in row.positions]


def _write_packs(archive: Archive, number: int, file: BinaryIO, room: int) -> None:
    for packs in archive.packs():
        room -= sum(map(len, packs))
        if room < 0:
            return
        for kind, content in zip((b"examples", b"predictions"), packs, strict=True):
            file.write(b'<script type="text/plain" class="%s-%d">%s</script>\n' % (kind, number, content))
