"""The harness's own outputs, which are never documents."""

import re
from pathlib import Path

# By the file that marks a folder as written to, the names in it that are ours.
_OWN_NAMES = {
    "predictions.jsonl": re.compile(
        r"(predictions|examples|samples|corrections)\.jsonl|(config|schema)\.yaml|scores\.json|report\.html|tables(\.xlsx)?"
        r"|kept|incomplete|wandb"
    ),
    "comparison.json": re.compile(r"comparison\.\w+|report\.html|figure_.*\.(png|pdf)|kept"),
    ".extract.json": re.compile(r"schema\.yaml"),
    "sweep.json": re.compile(r"sweep\.json|multirun\.yaml|wandb"),
}
_BY_HASH = re.compile(r"[0-9a-f]{40}\.(jsonl?|lock)|[0-9a-f]{32}\.jsonl\.gz")  # the store's; a baseline


class OwnFiles:
    """Those below one folder."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._names: dict[Path, list[re.Pattern[str]]] = {}

    def __contains__(self, file: Path) -> bool:
        folder = self._root
        for name in file.relative_to(self._root).parts:
            if folder not in self._names:
                self._names[folder] = [own for mark, own in _OWN_NAMES.items() if (folder / mark).is_file()]
            if any(own.fullmatch(name) for own in self._names[folder]):
                return True
            folder /= name
        return bool(_BY_HASH.fullmatch(file.name))
