"""The workbook with all corrections so far. A process of its own writes it, so that keys do not wait."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from functools import partial
from pathlib import Path

from harness.corrections.ledger import Ledger
from harness.runs.folder import BASELINES, WORKBOOK
from harness.saving import save_file
from harness.views.review.refusals import Replaced
from harness.views.review.snapshot import Snapshot
from metrics.errors import InputError, require

_NOTICES = "notices.json"


class Downloads:
    """One at a time."""

    def __init__(self, folder: Path, margin: float | None) -> None:
        self._folder, self._margin, self._turn = folder, margin, threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._is_closed = False

    def workbook(self) -> tuple[bytes, list[str]]:
        """With what the user must be told of the edits that were taken up from the folder's own."""
        with self._turn, tempfile.TemporaryDirectory() as scratch:
            require(not self._is_closed, "The server is stopping.")
            self._process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    __name__,
                    self._folder.absolute(),
                    scratch,
                    str(self._margin or 0),
                ],
                stderr=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": scratch},
            )
            said = self._process.communicate()[1].decode(errors="replace").strip()
            reason = said.rpartition("\n")[-1] or "it was stopped"
            require(self._process.returncode == 0, f"The workbook could not be written: {reason}")
            return Path(scratch, WORKBOOK).read_bytes(), json.loads(Path(scratch, _NOTICES).read_bytes())

    def close(self) -> None:
        self._is_closed = True
        if self._process:
            self._process.kill()


def _write(folder: Path, scratch: Path, margin: float | None) -> None:
    from harness.views.workbook.export import export_tables
    from harness.views.workbook.taking_up import take_up

    (scratch / _NOTICES).write_text(json.dumps(take_up(folder)))
    snapshot = Snapshot(folder)
    ledger = Ledger.of(snapshot.run)
    export_tables(snapshot.run, ledger.schema, scratch, ledger, margin)
    if not snapshot.is_current():
        raise Replaced
    for baseline in (scratch / BASELINES).iterdir():  # so that edits in the download can be taken up
        save_file(folder / BASELINES / baseline.name, partial(shutil.copyfile, baseline))


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(19)  # the browser goes first
    try:
        _write(Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]) or None)
    except (InputError, OSError) as error:
        sys.exit(str(error))
