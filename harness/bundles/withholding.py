"""What stays on the author's machine: keys, addresses, and the paths that no table shows."""

import re
from collections.abc import Collection, Sequence
from pathlib import PureWindowsPath
from typing import Any

from msgspec.structs import replace

from harness.runs.records import Summary
from metrics.errors import require

WITHHELD = "(withheld)"
_SECRET = re.compile(
    r"(^|\.)key$|(api|access|private)_?key$|[._]token$"
    r"|secret|password|credential|authorization|[._]headers\b",
    re.IGNORECASE,
)
_FILE = re.compile(
    r"dataset\.(path|text_path|gold|examples)|generator\.(path|schema|template)|selector\.path"
)
_ADDRESS = re.compile(r".*\.(api_base|base_url)")


class Withholding:
    def __init__(self, summaries: Sequence[Summary], laid_out: Collection[str]) -> None:
        """Tables show the settings that they are `laid_out` by, and those in which runs differ."""
        values: dict[str, set[str]] = {}
        for summary in summaries:
            for key, value in summary.settings.items():
                values.setdefault(key, set()).add(repr(value))
        self._shown = {key for key, found in values.items() if len(found) > 1}.union(laid_out)
        self.kept: dict[str, None] = {}
        """The addresses and absolute paths that had to stay."""

    def summary(self, summary: Summary) -> Summary:
        """Its notes and its reason for stopping may quote a provider or name a file."""
        return replace(
            summary,
            settings={key: self._value(key, value) for key, value in summary.settings.items()},
            stop_reason=summary.stop_reason and "the bundled run stopped before it had all its samples",
            notes=[],
            skipped=[],
            teaching=[],
            schema=None,
        )

    def config(self, node: dict[str, Any], prefix: str = "") -> dict[str, Any]:
        return {
            key: self.config(value, f"{prefix}{key}.")
            if isinstance(value, dict)
            else self._value(f"{prefix}{key}", value)
            for key, value in node.items()
        }

    def _value(self, key: str, value: Any) -> Any:
        if isinstance(value, list) and key == "dataset.path":
            return [self._value(key, item) for item in value]
        if not (value and isinstance(value, str)):
            return value
        if key == "store" or key.startswith("logger."):
            return WITHHELD
        if _SECRET.search(key):
            require(key not in self._shown, f"the runs differ in {key}, so their tables would give it away")
            return WITHHELD
        is_address = _ADDRESS.fullmatch(key)
        if key not in self._shown and is_address:
            return WITHHELD
        if key not in self._shown and _FILE.fullmatch(key):
            return PureWindowsPath(value).name  # which takes either slash
        if is_address or (PureWindowsPath(value).root and key != "dataset.description"):
            self.kept[f"{key}={value}"] = None
        return value
