"""What the jobs of a multirun share: a name and a budget."""

import json
import uuid
from dataclasses import dataclass
from pathlib import Path

from harness.console import note
from harness.saving import Staging

FORMAT = 1


@dataclass(frozen=True)
class Sweep:
    folder: Path
    id: str
    """New each time the command is run, even into the same folder."""

    @classmethod
    def begin(cls, folder: Path) -> "Sweep":
        sweep = cls(folder, f"sweep-{uuid.uuid4().hex[:8]}")
        with Staging(folder) as staging:
            (staging.path / "sweep.json").write_text(json.dumps({"format": FORMAT, "id": sweep.id}))
            for notice in staging.move_in():
                note(notice)
        return sweep

    @classmethod
    def join(cls, folder: Path) -> "Sweep":
        return cls(folder, json.loads((folder / "sweep.json").read_text())["id"])

    @property
    def ledger(self) -> Path:
        return self.folder / f".{self.id}.budget"
