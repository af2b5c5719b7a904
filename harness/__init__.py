"""Turn text into tables with LLMs, and measure how well that works. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harness.api import dry_run, extract, run, score, select
    from harness.frames import from_pandas, to_pandas
    from harness.runs.folder import Run
    from metrics.errors import InputError
    from metrics.table import Table

__all__ = [
    "InputError",
    "Run",
    "Table",
    "dry_run",
    "extract",
    "from_pandas",
    "run",
    "score",
    "select",
    "to_pandas",
]
_HOMES = {
    "InputError": "metrics.errors",
    "Table": "metrics.table",
    "Run": "harness.runs.folder",
    "from_pandas": "harness.frames",
    "to_pandas": "harness.frames",
}


def __getattr__(name: str) -> Any:
    # Nothing may be imported before `__main__` has put the import path in order.
    if name not in __all__:
        raise AttributeError(f"module 'harness' has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, "harness.api")), name)
