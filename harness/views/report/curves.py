"""Which runs lie on one curve."""

from collections.abc import Sequence
from typing import NamedTuple

from harness.views.report.comparison import Comparison
from harness.views.report.labels import Settings, labels

_AXES = {"n": "n", "beta": "utility.beta"}


class Curve(NamedTuple):
    label: str
    points: list[tuple[float, int]]
    """The setting's value, and the row of the comparison."""
    ceiling: bool


def curves(comparison: Comparison, settings: Sequence[Settings] | None = None) -> dict[str, list[Curve]]:
    """By axis: runs that are alike but for that setting. Settings that a run ignores do not split a curve."""
    summaries = [row.run.summary for row in comparison.rows]
    found: dict[str, list[Curve]] = {}
    for axis, key in _AXES.items():
        members: dict[int, tuple[float, Settings]] = {}
        for index, (summary, own) in enumerate(
            zip(summaries, settings or [s.settings for s in summaries], strict=True)
        ):
            used = {k: v for k, v in own.items() if summary.uses_utility or k.split(".")[0] != "utility"}
            if key in used and summary.complete and comparison.headline in comparison.rows[index].results:
                members[index] = used.pop(key) or round(summary.mean_samples, 1), used
        lines: dict[str, dict[float, int]] = {}
        for (index, (x, _)), label in zip(
            members.items(), labels([used for _, used in members.values()]), strict=True
        ):
            lines.setdefault(label, {}).setdefault(x, index)
        if any(len(points) > 1 for points in lines.values()):
            found[axis] = [
                Curve(label, sorted(points.items()), summaries[next(iter(points.values()))].uses_gold)
                for label, points in lines.items()
            ]
    return found
