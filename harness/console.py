"""The terminal. Users' and models' text is never read as markup or control codes."""

import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LOG_EVERY = 15  # seconds between progress lines where there is no terminal


def plain(text: object) -> str:
    return _CONTROL.sub("\ufffd", str(text))


def note(message: object) -> None:
    print(plain(message), file=sys.stderr, flush=True)


def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    out = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not out.is_terminal:
        out.width = 400  # a file or pipe has no edge to wrap at
    return out


@contextmanager
def progress(
    title: str, total: int, detail: Callable[[], str] = str, show: bool = True
) -> Iterator[Callable[[], None]]:
    """Yields the function to call after each example. `detail` is shown live beside the bar."""

    done, ended = 0, threading.Event()

    def advance() -> None:
        nonlocal done
        done += 1

    def log() -> None:
        while not ended.wait(_LOG_EVERY):
            note(f"{title} {done}/{total} {detail()}")

    if show and sys.stderr.isatty():
        from rich.console import Group
        from rich.live import Live
        from rich.progress import MofNCompleteColumn, Progress
        from rich.text import Text

        bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn())
        task = bar.add_task(title, total=total)

        def picture() -> Any:
            bar.update(task, completed=done)
            return Group(bar, Text(plain(detail()), "dim")) if detail() else bar

        with Live(console=console(stderr=True), get_renderable=picture):
            yield advance
        return
    if show:
        threading.Thread(target=log, daemon=True).start()
    try:
        yield advance
    finally:
        ended.set()
