"""What the jobs of a multirun share: a name and a budget."""

import json
import uuid
from dataclasses import dataclass
from pathlib import Path

FORMAT = 1


@dataclass(frozen=True)
class Sweep:
    folder: Path
    id: str
    """New each time the command is run, even into the same folder."""

    @classmethod
    def begin(cls, folder: Path) -> "Sweep":
        sweep = cls(folder, f"sweep-{uuid.uuid4().hex[:8]}")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "sweep.json").write_text(json.dumps({"format": FORMAT, "id": sweep.id}))
        return sweep

    @classmethod
    def join(cls, folder: Path) -> "Sweep":
        return cls(folder, json.loads((folder / "sweep.json").read_text())["id"])

    @property
    def ledger(self) -> Path:
        return self.folder / f".{self.id}.budget"
