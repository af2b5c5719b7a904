"""Which documents to offer for checking first, so that few checks teach much."""

from math import ceil

from harness.corrections.ledger import Ledger
from harness.runs.folder import PREDICTIONS, Run
from harness.runs.records import Prediction
from strategies.selectors.calibration.offers import teaching_order, topics

MOST = 20
_LOOKED_AT = 500  # documents: the best of these teach about as much as the best of all


def offers(run: Run, ledger: Ledger) -> list[str]:
    """Ids, the best first. None is checked, the audit's, or of a kind that teaching cannot learn from."""
    size, labels, audited = run.summary.examples, ledger.labels(), ledger.drawn
    spread = set(range(0, size, ceil(size / _LOOKED_AT)))
    unchecked = {
        str(own.id): topics(own.tables, own.disputed)
        for own in (prediction.own for prediction in run.records(PREDICTIONS, Prediction, spread))
        if own.status in ("ok", "unsure") and own.parts == 1
        if str(own.id) not in labels and str(own.id) not in audited
    }
    checked = (
        {(rows.name, column or row, False) for rows in label.tables for row, column, _ in rows.table.cells}
        for key, label in labels.items()
        if key not in audited
    )
    return teaching_order(unchecked, checked, MOST)
