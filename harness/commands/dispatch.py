"""The command line: errors are short, and the exit code says what happened."""

import gc
import io
import os
import signal
import sys
from collections.abc import Callable
from importlib import import_module

from harness.console import note
from metrics.errors import InputError

COMMANDS = (
    *("extract", "review", "compare", "tune", "calibrate"),
    *("train", "export", "bundle", "rebuild", "dashboard"),
)
BAD_INPUT, INCOMPLETE, ALL_FAILED, DIFFERENT, INTERRUPTED = 1, 3, 4, 5, 130


class Reported(Exception):
    """A failure that the user has already been told about."""

    def __init__(self, code: int) -> None:
        super().__init__(code)
        self.code = code


def dispatch(arguments: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal without † or é must not fail the run
    gc.set_threshold(50_000, 20, 100)  # the process is ours, and most of what it makes has no cycles
    for stop in signal.Signals:  # so that it clears up as after Ctrl-C, unless under nohup
        if stop.name in ("SIGTERM", "SIGHUP") and signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, signal.default_int_handler)
    named = bool(arguments) and arguments[0] in COMMANDS
    name, rest = (arguments[0], arguments[1:]) if named else ("run", arguments)
    try:
        with_short_errors(lambda: import_module(f"harness.commands.{name}").main(rest))
    except Reported as failure:
        return failure.code
    except KeyboardInterrupt:
        note("Interrupted. Every sample received is stored; the same command goes on from there.")
        sys.stdout.flush()
        os._exit(INTERRUPTED)  # without waiting for the threads of a model or logger
    return 0


def with_short_errors(work: Callable[[], object]) -> None:
    try:
        work()
    except InputError as error:
        note(f"error: {error}")
        raise Reported(BAD_INPUT) from None
    except OSError as error:
        note(f"error: {error.filename or 'cannot write'}: {error.strerror or error}")
        raise Reported(BAD_INPUT) from None
