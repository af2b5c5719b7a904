"""Selection in one process. Every timing starts with an empty cache of string pairs."""

import random
from functools import cache, partial

import numpy as np

from benchmarks import baselines
from benchmarks.pools import grown, pools_of, real
from benchmarks.timing import python, report, timed
from metrics.similarity import CHRF_CACHES, ChrF, ExactMatch
from metrics.table import Table
from metrics.utility import Utility
from strategies.selectors.calibrated import Calibrated
from strategies.selectors.calibration.fitting import fit
from strategies.selectors.consensus import Consensus
from strategies.selectors.ranking import MinimumBayesRisk

EXAMPLES = 364
SAMPLED = 12
"""The per-pair baseline runs on every twelfth example, and is scaled up by the number of cell pairs."""


@cache
def rotowire_32():
    return list(grown(32, EXAMPLES))


def ours(pools, similarity, repeats=3):
    def work():
        CHRF_CACHES.clear()
        utility = Utility(similarity())
        return [utility.expected(pool.tables) for pool in pools]

    return timed(work, repeats)


def cell_pairs(pools):
    return sum(sum(len(table.cells) for table in pool.tables) ** 2 for pool in pools)


@cache
def per_pair_seconds(name):
    """For all of `rotowire_32`, with the memo of string pairs already full, which favours the baseline."""
    sample = pools_of(rotowire_32()[::SAMPLED])
    similarity = baselines.memo(getattr(baselines, name))
    for pool in sample:
        everything = pool.ballot.model.table.with_cells(pool.votes)
        baselines.per_pair(everything, everything, similarity)
    seconds, expected = timed(
        lambda: [baselines.per_pair_expected(pool.tables, similarity) for pool in sample]
    )
    _require_equal(expected, ours(sample, ChrF if name == "chrf" else ExactMatch, 1)[1])
    return seconds * cell_pairs(pools_of(rotowire_32())) / cell_pairs(sample)


def _require_equal(expected, found):
    np.testing.assert_allclose(np.concatenate(expected), np.concatenate(found), atol=1e-9, rtol=0)


def _against_strong(title, pools, target):
    seconds, found = ours(pools, ChrF)
    strong, expected = timed(lambda: [baselines.strong_expected(pool.tables) for pool in pools])
    _require_equal(expected, found)
    report(title, f"{strong / seconds:.0f}× strong", target, f"{1000 * seconds / len(pools):.2f} ms a table")


def mbr():
    pools = pools_of(rotowire_32())
    for name, similarity, target in (("chrf", ChrF, "≥ 300×"), ("exact", ExactMatch, "≥ 1,000×")):
        seconds, baseline = ours(pools, similarity)[0], per_pair_seconds(name)
        detail = f"{1000 * seconds / len(pools):.2f} against {1000 * baseline / len(pools):.0f} ms a table"
        report(
            f"MBR, {similarity.name}, Rotowire, n=32", f"{baseline / seconds:,.0f}× per-pair", target, detail
        )
    _against_strong("MBR, chrf, Rotowire, n=32", pools, "≥ 30×")
    _against_strong("MBR, chrf, Rotowire, n=256", pools_of(grown(256, 6)), "≥ 150×")
    _against_strong("MBR, chrf, WikiBio, n=3", pools_of(real("wikibio")), "")
    _against_strong("MBR, chrf, E2E, n=32", pools_of(real("e2e")), "")


def large():
    for case, target in (("n=1,024", "under 1 GB"), ("200 × 30 table, n=32", "")):
        seconds, megabytes = python("benchmarks.selection", case)
        report(f"MBR, chrf and em, {case}", f"{megabytes:.0f} MB", target, f"{seconds:.1f} s, whole process")


def built():
    """Consensus and calibrated, against chrF MBR."""
    cases = {
        "Rotowire, n=32": ("rotowire", rotowire_32()),
        **{f"{name}, real pools": (name, real(name)) for name in ("rotowire", "e2e", "wikibio")},
    }
    for title, (name, examples) in cases.items():
        pools, calibration = pools_of(examples), fit(real(name)[:100])
        makers = {
            "mbr": lambda: MinimumBayesRisk(Utility(ChrF())),
            "consensus": Consensus,
            "calibrated": lambda calibration=calibration: Calibrated(calibration),
        }
        seconds = {method: _seconds(make, examples) for method, make in makers.items()}
        for method in ("consensus", "calibrated"):
            detail = f"{1000 * seconds[method] / len(pools):.2f} ms a table"
            report(
                f"{method}, {title}",
                f"{seconds[method] / seconds['mbr']:.1f}× chrF MBR's time",
                "≤ 3×",
                detail,
            )


def _seconds(make, examples):
    def work(selector, pools):
        while pools:  # a pool keeps what it has lined up, so each is dropped after use, as in a run
            selector(pools.pop())

    def once():
        CHRF_CACHES.clear()
        return timed(partial(work, make(), pools_of(examples)[::-1]))[0]

    return min(once() for _ in range(3))


if __name__ == "__main__":
    import sys

    from benchmarks.pools import perturbed

    if sys.argv[1].startswith("n="):
        tables = max(pools_of(grown(1024, 3)), key=lambda pool: len(pool.votes)).tables
    else:
        rng = random.Random(0)
        body = [[f"Item {row}", *(str(rng.randrange(1000)) for _ in range(30))] for row in range(200)]
        table = Table.matrix([["", *(f"Measure {column}" for column in range(30))], *body])
        tables = [perturbed(table, rng) for _ in range(32)]
    for similarity in (ChrF, ExactMatch):
        Utility(similarity()).expected(tables)
