"""Name runs by the settings in which they differ."""

from collections.abc import Sequence
from os.path import abspath, commonpath, relpath
from pathlib import Path
from typing import Any

from harness.runs.settings import Settings, show, source
from harness.views.comparison.entrants import Entrant

_FIRST = ("dataset", "model", "generator", "selector", "utility", "scorer")
_NO_EFFECT = {
    "store",
    "budget",
    "export",
    "dry_run",
    "logger",
    "limit",
    "workers",
    "api_key_env",
    "concurrency",
    "timeout",
    "retries",
    "tier",
    "requests_per_minute",
    "tokens_per_minute",
    "prompt_caching",
    "priced_as",
    "stop_on_failures",
}


def give_labels(rows: Sequence[Entrant], references: Sequence[Entrant]) -> None:
    names = labels([row.naming_settings for row in rows])
    folders = [row.run.folder.name for row in rows]
    above = commonpath([abspath(row.run.folder) for row in rows])  # so that moving them all renames none
    for row, name, folder in zip(rows, names, folders, strict=True):
        place = folder if folders.count(folder) == 1 else Path(relpath(row.run.folder, above)).as_posix()
        row.label = name if names.count(name) == 1 else f"{name} ({place})"
        if has_uneven_pools(row):
            row.label += f" ({row.run.summary.mean_samples:.3g} samples on average)"
    sources = differences([source(entrant.settings) for entrant in (*references, *rows)])
    for entrant, own in zip(references, sources, strict=False):
        what = (
            f"{entrant.name} alone"
            if entrant.kind == "model"
            else f"{entrant.name} n={entrant.settings['n']}"
        )
        entrant.label = " ".join([*_terms(own), what])
        if entrant.coverage < 1:
            entrant.label += f" (on {int(1000 * entrant.coverage) / 10:g}% of the examples)"


def has_uneven_pools(row: Entrant) -> bool:
    """Whether many examples had fewer samples than its n says."""
    summary = row.run.summary
    answered = summary.examples - summary.counts["too_long"]
    return (
        summary.complete
        and summary.counts["samples"] < 0.9 * answered * row.settings["n"]
        and row.settings["n"] > 1
    )


def labels(runs: Sequence[Settings]) -> list[str]:
    return [
        " ".join(_terms(own)) or (f"selector={run['selector']}" if "selector" in run else "n=1")
        for run, own in zip(runs, differences(runs), strict=True)
    ]


def labels_of_groups(groups: Sequence[Sequence[Entrant]]) -> list[str]:
    """By the settings that each group's runs share, where those of another differ."""
    shared = [
        {
            key: value
            for key, value in first.settings.items()
            if all(r.settings.get(key) == value for r in others)
        }
        for first, *others in groups
    ]
    return [" ".join(_terms(own)) for own in differences(shared)]


def _terms(settings: Settings) -> list[str]:
    shown = {key: show(value) for key, value in settings.items()}
    return [f"{key}={value if len(value) <= 80 else '…' + value[-79:]}" for key, value in shown.items()]


def differences(runs: Sequence[Settings]) -> list[dict[str, Any]]:
    """A setting counts only among the runs that share its group's option: mbr's are no news beside first."""
    keys = [
        key
        for key in dict.fromkeys(key for run in runs for key in run)
        if _NO_EFFECT.isdisjoint(key.split("."))
    ]
    keys.sort(key=lambda key: _FIRST.index(group) if (group := key.split(".")[0]) in _FIRST else len(_FIRST))
    parts: list[dict[str, Any]] = [{} for _ in runs]
    for key in keys:
        option = key.split(".")[0] if "." in key and key not in ("utility.beta", "generator.shots") else None
        peers: dict[Any, set[str]] = {}
        for run in runs:
            if key in run:
                peers.setdefault(option and run.get(option), set()).add(show(run[key]))
        for run, part in zip(runs, parts, strict=True):
            if key in run and len(peers[option and run.get(option)]) > 1:
                part[key] = run[key]
    return parts
