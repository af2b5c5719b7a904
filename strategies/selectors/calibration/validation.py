"""What a calibration is worth on examples that it was not fitted on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from metrics.scorers import Scorer
from metrics.statistics import ScoreSheet, calibration_error
from metrics.table import Table
from strategies.evidence.grounding import Grounding
from strategies.selectors.base import Pool, Selector
from strategies.selectors.calibrated import Calibrated
from strategies.selectors.calibration.calibration import Calibration
from strategies.selectors.calibration.fitting import Labelled, fit
from strategies.selectors.choosing import choose
from strategies.selectors.consensus import Consensus
from strategies.selectors.ranking import First, MinimumBayesRisk
from strategies.tables.building import Selection


class Validation(NamedTuple):
    sheets: dict[str, ScoreSheet]
    """By method, with the examples in one order."""
    calibration_errors: dict[str, float]
    """By table, over the selected cells."""


def cross_validate(
    examples: Sequence[Labelled], scorer: Scorer, folds: int = 5, most: int | None = None
) -> Validation:
    """Each fold is fitted on the others, or on `most` of their examples. Copies of a text share a fold."""
    fold_of = {text: number % folds for number, text in enumerate(dict.fromkeys(e.text for e in examples))}
    sheets: defaultdict[str, ScoreSheet] = defaultdict(ScoreSheet)
    chances: defaultdict[str, list[tuple[float, bool]]] = defaultdict(list)
    for fold in range(folds):
        others = [example for example in examples if fold_of[example.text] != fold]
        start = fold * len(others) // folds
        calibration = fit((others[start:] + others[:start])[:most], least=1)
        methods: dict[str, Selector] = {
            "first": First(),
            "mbr": MinimumBayesRisk(),
            "consensus": Consensus(),
            "first, respelt": Respelt(calibration, First()),
            "calibrated": Calibrated(calibration),
        }
        for text, candidates, gold in (example for example in examples if fold_of[example.text] == fold):
            pools = candidates.pools(Grounding(text))
            for name, selector in methods.items():
                choices = choose(selector, pools)
                sheets[name].add(scorer([choice.table for choice in choices], gold))
                for choice in choices:
                    for truth in (
                        set(table.cells) for table in gold if table.cells and table.key == choice.table.key
                    ):
                        chances[choice.table.name] += [
                            (p, cell in truth) for cell, p in choice.probabilities.items()
                        ]
    errors = {name: calibration_error(*np.array(pairs).T) for name, pairs in chances.items() if pairs}
    return Validation(dict(sheets), errors)


@dataclass(frozen=True)
class Respelt:
    """What spelling alone gives a selector that knows no labels."""

    calibration: Calibration
    selector: Selector

    def __call__(self, pool: Pool) -> Table | Selection:
        model = self.calibration.model_for(pool.ballot.model.table)
        return self.selector(replace(pool, ballot=model.spelling.ballot(pool.ballot)) if model else pool)
