"""One event loop for the process, on a thread of its own.

litellm wants a single loop, and a notebook's thread already runs another.
"""

import asyncio
import os
import threading
from collections.abc import Coroutine
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="sampling", daemon=True).start()
    return loop


def run_to_end(work: Coroutine[Any, Any, T]) -> T:
    """Ctrl-C cancels the work, and waits a moment for it to let go of its files."""
    ended = threading.Event()

    async def watched() -> T:
        try:
            return await work
        finally:
            ended.set()

    future = asyncio.run_coroutine_threadsafe(watched(), _loop(os.getpid()))
    try:
        while not ended.wait(0.1):  # in steps, since a signal may land on another thread
            pass
    except KeyboardInterrupt:
        future.cancel()
        ended.wait(2)
        raise
    return future.result()
