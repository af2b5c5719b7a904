"""What 5 and 10 labels teach, on the odd half of each pool. All settings were chosen on the even half."""

import random
from collections import defaultdict
from statistics import fmean, stdev

import numpy as np

from benchmarks.pools import real
from benchmarks.results import print_table
from metrics.scorers import F1Scorer
from strategies.evidence.grounding import Grounding
from strategies.selectors.calibrated import Calibrated
from strategies.selectors.calibration import open_tables
from strategies.selectors.calibration.fitting import fit, graded, paired_tables
from strategies.selectors.calibration.offers import teaching_order, topics
from strategies.selectors.calibration.regression import Design, regress
from strategies.selectors.calibration.validation import Respelt
from strategies.selectors.choosing import choose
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
_DRAWS, _MOST_SCORED = 30, 200
_TITLES = {
    "best model": "Best single model",
    "mbr": "TableMBR",
    "consensus": "`consensus`",
    "first, respelt": "Spelling alone",
    "consensus, respelt": "Spelling and `consensus`",
    "calibrated": "`calibrated`",
}
_OPTIONS = 6000  # of each pool, for the prior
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
            tables = [choice.table for choice in choose(selector, self.pools[at])]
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

    def offered(self, labels, count):
        """From a random half of the examples: what the first ones offered gain over random ones of it."""
        choices = [choose(Consensus(), pools) for pools in self.pools]
        covered = [
            topics([c.found for c in own], [(c.found.name, blank) for c in own for blank in c.disputed])
            for own in choices
        ]
        for number in range(count):
            order = random.Random(f"offers {number}").sample(range(len(covered)), len(covered))
            job, others = order[::2], order[1::2][:_MOST_SCORED]
            first = teaching_order({at: covered[at] for at in job}, most=labels)
            ours, chance = (self.trial(own, others, False)["calibrated"] for own in (first, job[:labels]))
            yield fmean(ours.values()) - fmean(chance.values())


def few_labels():
    halves = {name: Half(name, ODD) for name in POOLS}
    for labels in (5, 10):
        trials = {
            name: list(half.draws(labels, _DRAWS, "report", _MOST_SCORED)) for name, half in halves.items()
        }
        gains = {name: _gains(own, halves[name].models) for name, own in trials.items()}
        gains["sum"] = {method: sum(gains[name][method] for name in BENCHMARKS) for method in _TITLES}
        lines = [
            [
                POOLS.get(name, "Sum of the five"),
                *(f"{gains[name][m].mean():+.1f}" for m in _TITLES),
                _error(gains[name]["calibrated"]),
            ]
            for name in (*BENCHMARKS, "sum", "entities")
        ]
        print_table([f"{labels} labels", *_TITLES.values(), "Standard error"], lines)
        print(f"{gains['sum']['calibrated'].mean() / gains['sum']['mbr'].mean():.2f} times TableMBR's gain\n")


def offers():
    halves = {name: Half(name, ODD) for name in POOLS}
    gains = {k: [np.array(list(half.offered(k, _DRAWS))) for half in halves.values()] for k in (5, 10)}
    lines = [[f"{k}", *(f"{own.mean():+.1f} ± {_error(own)}" for own in found)] for k, found in gains.items()]
    print_table(["Labels", *POOLS.values()], lines)


def _gains(trials, models):
    """Over one sample, in each trial. A pool's F1 is the mean over its tables."""
    f1 = {method: np.array([fmean(own[method].values()) for own in trials]) for method in trials[0]}
    f1["best model"] = max((f1[model] for model in models), key=np.mean) if len(models) > 1 else f1["first"]
    return {method: f1[method] - f1["first"] for method in _TITLES}


def _error(figures):
    return f"{stdev(figures) / len(figures) ** 0.5:.1f}"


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
    """The weights that `open_tables` starts from: those of all pools, then moved towards each kind's."""
    options = {name: _options(name) for name in POOLS}
    weights = [_pooled(options.values(), {})]
    for is_matrix in (True, False):
        own = [found for name, found in options.items() if name.startswith("rotowire") == is_matrix]
        weights.append(_pooled(own, weights[0]))
    print(
        *(f'    "{name}": ({weights[1][name]:.2f}, {weights[2][name]:.2f}),' for name in weights[0]), sep="\n"
    )


def _pooled(pools, start):
    designs, right = zip(*(table for own in pools for table in own), strict=True)
    return regress(designs, np.concatenate(right), start).weights


def _options(name):
    """Features and outcomes in the even half, seen through the spelling and counts of 5 or 10 labels."""
    examples, cases = real(name)[EVEN::2], []
    for number in range(24):
        drawn = random.Random(f"prior {number}").sample(examples, min(len(examples), 40))
        labels = 10 if number % 2 else 5
        models = {model.name: model for model in fit(drawn[:labels], least=1).tables}
        for table, pairs in paired_tables(drawn[labels:]).items():
            spelling, trust = models[table].spelling, models[table].trust
            cases += [(trust, case) for case in graded(pairs, spelling, trust.contest)]
    share = min(1, _OPTIONS / sum(len(case.right) for _, case in cases))
    found = []
    for trust, (pool, contest, _, right) in random.Random(0).sample(cases, round(share * len(cases))):
        features = open_tables.design_of(pool, contest, [], trust.counts, trust.documents).features
        found.append(
            (Design({key: features.get(key, 0 * right) for key in open_tables.PRIORS["record"]}, {}), right)
        )
    return found
