"""A process that reads files, so that one which crashes or hangs a library takes nothing else with it."""

import os
import sys
import threading
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import Literal

import msgspec

from harness.documents.formats.contents import Contents
from metrics.errors import InputError

Wanted = Literal["picture", "printed", "scanned"]
"""The functions of formats/showing.py."""


class Request(msgspec.Struct):
    reader: str
    """A module's name."""
    path: bytes
    page: int | None = None
    """The one for OCR; None to read the file."""
    wanted: Wanted | None = None
    """Of that page, in place of its text."""


def serve() -> None:
    """Answers each line of its input with a line: the contents, or why there are none."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # libraries print
    sys.setrecursionlimit(20_000)  # old web pages nest deeply
    requests = SimpleQueue[bytes]()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    while True:
        request = msgspec.json.decode(requests.get(), type=Request)
        answers.write(_answer(request) + b"\n")
        answers.flush()


def _listen(requests: SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        requests.put(line)
    os._exit(0)  # the run is over or was killed, even if a library here hangs


def _answer(request: Request) -> bytes:
    try:
        return msgspec.json.encode(_contents(request))
    except InputError as error:
        reason = str(error)
    except ImportError as error:
        reason = f"{error}; install table-harness again"
    except Exception as error:
        reason = f"it is damaged ({type(error).__name__}: {str(error)[:200]})"
    return msgspec.json.encode(reason.encode(errors="replace").decode())


def _contents(request: Request) -> msgspec.Struct:
    reader, path = import_module(request.reader), Path(os.fsdecode(request.path))
    if request.wanted:
        from harness.documents.formats import showing

        return getattr(showing, request.wanted)(request.reader, path, request.page)
    if request.page is None:
        return reader.read(path)
    from harness.documents.formats import ocr

    return Contents([ocr.read(reader.picture(path, request.page))])


if __name__ == "__main__":
    serve()
