"""LiveSum's scores (Deng et al. 2024): how well events were counted."""

import math
import re
from collections.abc import Iterable, Sequence
from statistics import fmean

from metrics.errors import require
from metrics.table import Table

LEVELS = {
    "easy": ("Goals", "Red Cards"),
    "medium": ("Yellow Cards", "Corner Kicks", "Free Kicks", "Offsides"),
    "hard": ("Shots", "Fouls"),
}
_FILLER = {"team", "total", "kick", "card", "side", "committed", "scored", "number", "of"}
_COUNT = re.compile(r"\d{1,9}(\.\d+)?")


def match_name(name: str, known: Iterable[str]) -> str | None:
    """The known name that this one spells differently: "Goal" for "Goals", "home" for "Home Team"."""
    # A remark in brackets may stand on either side: "Home Team (Rovers)", "Rovers (Home)".
    for reading in (name, re.sub(r"\(.*\)", "", name), *re.findall(r"\((.*)\)", name)):
        for candidate in known:
            if _stem(candidate) == _stem(reading):
                return candidate
    return None


def _stem(name: str) -> str:
    words = [word.removesuffix("s") for word in re.findall(r"[^\W_]+", name.casefold())]
    joined = "".join(word for word in words if word not in _FILLER) or "".join(words)
    return re.sub(r"(?<=.)(kick|card|team|side)$", "", joined)


class CountScorer:
    """Accuracy, RMSE and MAE by difficulty. `avg` is the mean of the levels, `all` is over the cells."""

    signature = "counts"

    def __call__(self, predicted: Sequence[Table], gold: Sequence[Table]) -> dict[str, float]:
        events = [event for level in LEVELS.values() for event in level]
        teams = gold[0].rows if len(gold) == 1 else ()
        truth = _counts(gold, teams, events)
        require(
            teams and len(truth) == len(teams) * len(events),
            f"scorer=counts needs one gold table with a number for each of {', '.join(events)}",
        )
        guess = max((_counts([table], teams, events) for table in reversed(predicted)), key=len, default={})
        scores: dict[str, float] = {}
        for level, names in {**LEVELS, "all": events}.items():
            slots = [(team, event) for team in teams for event in names]
            errors = [abs(guess.get(slot, 0) - truth[slot]) for slot in slots]
            scores[f"{level}/accuracy"] = 100 * fmean(guess.get(slot) == truth[slot] for slot in slots)
            scores[f"{level}/rmse"] = math.sqrt(fmean(error**2 for error in errors))
            scores[f"{level}/mae"] = fmean(errors)
        for measure in ("accuracy", "rmse", "mae"):
            scores[f"avg/{measure}"] = fmean(scores[f"{level}/{measure}"] for level in LEVELS)
        return scores


def _counts(
    tables: Sequence[Table], teams: Sequence[str], events: Sequence[str]
) -> dict[tuple[str, str], float]:
    counts: dict[tuple[str, str], float] = {}
    for table in tables:
        as_team = {name: match_name(name, teams) for name in table.rows + table.columns}
        as_event = {name: match_name(name, events) for name in table.rows + table.columns}
        for row, column, value in table.cells:
            team = as_team.get(row) or as_team.get(column)  # some models turn the table on its side
            event = as_event.get(column) or as_event.get(row)
            if team and event and _COUNT.fullmatch(value):
                counts.setdefault((team, event), float(value))
    return counts
