from dataclasses import replace
from pathlib import Path

from strategies.selectors.base import Pool, Selection
from strategies.selectors.calibration.calibration import Calibration, fingerprint
from strategies.selectors.consensus import Consensus
from strategies.selectors.line_up import line_up
from strategies.selectors.maximizer import from_probabilities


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

    def __call__(self, pool: Pool) -> Selection:
        model = self.calibration.model_for(pool.model_table)
        if model is None or not pool.votes:
            return self._unlabelled(pool)
        ballot = line_up(pool.tables, model.spelling)
        chances = model.probabilities(pool, ballot)
        chosen = from_probabilities(chances, ballot.slots, model.unseen, self.beta).tolist()
        probabilities = {ballot.cells[index]: float(chances[index]) for index in chosen}
        table = replace(pool.build(probabilities, ballot.row_votes), name=model.name or pool.model_table.name)
        return Selection(table, ballot.counts(), probabilities)


def from_file(path: str, beta: float = 1.0, skip_fitted: bool = False) -> Calibrated:
    return Calibrated(Calibration.load(Path(path).expanduser()), beta, skip_fitted)
