"""Simulated audits of the real pools: how often the intervals hold the truth, and forecasts come true."""

import tempfile
from collections import defaultdict
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

import numpy as np
from scipy.stats import beta

from benchmarks.pools import run_pool
from harness.corrections.audit_cells import count_cells
from metrics.shares import ClusterSample, Sizes
from strategies.tables.rows import Rows

POOLS = ("rotowire", "rotowire_corrected", "wikitabletext", "wikibio", "e2e", "entities")
SELECTORS = ("consensus", "first")
SIZES = (5, 10, 20, 50, 100)
AUDITS, FORECASTS = 4000, 200
LEAST_AUDITS = 1000
"""A rare column has a figure in few audits. Below so many, it counts only in the pooled coverage."""
COPIES = (1, 100)
"""Each pool as it is, and as a job a hundred times its size, in which no sample is near a census."""
SEED = 2027


class Outcome(NamedTuple):
    """Of one share, over the audits that have a figure for it."""

    is_overall: bool
    audits: int
    coverage: float
    naive_coverage: float
    width: float
    naive_width: float
    spread: float
    """Of the middle 95% of the estimates: the width that would do for someone who knew the whole pool."""


class Pool:
    """Each document's errors and cells, by kind of error and column. The column None is all of them."""

    def __init__(self, name, selector):
        with tempfile.TemporaryDirectory() as folder:
            run = run_pool(name, selector, Path(folder, "run"))
            documents = list(map(_counted, run.examples(), run.predictions()))
        self.name, self.selector, self.size = name, selector, len(documents)
        self.counts = defaultdict(lambda: np.zeros((2, self.size)))
        for at, document in enumerate(documents):
            for place, own in document.items():
                for column in (None, place.key):
                    self.counts["wrong", column][:, at] += own.wrong, own.filled
                    self.counts["missed", column][:, at] += own.missed, own.due

    def draw(self, rng, size, copies):
        return rng.choice(self.size * copies, size, replace=False) % self.size

    def sample(self, kind, column, drawn, copies):
        """As an audit has it: only the sizes of the method's answers are known for all documents."""
        errors, cells = self.counts[kind, column]
        sizes = Sizes(copies * cells.sum(), copies * cells @ cells) if kind == "wrong" else None
        return ClusterSample.of(errors[drawn], cells[drawn], copies * self.size, sizes)

    def holds(self, kind, column, low, high):
        errors, cells = self.counts[kind, column].sum(axis=1)
        return (low <= errors / cells + 1e-12) & (errors / cells <= high + 1e-12)


def _counted(example, prediction):
    """Gold stands in for the check."""
    answer = [
        table.as_rows()
        if table.gold is None
        else replace(table.as_rows(), name=example.gold[table.gold].name)
        for table in prediction.tables
    ]
    return count_cells(answer, list(map(Rows.of, example.gold)))


def _binomial(sample):
    """Clopper and Pearson's interval, as if each cell had been drawn by itself."""
    right = sample.cells - sample.errors
    low, high = beta.ppf(0.025, sample.errors, right + 1), beta.ppf(0.975, sample.errors + 1, right)
    return np.nan_to_num(low, nan=0), np.nan_to_num(high, nan=1)


def _audits(pool, size, copies, rng):
    drawn = np.array([pool.draw(rng, size, copies) for _ in range(AUDITS)])
    for (kind, column), (_, cells) in pool.counts.items():
        if len(having := drawn[(cells > 0)[drawn].any(axis=1)]):
            sample = pool.sample(kind, column, having, copies)
            ours, naive = sample.interval(), _binomial(sample)
            yield Outcome(
                column is None,
                len(having),
                *(pool.holds(kind, column, *interval).mean() for interval in (ours, naive)),
                *(np.mean(high - low) for low, high in (ours, naive)),
                np.ptp(np.quantile(sample.share, [0.025, 0.975])),
            )


def _coverage(pools, rng):
    print("| Pool | Audited | Overall | Binomial | Width | Binomial | Spread | Column | Binomial | Rare |")
    for name, size in product(POOLS, SIZES):
        jobs = [(pool, copies) for pool in pools if pool.name == name for copies in COPIES]
        found = [own for p, copies in jobs if p.size * copies > size for own in _audits(p, size, copies, rng)]
        overall = [own for own in found if own.is_overall]
        columns = [own for own in found if not own.is_overall and own.audits >= LEAST_AUDITS]
        rare = [own for own in found if own.audits < LEAST_AUDITS]
        figures = [
            *np.min([(own.coverage, own.naive_coverage) for own in overall], axis=0),
            *np.mean([(own.width, own.naive_width, own.spread) for own in overall], axis=0),
            *np.min([(own.coverage, own.naive_coverage) for own in columns], axis=0),
            *([fmean([own.coverage for own in rare], [own.audits for own in rare])] if rare else []),
        ]
        print(f"| {name} | {size} |", *(f"{100 * figure:.1f} |" for figure in figures), flush=True)


def _forecasts(pools, rng):
    """In the large jobs."""
    print("\n| Pool | Share | Margin | From 20: reached, median margin | From 50 |")
    copies = COPIES[-1]
    for pool in (pool for pool in pools if pool.selector == SELECTORS[0]):
        for kind, margin in ((kind, margin) for kind in ("wrong", "missed") for margin in (0.05, 0.02)):
            cells = []
            for start in (20, 50):
                margins = []
                for _ in range(FORECASTS):
                    order = pool.draw(rng, pool.size * copies, copies)
                    more = pool.sample(kind, None, order[:start], copies).more_for(margin)
                    margins.append(pool.sample(kind, None, order[: start + more], copies).margin)
                cells.append(f"{fmean(own <= margin for own in margins):.0%}, {100 * median(margins):.1f}")
            print(f"| {pool.name} | {kind} | {100 * margin:g} | {' | '.join(cells)} |", flush=True)


def _stopping(pools, rng):
    """Audits that go on in tens up to 100 documents, and stop as soon as they like what they see."""
    print(
        "\n| Pool | Worst coverage when stopping at a margin of 10 | Upper limit at the best-looking stop |"
    )
    copies = COPIES[-1]
    for name in POOLS:
        at_margin, at_best = [], []
        for pool, kind in ((p, kind) for p in pools if p.name == name for kind in ("wrong", "missed")):
            drawn = np.array([pool.draw(rng, 100, copies) for _ in range(AUDITS)])
            looks = [pool.sample(kind, None, drawn[:, :size], copies) for size in range(10, 101, 10)]
            holds = np.array([pool.holds(kind, None, *look.interval()) for look in looks])
            stops = np.array([(look.margin <= 0.1) | (look is looks[-1]) for look in looks])
            at_margin.append(holds[stops.argmax(axis=0), np.arange(AUDITS)].mean())
            at_best.append(
                np.all([pool.holds(kind, None, 0, look.interval()[1]) for look in looks], 0).mean()
            )
        print(f"| {name} | {min(at_margin):.1%} | {min(at_best):.1%} |", flush=True)


def audit():
    """The worst case is over selectors, jobs' sizes, wrong and missed, and columns. Widths are in points."""
    pools, rng = (
        [Pool(name, selector) for name in POOLS for selector in SELECTORS],
        np.random.default_rng(SEED),
    )
    _coverage(pools, rng)
    _forecasts(pools, rng)
    _stopping(pools, rng)
