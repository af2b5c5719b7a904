"""The selectors' tables in docs/results.md. All but `calibrated`'s figures come from ordinary runs."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.pools import real, run_pool
from harness.runs.records import BEST_SAMPLE, IN_THE_POOL
from metrics.scorers import F1Scorer
from metrics.statistics import ScoreSheet, bootstrap
from strategies.selectors.calibration.validation import cross_validate

POOLS = {
    "rotowire_corrected": {"team": "Rotowire, team", "player": "Rotowire, player"},
    "wikitabletext": {"table": "WikiTableText"},
    "wikibio": {"table": "WikiBio"},
    "e2e": {"table": "E2E"},
    "entities": {"table": "Entities"},
}
SELECTORS = ("first", "majority", "mbr", "consensus")
BEST_MODEL, FEW_LABELS = "best model", "100 labels"
RIVALS = ("first", BEST_MODEL, "majority", "mbr")
TITLES = {
    "first": "One sample",
    BEST_MODEL: "Best single model",
    "majority": "`majority`",
    "mbr": "TableMBR",
    "consensus": "`consensus`",
    "calibrated": "`calibrated`",
    BEST_SAMPLE: "Ceiling: best sample",
    IN_THE_POOL: "Ceiling: right cells in the pool",
}


class Pool(NamedTuple):
    """One gold table's figures. Estimates are by method, then by key."""

    title: str
    table: str
    whole: dict
    odd_half: dict
    models: list
    calibration_errors: dict

    def estimate(self, method, measure="em/f1"):
        if method == BEST_MODEL:
            return max(map(self.estimate, self.models), key=lambda found: found.mean, default=None)
        return self.whole[method][f"{self.table}/cell/{measure}"]

    def f1(self, method):
        found = self.estimate(method)
        return f"{found.mean:.1f}" if found else ""

    def lead_over(self, method):
        if not (other := self.estimate(method)):
            return ""
        lead = self.estimate("consensus") - other
        return "{:+.1f} ({:+.1f} to {:+.1f})".format(lead.mean, *lead.interval)

    def details(self, method):
        odd = self.odd_half[method][f"{self.table}/cell/em/f1"]
        means = [self.estimate(method, measure) for measure in ("em/precision", "em/recall", "chrf/f1")]
        interval = "{:.1f} to {:.1f}".format(*self.estimate(method).interval)
        return [interval, *(f"{found.mean:.1f}" for found in (*means, odd))]


def selectors():
    pools = [pool for name in POOLS for pool in _measured(name)]
    _print_by_pool(pools, [*RIVALS, "consensus", "calibrated", BEST_SAMPLE, IN_THE_POOL], Pool.f1)
    _print_by_pool(pools, RIVALS, Pool.lead_over)
    print_table(
        ["Pool", "Model", "F1"],
        [[pool.title, model, pool.f1(model)] for pool in pools for model in pool.models],
        texts=2,
    )
    print_table(
        ["Pool", "Spelling alone", "At most 100 labels", "Calibration error"],
        [
            [pool.title, pool.f1("first, respelt"), pool.f1(FEW_LABELS), f"{error:.3f}"]
            for pool in pools
            for name, error in pool.calibration_errors.items()
            if (name.lower() or "table") == pool.table
        ],
    )
    print_table(
        ["Pool", "Method", "F1, 95% interval", "Precision", "Recall", "chrF F1", "F1, odd half"],
        [
            [pool.title if method == "first" else "", TITLES[method], *pool.details(method)]
            for pool in pools
            for method in (*SELECTORS, "calibrated")
        ],
        texts=2,
    )


def _measured(name):
    with tempfile.TemporaryDirectory() as folder:
        found = {
            selector: list(run_pool(name, selector, Path(folder, selector)).predictions())
            for selector in (*SELECTORS, "oracle")
        }
    oracle = found.pop("oracle")
    models = sorted({model for outcome in oracle for model in outcome.alone})
    scores = {selector: [outcome.scores for outcome in outcomes] for selector, outcomes in found.items()}
    scores |= {model: [outcome.alone.get(model, {}) for outcome in oracle] for model in models}
    scores |= {top: [own.ceilings.get(top, {}) for own in oracle] for top in (BEST_SAMPLE, IN_THE_POOL)}
    whole, odd_half = (
        _estimates({method: _sheet(own[part]) for method, own in scores.items()})
        for part in (slice(None), slice(1, None, 2))
    )
    # These sheets have the examples in another order, so they are not paired with the others.
    scorer, examples = F1Scorer(align="name"), real(name)
    full, few = cross_validate(examples, scorer), cross_validate(examples, scorer, most=100)
    labelled = {method: full.sheets[method] for method in ("first, respelt", "calibrated")}
    whole |= _estimates(labelled | {FEW_LABELS: few.sheets["calibrated"]})
    odd_half |= _estimates({"calibrated": cross_validate(examples[1::2], scorer).sheets["calibrated"]})
    errors = full.calibration_errors
    return [Pool(title, table, whole, odd_half, models, errors) for table, title in POOLS[name].items()]


def _sheet(scores):
    sheet = ScoreSheet()
    for own in scores:
        sheet.add(own)
    return sheet


def _estimates(sheets):
    return dict(zip(sheets, bootstrap([sheet.columns() for sheet in sheets.values()]), strict=True))


def _print_by_pool(pools, methods, figure):
    lines = [[pool.title, *(figure(pool, method) for method in methods)] for pool in pools]
    print_table(["Pool", *map(TITLES.get, methods)], lines)


def print_table(header, lines, texts=1):
    rule = "|" + "---|" * texts + "--:|" * (len(header) - texts)
    top, *body = (f"| {' | '.join(line)} |" for line in (header, *lines))
    print(top, rule, *body, "", sep="\n")
