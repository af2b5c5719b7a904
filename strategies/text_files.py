"""Users' text files are UTF-8, with or without a byte-order mark."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from metrics.errors import InputError, require

MAX_BYTES = 200_000_000
"""For a file that is read whole."""


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        with path.open(encoding="utf-8", errors="replace") as lines:
            line = next((number for number, text in enumerate(lines, 1) if "\ufffd" in text), 1)
        raise InputError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def require_size(path: Path, limit: int = MAX_BYTES) -> None:
    with _explained(path):
        require(path.stat().st_size <= limit, f"{path} is larger than the limit of {limit // 1_000_000} MB")


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    require_size(path, limit)
    return "".join(read_lines(path))


def read_lines(path: Path) -> Iterator[str]:
    """Each line with its end as "\\n", however it was saved."""
    with _explained(path), path.open(encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            if "\0" in line:
                raise InputError(f"{path}, line {number}: not UTF-8 text; save the file as UTF-8")
            yield line
