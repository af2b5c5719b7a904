"""The processes that read files: one per core, each started on first use and replaced if it dies.

They are plain subprocesses. multiprocessing would run the user's script again in each, and its pools can
neither end one task nor outlive a crash.
"""

import os
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

import msgspec

from harness.documents.formats.contents import Contents
from harness.documents.worker import Request
from metrics.errors import InputError

T = TypeVar("T")
MAX_SECONDS = 300
"""For a file's text, and for the OCR of one page."""


class Workers:
    def __init__(self, count: int) -> None:
        self._threads = ThreadPoolExecutor(count)
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._starting, self._is_closed = threading.Lock(), False

    def ask(self, request: Request) -> Future[Contents]:
        """Its result raises InputError if the file cannot be read."""
        return self.ask_for(Contents, request)

    def ask_for(self, shape: type[T], request: Request) -> Future[T]:
        return self._threads.submit(self._answer, shape, request)

    def close(self) -> None:
        with self._starting:
            self._is_closed = True
        for process in self._processes.values():
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes.values():
            _end(process)

    def _answer(self, shape: type[T], request: Request) -> T:
        process = self._own_process()
        assert process.stdin and process.stdout
        alarm = threading.Timer(MAX_SECONDS, process.kill)
        alarm.start()
        with suppress(OSError):  # it has died, as the missing answer shows
            process.stdin.write(msgspec.json.encode(request) + b"\n")
            process.stdin.flush()
        line = process.stdout.readline()
        is_late = alarm.finished.wait(0 if line else 0.1)
        alarm.cancel()
        alarm.join()
        if not line.endswith(b"\n"):
            _end(process)
            raise InputError(f"it took more than {MAX_SECONDS} s" if is_late else "it crashed its reader")
        answer: T | str = msgspec.json.decode(line, type=shape | str)
        if isinstance(answer, str):
            raise InputError(answer)
        return answer

    def _own_process(self) -> subprocess.Popen[bytes]:
        thread = threading.get_ident()
        with self._starting:
            if self._is_closed:
                raise InputError("the run has ended")
            if thread not in self._processes or self._processes[thread].poll() is not None:
                self._processes[thread] = _start()
            return self._processes[thread]


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "harness.documents.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ
        | {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,  # Ctrl-C is for the run, which ends its workers
    )


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with suppress(OSError), process:
        pass  # closes the pipes and waits
