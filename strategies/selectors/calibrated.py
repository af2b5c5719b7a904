from collections.abc import Collection
from pathlib import Path

import numpy as np

from metrics.similarity import Array, Indices
from strategies.selectors.base import Pool
from strategies.selectors.calibration.calibration import Calibration, fingerprint
from strategies.selectors.calibration.features import Contest
from strategies.selectors.consensus import Consensus
from strategies.selectors.maximizer import from_probabilities
from strategies.tables.building import Selection, build, standing_lines


class Calibrated:
    """Respell the samples as the labels would, then build the table with the highest expected F-beta.

    A kind of table that the labels do not have is left to `Consensus`.
    """

    uses_labels = True

    def __init__(self, calibration: Calibration, beta: float = 1.0, skip_fitted: bool = False) -> None:
        self.calibration, self.beta, self.skip_fitted = calibration, beta, skip_fitted
        self._unlabelled = Consensus(beta)
        self._fitted_on = frozenset(calibration.fitted_on)

    def was_fitted_on(self, text: str) -> bool:
        return fingerprint(text) in self._fitted_on

    def remarks(self, usable: float, drawn: float, models: Collection[str]) -> list[str]:
        return [
            f"The calibration was fitted {difference}. Its probabilities may be off: calibrate on a like run."
            for difference in self.calibration.differences(usable, drawn, models)
        ]

    def __call__(self, pool: Pool) -> Selection:
        model = self.calibration.model_for(pool.ballot.model.table)
        if model is None or not any(table.cells for table in pool.tables):
            return self._unlabelled(pool)
        ballot = model.spelling.ballot(pool)
        contest = Contest(ballot)
        chances = model.probabilities(pool, contest)
        leaders = _likeliest_of_each_seat(chances, contest.seats)
        filled = np.minimum(np.bincount(contest.seats, chances), 1)
        chosen = leaders[from_probabilities(chances[leaders], filled, model.unseen, self.beta)].tolist()
        selection = build(ballot, dict(contest.options[index] for index in chosen), standing_lines(ballot))
        rows = selection.rows
        return selection._replace(
            rows=rows.with_rows(rows.columns, rows.rows, model.name),
            probabilities={contest.options[index][1]: float(chances[index]) for index in chosen},
        )


def _likeliest_of_each_seat(chances: Array, seats: Indices) -> Indices:
    """`seats` is in ascending order."""
    by_seat_then_chance = np.lexsort((-chances, seats))
    return by_seat_then_chance[np.flatnonzero(np.diff(seats, prepend=-1))]


def from_file(path: str, beta: float = 1.0, skip_fitted: bool = False) -> Calibrated:
    return Calibrated(Calibration.load(Path(path).expanduser()), beta, skip_fitted)
