"""The command line: errors are short, and the exit code says what happened."""

import io
import os
import sys
from collections.abc import Callable
from importlib import import_module

from harness.console import note
from metrics.errors import InputError

COMMANDS = ("compare", "calibrate", "export", "dashboard")
BAD_INPUT, INCOMPLETE, INTERRUPTED = 1, 3, 130


class Reported(Exception):
    """A failure that the user has already been told about."""

    def __init__(self, code: int) -> None:
        super().__init__(code)
        self.code = code


def dispatch(arguments: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal without † or é must not fail the run
    named = bool(arguments) and arguments[0] in COMMANDS
    command = import_module(f"harness.commands.{arguments[0] if named else 'run'}")
    try:
        with_short_errors(lambda: command.main(arguments[named:]))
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
