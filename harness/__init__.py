"""Turn text into tables with LLMs, and measure how well that works. See docs/python.md."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harness.api import accuracy, dry_run, extract, run, score, select, to_frames
    from harness.frames import from_pandas, to_pandas
    from harness.runs.folder import Run
    from metrics.errors import InputError
    from metrics.table import Table

__all__ = [
    "InputError",
    "Run",
    "Table",
    "accuracy",
    "dry_run",
    "extract",
    "from_pandas",
    "run",
    "score",
    "select",
    "to_frames",
    "to_pandas",
]
_ROOT = Path(__file__).resolve().parents[1]
_HOMES = {
    "InputError": "metrics.errors",
    "Table": "metrics.table",
    "Run": "harness.runs.folder",
    "from_pandas": "harness.frames",
    "to_pandas": "harness.frames",
}


def __getattr__(name: str) -> Any:
    # Nothing may be imported before `harness.commands` has put the import path in order.
    if name not in __all__:
        raise AttributeError(f"module 'harness' has no attribute {name!r}")
    for package in ("conf", "metrics", "strategies"):
        found = find_spec(package)
        if found and found.origin and Path(found.origin).resolve().parent != _ROOT / package:
            raise ImportError(f"{found.origin} hides table-harness's own `{package}` package: rename it")
    return getattr(import_module(_HOMES.get(name, "harness.api")), name)
