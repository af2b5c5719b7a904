from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from weakref import WeakKeyDictionary

from strategies.selectors.base import Pool
from strategies.selectors.calibration.calibration import Calibration
from strategies.selectors.calibration.open_tables import select_by_expected_f
from strategies.selectors.calibration.schema_tables import SchemaModel, select_rows_first
from strategies.selectors.calibration.spelling import AS_WRITTEN
from strategies.selectors.consensus import Consensus
from strategies.tables.ballot import Ballot
from strategies.tables.building import Selection
from strategies.tables.nested_ballot import NestedBallot
from strategies.task import fingerprint


class Calibrated:
    """Respell the samples as the labels would, then build the table with the highest expected F-beta.

    A kind of table that the labels do not have is left to `Consensus`.
    """

    uses_labels = True

    def __init__(self, calibration: Calibration, beta: float = 1.0, skip_fitted: bool = False) -> None:
        self.calibration, self.beta, self.skip_fitted = calibration, beta, skip_fitted
        self._unlabelled = Consensus(beta)
        self._nested = WeakKeyDictionary[Ballot, Ballot]()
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
        if (ballot := self._respelt(pool.ballot)) is not pool.ballot:
            pool = replace(pool, ballot=ballot)
        if model is None or not ballot.seats:
            return self._unlabelled(pool)
        contest = model.trust.contest(pool)
        chances = contest.shared_out(model.trust.chances(pool, contest))
        if isinstance(model.trust, SchemaModel):
            return select_rows_first(contest, chances, self.beta)
        rows, _, lines, _ = select_by_expected_f(contest, chances, model.unseen, self.beta)
        probabilities = dict(zip((option for _, option in contest.options), chances.tolist(), strict=True))
        return Selection(rows.with_rows(rows.columns, rows.rows, model.name), ballot, lines, probabilities)

    def _respelt(self, ballot: Ballot) -> Ballot:
        """A child's rows must vote under the very ballot that its parent was selected on."""
        if known := self._nested.get(ballot):
            return known
        model = self.calibration.model_for(ballot.model.table)
        spelling = model.spelling if model else AS_WRITTEN
        if not isinstance(ballot, NestedBallot):
            return spelling.ballot(ballot)
        respelt = spelling.ballot(ballot, ballot.parent and self._respelt(ballot.parent))
        if respelt is not ballot:
            self._nested[ballot] = respelt
        return respelt


def from_file(path: str, beta: float = 1.0, skip_fitted: bool = False) -> Calibrated:
    return Calibrated(Calibration.load(Path(path).expanduser()), beta, skip_fitted)
