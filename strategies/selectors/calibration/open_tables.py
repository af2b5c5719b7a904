"""Probabilities for a table without a schema, whose headers are guesses too."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, compress, repeat
from math import log
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from metrics.numbering import numbered, numbering
from metrics.similarity import Array
from metrics.table import Table
from strategies.evidence.grounding import Grounding
from strategies.selectors.base import Pool
from strategies.selectors.calibration.contest import Contest, keys_of
from strategies.selectors.calibration.effects import Spreads, with_effects
from strategies.selectors.calibration.outcomes import Graded
from strategies.selectors.calibration.regression import Design, Regression, regress, sigmoid
from strategies.selectors.maximizer import from_probabilities
from strategies.tables.ballot import DISCOUNT
from strategies.tables.building import Selection, build, standing_lines

_PRIOR = {
    "bias": (1.35, 1.50),
    "dissent": (-1.92, -1.62),
    "log support": (1.84, 0.85),
    "behind the leader": (0.52, 0.58),
    "value elsewhere": (0.21, 0.33),
    "column left out": (3.72, 2.22),
    "respelt": (-2.62, -1.77),
    "number": (1.53, 0.51),
    "with its row": (0.26, 0.43),
    "with its column": (0.50, 0.57),
    "words not in the text": (-1.50, -1.84),
    "known value": (2.38, 2.60),
    "known under another header": (-1.18, -1.65),
    "log share of labels with header": (0.36, 0.76),
    "log share of those with shape": (0.72, 0.46),
    "new header": (-0.46, 0.29),
    "log words of new attribute": (-0.70, -1.85),
    "log words of its value": (-0.25, -0.31),
}
"""The weights without any label, for a matrix and a record, as `python -m benchmarks prior` fits them."""
PRIORS = {
    kind: {name: both[at] for name, both in _PRIOR.items()} for at, kind in enumerate(("matrix", "record"))
}
_SMALL = 3  # digits: such a number is somewhere in most texts, so it is not looked for
_STRAY_FROM = 16  # samples: of so many, what only one gives is too unlikely to weigh
_AGREED = 0.7
_SPREADS = Spreads(column=0.65, shape=0.5, value=1.0, model=0.55)
_TAILS = 0.25  # most effects are slight, but labels that all point one way may show a large one


class OpenModel(Struct, tag="open"):
    regression: Regression
    models: list[str]
    documents: int
    counts: dict[str, int]
    """How many of those documents' labels have each header, and each of `keys_of`."""
    doubts_news: bool
    """The labels mostly rejected even agreed and stated values of a kind that the other labels lack."""

    def __post_init__(self) -> None:
        if min(self.documents, *self.counts.values(), 0) < 0:
            raise ValueError("a count is negative")

    @staticmethod
    def contest(pool: Pool) -> Contest:
        ballot = pool.ballot
        if len(ballot.samples) >= _STRAY_FROM and (contest := Contest(ballot, ballot.seats, 2)).options:
            return contest
        return Contest(ballot, ballot.seats)

    def chances(self, pool: Pool, contest: Contest) -> Array:
        design = design_of(pool, contest, self.models, self.counts, self.documents)
        chances = sigmoid(self.regression.log_odds(design))
        if not self.doubts_news and (agreed := _agreed_news(pool, contest, self.counts)):
            chances[agreed] = np.maximum(chances[agreed], _AGREED)
        return chances


def select_by_expected_f(contest: Contest, chances: Array, unseen: float, beta: float) -> Selection:
    leaders = contest.likeliest(chances)
    filled = np.minimum(np.bincount(contest.seats, chances), 1)
    chosen = leaders[from_probabilities(chances[leaders], filled, unseen, beta)].tolist()
    return build(contest.ballot, dict(contest.options[at] for at in chosen), standing_lines(contest.ballot))


def fit(labelled: Sequence[Graded], models: list[str]) -> OpenModel:
    """The regression sees each example as it will new ones: through the other examples' labels."""
    owns = [_counted(graded.gold) for graded in labelled]
    counts = Counter(key for own in owns for key in own)
    designs, agreed = [], list[bool]()
    for (pool, contest, _, right), own in zip(labelled, owns, strict=True):
        counts.subtract(own)
        designs.append(design_of(pool, contest, models, counts, len(labelled) - 1))
        agreed += right[_agreed_news(pool, contest, counts)].tolist()
        counts.update(own)
    regression = regress(
        designs, np.concatenate([graded.right for graded in labelled]), PRIORS[labelled[0].gold.kind], _TAILS
    )
    doubts = agreed.count(False) > agreed.count(True) + 1
    return OpenModel(regression, models, len(labelled), dict(counts), doubts)


def _counted(gold: Table) -> list[str]:
    keys = ((column or row, *keys_of(column or row, value)) for row, column, value in gold.cells)
    return list(dict.fromkeys(chain.from_iterable(keys)))


def _agreed_news(pool: Pool, contest: Contest, counts: Mapping[str, int]) -> list[int]:
    """The options that all samples give and the text states, but whose like at most one label has."""
    agreed, shapes = np.flatnonzero(contest.support == 1).tolist(), contest.keys[0]
    rare = (at for at in agreed if counts.get(shapes[at], 0) <= 1)
    return [at for at in rare if pool.grounding.states(contest.cells[at][2])]


def design_of(
    pool: Pool, contest: Contest, models: Sequence[str], counts: Mapping[str, int], documents: int
) -> Design:
    with_header, with_shape, with_value, anywhere = (
        np.fromiter(map(counts.get, keys, repeat(0)), float, len(keys))
        for keys in (contest.headers, *contest.keys)
    )
    is_new, is_known = with_header == 0, (with_value > 0) & ~contest.is_number
    stated, with_row, with_column, absent = _in_the_text(
        contest, pool.grounding, ~is_new | (contest.support >= 0.5)
    )
    features: dict[str, NDArray[Any]] = _of_the_votes(contest) | {
        "number": contest.is_number,
        "with its row": with_row,
        "with its column": with_column,
        "words not in the text": absent,
        "known value": is_known,
        "known under another header": (anywhere > 0) & ~is_known & ~contest.is_number,
        "log share of labels with header": np.log((with_header + 0.5) / (documents + 0.5)),
        "log share of those with shape": np.log((with_shape + 0.5) / (with_header + 0.5)),
        "new header": is_new,
    }
    features["log words of new attribute"] = _log_words(contest.headers, is_new)
    if contest.ballot.model.kind == "record":
        features["log words of its value"] = _log_words([cell[2] for cell in contest.cells], is_new)
    return with_effects(features, stated, pool, contest, models, _SPREADS)


def _log_words(texts: Sequence[str], wanted: NDArray[np.bool_]) -> Array:
    """0 for the others."""
    found = np.zeros(len(texts))
    for at in wanted.nonzero()[0].tolist():
        found[at] = log(texts[at].count(" ") + 1)
    return found


def _in_the_text(contest: Contest, grounding: Grounding, has_a_chance: NDArray[np.bool_]) -> Array:
    """Whether it states each value, with its row, near its column; the share of its words not there."""
    found = [(1.0, 0.0, 0.0, 0.0)] * len(contest.cells)
    for at, cell in compress(enumerate(contest.cells), has_a_chance.tolist()):
        if len(value := cell[2]) > _SMALL or not value.isdigit():
            if mention := grounding.find(cell):
                found[at] = 1, mention.with_row, mention.with_column, 0
            else:
                found[at] = 0, 0, 0, 1 - grounding.share_present(value)
    return np.array(found, float).reshape(-1, 4).T


def _of_the_votes(contest: Contest) -> dict[str, Array]:
    ballot, cells, support, seats = contest.ballot, contest.cells, contest.support, contest.seats
    n = len(ballot.samples)
    leading = np.zeros(seats[-1] + 1)
    np.maximum.at(leading, seats, support)
    same_value = numbered([(cell[1] and cell[0], cell[2]) for cell in cells], numbering(), len(cells))
    filling = defaultdict[str, int](int)
    for seat in ballot.seats:
        filling[seat.column] |= seat.voters
    literal = [
        ballot.as_written(seat, option, cell).bit_count() or 1
        for (seat, option), cell in zip(contest.options, cells, strict=True)
    ]
    return {
        "bias": np.ones(len(cells)),
        "dissent": 1 - support,
        "log support": np.log((contest.votes - DISCOUNT) / (n - DISCOUNT)),
        "behind the leader": leading[seats] - support,
        "value elsewhere": np.bincount(same_value, support)[same_value] - support,
        "column left out": 1 - np.array([filling[cell[1]].bit_count() for cell in cells]) / n,
        "respelt": 1 - literal / contest.votes,
    }
