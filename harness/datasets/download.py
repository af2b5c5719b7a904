"""Fetch a benchmark once, from its official source, into the user's cache."""

import os
import re
import shutil
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from harness.console import note
from metrics.errors import InputError, require

_MAX_UNPACKED = 20_000_000_000


@dataclass(frozen=True)
class Source:
    name: str
    """The dataset's folder in the cache."""
    urls: tuple[str, ...]
    """One zip archive, or the dataset's files."""
    licence: str
    examples: tuple[int, int]
    """The least and the most examples that a good download has."""
    inside: str = ""
    """For an archive: a regular expression for the path of the dataset's folder."""
    marker: str = "test.text"
    """A file in that folder."""

    def fetch(self, size_at: Callable[[Path], int]) -> Path:
        import pooch

        cache = Path(os.environ.get("TABLE_HARNESS_CACHE") or pooch.os_cache("table-harness"))
        folder, partial = cache / self.name, cache / f"{self.name}.partial"
        if (folder / self.marker).exists():
            return folder
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "download.lock"):
            if (folder / self.marker).exists():  # a parallel job fetched it
                return folder
            note(f"Downloading {self.name} from {self.urls[0]}\nLicence: {self.licence}")
            pooch.get_logger().setLevel("WARNING")
            files: list[Path] = []
            try:
                shutil.rmtree(partial, ignore_errors=True)
                for url in self.urls:
                    files.append(
                        Path(pooch.retrieve(url, None, path=cache / "downloads", downloader=_download))
                    )
                self._unpack(files, partial)
                size, (least, most) = size_at(partial), self.examples
                require(
                    least <= size <= most,
                    f"it has {size} examples, and at least {least} and at most {most} are expected",
                )
                partial.replace(folder)
            except Exception as error:
                shutil.rmtree(partial, ignore_errors=True)
                for file in files:
                    file.unlink()
                raise InputError(
                    f"could not get {self.name}: {' '.join(str(error).split())[:300]}\n"
                    f"Download {' and '.join(self.urls)}, and put the folder with {self.marker} "
                    f"at {folder}, or name it with dataset.path=FOLDER"
                ) from error
        return folder

    def _unpack(self, files: list[Path], target: Path) -> None:
        target.mkdir()
        if not self.inside:
            for url, file in zip(self.urls, files, strict=True):
                shutil.copyfile(file, target / url.rsplit("/", 1)[-1])
            return
        with zipfile.ZipFile(files[0]) as archive:
            names = [name for name in archive.namelist() if f"/{name}".endswith(f"/{self.marker}")]
            roots = [
                name.removesuffix(self.marker)
                for name in names
                if re.search(self.inside, name, re.IGNORECASE)
            ]
            require(roots, f"the archive has no {self.marker} in a folder matching {self.inside}")
            root = min(roots, key=len)
            members = [m for m in archive.infolist() if m.filename.startswith(root) and not m.is_dir()]
            require(sum(member.file_size for member in members) < _MAX_UNPACKED, "the archive is too large")
            for member in members:
                member.filename = member.filename.removeprefix(root)
                archive.extract(member, target)


def _download(url: str, output: str, _: object) -> None:
    import gdown  # gets past Google Drive's confirmation page, and takes any other address too

    with open(output, "wb") as file:
        gdown.download(url, file, use_cookies=False, timeout=60, log_messages={"start": "", "output": ""})
