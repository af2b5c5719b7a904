"""From a file to text."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from metrics.errors import InputError, require

MAX_BYTES = 200_000_000
"""For a file that is read whole."""
UTF_8, WINDOWS = "utf-8", "windows-1252"


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def require_size(path: Path, limit: int = MAX_BYTES) -> None:
    with _explained(path):
        require(path.stat().st_size <= limit, f"{path} is larger than the limit of {limit // 1_000_000} MB")


def encoding_of(path: Path) -> str:
    """For a file that a person saved: by its byte-order mark, else UTF-8 if it is that, else Windows-1252."""
    from bs4.dammit import UnicodeDammit

    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # reading names the file and line instead
    with _explained(path):
        content = path.read_bytes() if path.stat().st_size <= MAX_BYTES else b""
    return UnicodeDammit(content, user_encodings=[UTF_8, WINDOWS]).original_encoding or UTF_8


def read_text(path: Path, limit: int = MAX_BYTES, encoding: str = UTF_8) -> str:
    require_size(path, limit)
    return "".join(read_lines(path, encoding))


def read_lines(path: Path, encoding: str = UTF_8) -> Iterator[str]:
    """Each line with its end as "\\n", however it was saved."""
    with _explained(path), path.open(encoding=encoding, errors="surrogateescape") as lines:
        number = 0
        try:
            for number, line in enumerate(lines, 1):
                if "\0" in line or not (line.isascii() or _is_valid(line)):
                    raise _not_text(path, number, encoding)
                yield line.removeprefix("\ufeff") if number == 1 else line
        except UnicodeError as error:
            raise _not_text(path, number + 1, encoding) from error


def _is_valid(line: str) -> bool:
    """A byte that could not be decoded stands in it as a lone surrogate."""
    return line.encode(errors="ignore").decode() == line


def _not_text(path: Path, line: int, encoding: str) -> InputError:
    return InputError(f"{path}, line {line}: not {encoding.upper()} text; save the file as UTF-8")
