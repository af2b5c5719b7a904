"""A document per file."""

import glob
from collections.abc import Iterator
from pathlib import Path

from harness.documents.document import MAX_TEXT, Document
from metrics.errors import InputError, require
from strategies.reading.json_spans import valid_text
from strategies.text_files import read_text

TEXT_FILES = (".txt", ".md")


class TextFiles:
    """A file, a folder or a glob. An id is the path below the folder, so adding files changes none."""

    def __init__(self, path: Path) -> None:
        root = next(folder for folder in (path, *path.parents) if folder.is_dir())
        self._files: dict[str, Path] = {}
        self.skipped: list[str] = []
        for file in _files_at(path):
            name = valid_text(file.relative_to(root).as_posix())
            if file.suffix.lower() in TEXT_FILES and file.is_file():
                self._files[name] = file
            else:
                self.skipped.append(name)
        require(self._files or self.skipped, f"dataset.path: there are no files at {path}")
        require(
            self._files,
            f"{path} has no .txt or .md files, only such as {self.skipped[:1]}. "
            "Name a CSV or XLSX file itself",
        )

    def documents(self) -> Iterator[Document]:
        for name, file in self._files.items():
            try:
                yield Document(str(file), name, read_text(file, 4 * MAX_TEXT).strip())
            except InputError as error:
                if len(self._files) == 1:
                    raise
                yield Document(str(file), name, "", valid_text(str(error)))


def _files_at(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    pattern = f"{glob.escape(str(path))}/**" if path.is_dir() else str(path)
    return [Path(name) for name in sorted(glob.iglob(pattern, recursive=True)) if not Path(name).is_dir()]
