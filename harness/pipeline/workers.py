"""Spread a large run's batches over the machine's cores.

Workers are forked, so they start at once and see all that the run has loaded and the sweep has kept.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import Any, TypeVar

from metrics.errors import InputError

T = TypeVar("T")
R = TypeVar("R")
_MOST = 8  # beyond that, the one process that writes the results is the limit
_work: Callable[[Any], Any]
"""Set in a worker only."""


def usable_workers(wanted: int | None) -> int:
    """1 where forking is unsafe: off Linux, in a launcher's worker, or beside the caller's threads."""
    is_alone = all(thread.daemon or thread is threading.main_thread() for thread in threading.enumerate())
    if sys.platform != "linux" or not is_alone or multiprocessing.parent_process():
        return 1
    return wanted or min(_MOST, len(os.sched_getaffinity(0)))


def mapping_over(workers: int) -> Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]:
    """A `map` that uses so many processes."""
    return partial(in_workers, workers=workers) if workers > 1 else map


def in_workers(work: Callable[[T], R], items: Iterable[T], workers: int) -> Iterator[R]:
    """The results in order. Few are under way at a time, so memory stays bounded."""
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, (work,))
    under_way: deque[Future[R]] = deque()
    try:
        for item in items:
            under_way.append(pool.submit(_call, item))
            if len(under_way) > 2 * workers:
                yield under_way.popleft().result()
        yield from (future.result() for future in under_way)
    except BrokenProcessPool as error:
        raise InputError("a worker process was killed, perhaps for lack of memory: try workers=1") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    for stop in (signal.SIGINT, signal.SIGHUP):  # the run ends its workers itself
        signal.signal(stop, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(item: Any) -> Any:
    return _work(item)
