"""Whether passages are about their cells, and how well the risk ranks the wrong ones."""

import json
import lzma
import re
from typing import NamedTuple

from benchmarks.pools import DATA, real
from strategies.evidence.grounding import Grounding
from strategies.evidence.risk import DOUBTFUL, assess_table
from strategies.selectors.choosing import choose
from strategies.selectors.consensus import Consensus
from strategies.selectors.ranking import MinimumBayesRisk
from strategies.tables.findings import Finding, FoundTable
from strategies.tables.rows import WHOLE_DOCUMENT
from strategies.tables.schema import Column, TableSchema

POOLS = ("rotowire_corrected", "rotowire", "wikitabletext", "wikibio", "e2e", "entities")
LAW = [
    Column("Governing law", description="The state or country whose law governs the agreement"),
    Column("Governing law"),
    Column("jurisdiction", description="Which state's laws apply"),
    Column("Applicable law", description="Legal system under which the contract is construed"),
    Column("Jurisdiction"),
]
TERM = [
    Column("Term", description="How long the agreement lasts"),
    Column("Term"),
    Column("duration", description="The period after which the contract expires or terminates"),
    Column("Term length", "integer", "Number of years or months for which the agreement remains in effect"),
    Column("Term years", "integer"),
]
# What a passage must say to count. The product knows none of these words.
ABOUT_LAW = re.compile(r"govern|construed|accordance with[\w ]* laws? of|interpreted")
IS_A_PERIOD = re.compile(r"year|month|anniversary")
ABOUT_TERM = re.compile(
    r"\bterm\b|terminat|expir|surviv|in (?:full )?(?:force|effect)|continu|duration|cease|remain"
)


def contracts():
    """Each one's text and labels."""
    with lzma.open(DATA / "nda" / "in.tsv.xz", "rt", encoding="utf-8", newline="\n") as lines:
        texts = [line.split("\t")[5].replace("\\n", "\n") for line in lines]
    labels = (DATA / "nda" / "expected.tsv").read_text("utf-8").splitlines()
    pairs = ([pair.split("=") for pair in line.split()] for line in labels)
    return list(
        zip(texts, ({key: value.replace("_", " ") for key, value in found} for found in pairs), strict=True)
    )


def assessed(grounding, column, value):
    finding = Finding(
        WHOLE_DOCUMENT, column.name, value.split()[0] if column.type == "integer" else value, 1.0, 0
    )
    table = FoundTable(
        name="Contract",
        kind="matrix",
        corner="",
        rows=(WHOLE_DOCUMENT,),
        columns=(column.name,),
        cells=[finding],
    )
    assess_table(table, [], grounding, TableSchema("Contract", (column,)), 1)
    return finding


def is_about(key, finding, text):
    if not finding.passage:
        return False
    passage = " ".join(text[slice(*finding.passage)].lower().split())
    if key == "jurisdiction":
        return bool(ABOUT_LAW.search(passage))
    start, end = finding.mention
    return bool(IS_A_PERIOD.search(text[start : end + 25].lower()) and ABOUT_TERM.search(passage))


def evidence():
    """The share of passages that are about their column, in several wordings of it.

    The labels of Kleister NDA are the answers, and there are no citations.
    """
    documents = [(Grounding(text), labels) for text, labels in contracts()]
    for key, columns in (("jurisdiction", LAW), ("term", TERM)):
        for column in columns:
            shares = []
            for half, title in enumerate(("even", "odd")):
                right = [
                    is_about(key, assessed(grounding, column, labels[key]), grounding.text)
                    for grounding, labels in documents[half::2]
                    if key in labels and (column.name != "Term years" or "year" in labels[key])
                ]
                shares.append(f"{title} {sum(right)}/{len(right)}")
            print(
                f"{json.dumps(column.name)} ({column.type}; {column.description or 'no description'}):",
                *shares,
            )


class Queued(NamedTuple):
    risk: float
    is_blank: bool
    """A disputed one, with the value that was left out."""
    is_in_gold: bool

    @property
    def is_wrong(self):
        return not (self.is_blank or self.is_in_gold)

    @property
    def is_an_error(self):
        return self.is_blank == self.is_in_gold


def queue_of(example, selector):
    text, candidates, gold = example
    grounding, truth = Grounding(text), {(table.key, cell) for table in gold for cell in table.cells}
    queue = []
    for choice in choose(selector, candidates.pools(grounding)):
        assess_table(choice.found, choice.disputed, grounding, None, candidates.drawn, choice.selection)
        for findings, is_blank in ((choice.found.cells, False), (choice.disputed, True)):
            queue += [Queued(one.risk, is_blank, (choice.table.key, one.cell) in truth) for one in findings]
    return queue


def in_riskiest_fifth(lines):
    """Of pairs of a risk and whether it counts. Ties at the cut share what room is left."""
    room = len(lines) // 5
    cut = sorted((risk for risk, _ in lines), reverse=True)[room]
    above = [counts for risk, counts in lines if risk > cut + 1e-9]
    tied = [counts for risk, counts in lines if abs(risk - cut) <= 1e-9]
    return (sum(above) + (room - len(above)) * sum(tied) / len(tied)) / sum(counts for _, counts in lines)


def risk():
    """What the riskiest fifth and the doubtful cells hold. The rule was designed on the even positions."""
    print("| Pool | Selector | Examples | Wrong | In the fifth | With missed | Precision | Recall |")
    print("|---|---|---|--:|--:|--:|--:|--:|")
    for name in POOLS:
        for selector in (Consensus(), MinimumBayesRisk()):
            queues = [queue_of(example, selector) for example in real(name)]
            for part, chosen in (("odd half", queues[1::2]), ("all", queues)):
                queue = [line for own in chosen for line in own]
                values = [line for line in queue if not line.is_blank]
                wrong = sum(line.is_wrong for line in values)
                doubtful = [line.is_wrong for line in values if line.risk >= DOUBTFUL]
                shares = (
                    wrong / len(values),
                    in_riskiest_fifth([(line.risk, line.is_wrong) for line in queue]),
                    in_riskiest_fifth([(line.risk, line.is_an_error) for line in queue]),
                    sum(doubtful) / len(doubtful),
                    sum(doubtful) / wrong,
                )
                cells = name, type(selector).__name__, part, *(f"{share:.1%}" for share in shares)
                print(f"| {' | '.join(cells)} |")
