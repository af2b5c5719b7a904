"""What 5 and 10 labels teach, on the odd half of each pool. All settings were chosen on the even half."""

import random
from collections import defaultdict
from statistics import fmean

import numpy as np

from benchmarks.pools import real
from metrics.scorers import F1Scorer
from strategies.evidence.grounding import Grounding
from strategies.selectors.calibrated import Calibrated
from strategies.selectors.calibration import open_tables
from strategies.selectors.calibration.fitting import fit, graded, paired_tables
from strategies.selectors.calibration.regression import Design, regress
from strategies.selectors.calibration.validation import Respelt
from strategies.selectors.consensus import Consensus
from strategies.selectors.ranking import First, MinimumBayesRisk

BENCHMARKS = {
    "rotowire": "Rotowire",
    "rotowire_corrected": "Corrected Rotowire",
    "wikitabletext": "WikiTableText",
    "wikibio": "WikiBio",
    "e2e": "E2E",
}
POOLS = BENCHMARKS | {"entities": "Entities"}
EVEN, ODD = 0, 1
_SCORER = F1Scorer(["em"], "name")


class Half:
    """Half of a pool, with the scores of the methods that need no labels."""

    def __init__(self, name, half):
        self.examples = real(name)[half::2]
        self.pools = [candidates.pools(Grounding(text)) for text, candidates, _ in self.examples]
        everything = range(len(self.examples))
        selectors = {"first": First(), "mbr": MinimumBayesRisk(), "consensus": Consensus()}
        self.models = sorted({sample.model for own in self.examples for sample in own.candidates.samples})
        selectors |= {model: _alone(model) for model in self.models}
        self.fixed = {method: self.scores(selector, everything) for method, selector in selectors.items()}

    def scores(self, selector, positions):
        found = {}
        for at in positions:
            results = map(selector, self.pools[at])
            tables = [
                getattr(result, "rows", None).table if hasattr(result, "ballot") else result
                for result in results
            ]
            scores = _SCORER(tables, self.examples[at].gold)
            found[at] = {key.split("/")[0]: f1 for key, f1 in scores.items() if key.endswith("cell/em/f1")}
        return found

    def trial(self, labelled, others, spelling=True):
        """Each method's cell F1 by table, on those of the other examples whose text is not a label's."""
        calibration = fit([self.examples[at] for at in labelled], least=1)
        texts = {self.examples[at].text for at in labelled}
        others = [at for at in others if self.examples[at].text not in texts]
        taught = {"calibrated": Calibrated(calibration)}
        if spelling:
            taught["first, respelt"] = Respelt(calibration, First())
            taught["consensus, respelt"] = Respelt(calibration, Consensus())
        scores = self.fixed | {method: self.scores(selector, others) for method, selector in taught.items()}
        return {method: _means([own[at] for at in others]) for method, own in scores.items()}

    def draws(self, labels, count, seed, most=None, spelling=True):
        for number in range(count):
            order = list(range(len(self.examples)))
            random.Random(f"{seed} {labels} {number}").shuffle(order)
            yield self.trial(order[:labels], order[labels:][:most], spelling)


def _alone(model):
    def select(pool):
        own = (
            table for sample, table in zip(pool.samples, pool.tables, strict=True) if sample.model == model
        )
        return next(own, pool.tables[0].with_cells(()))

    return select


def _means(scores):
    by_table = defaultdict(list)
    for own in scores:
        for table, score in own.items():
            by_table[table].append(score)
    return {table: fmean(own) for table, own in by_table.items()}


def prior():
    """One set of weights for all pools, which sees 5 or 10 labels only through their spelling and counts."""
    weights = fitted_prior()
    print("PRIOR = {", *(f'    "{name}": {weight:.2f},' for name, weight in weights.items()), "}", sep="\n")


def fitted_prior(names=POOLS):
    designs, right = [], []
    for name in names:
        examples, own = real(name)[EVEN::2], []
        for number in range(24):
            drawn = random.Random(f"prior {number}").sample(examples, min(len(examples), 40))
            labels = 10 if number % 2 else 5
            models = {model.name: model for model in fit(drawn[:labels], least=1).tables}
            for table, pairs in paired_tables(drawn[labels:]).items():
                spelling, trust = models[table].spelling, models[table].trust
                own += [(trust, case) for case in graded(pairs, spelling, trust.contest)]
        # The same number of options from each, and from each Rotowire half as many.
        share = min(
            1, (3000 if name.startswith("rotowire") else 6000) / sum(len(case.right) for _, case in own)
        )
        for trust, (pool, contest, _, hits) in random.Random(0).sample(own, round(share * len(own))):
            features = open_tables.design_of(pool, contest, [], trust.counts, trust.documents).features
            designs.append(Design({key: features.get(key, 0 * hits) for key in open_tables.PRIOR}, {}))
            right.append(hits)
    return regress(designs, np.concatenate(right), {}).weights
