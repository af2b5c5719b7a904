"""Print timings as ratios from one run. They need the data that docs/performance.md describes."""

import argparse
import os
import platform

from benchmarks import (
    audit,
    bert,
    conversion,
    corrections,
    evidence,
    few_labels,
    fine_tuned,
    growth,
    local_model,
    money,
    page,
    parts,
    processes,
    provider,
    quality,
    reading,
    results,
    review,
    schemas,
    scorers,
    selection,
    teaching,
    workbook,
)
from benchmarks.pools import DATA

TIMINGS = [
    *(selection.mbr, selection.large, selection.built, bert.bert),
    *(processes.whole, processes.draws, processes.start, processes.scale, processes.compare, page.page),
    *(growth.growth, reading.reading, conversion.conversion, schemas.schemas, parts.parts),
    *(workbook.workbook, corrections.corrections, review.review),
    *(
        provider.throughput,
        provider.pace,
        provider.memory,
        money.estimate,
        local_model.local,
        local_model.demo,
    ),
]
ON_REQUEST = [
    *(results.selectors, quality.sampling, quality.small_pools),
    *(evidence.evidence, evidence.risk, scorers.scorers, scorers.against_the_text),
    *(few_labels.few_labels, few_labels.offers, few_labels.prior, teaching.teaching),
    *(corrections.landing, audit.audit),
    *(fine_tuned.fine_tuned, fine_tuned.seq2seq),
]
"""Scores, and what must first train a model."""

known = {part.__name__: part for part in TIMINGS + ON_REQUEST}
parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument(
    "parts", nargs="*", help=f"any of {', '.join(known)}; by default those before {ON_REQUEST[0].__name__}"
)
names = parser.parse_args().parts
if unknown := set(names) - set(known):
    parser.error(f"there is no part called {min(unknown)}")
if not (DATA / "responses").is_dir():
    parser.error(f"there is no data at {DATA}: set TABLE_HARNESS_DATA")
chosen = [known[name] for name in names] or TIMINGS
print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
if chosen[0] in TIMINGS:
    print("| Work | Measured | Target | Detail |\n|---|---|---|---|")
for part in chosen:
    part()
