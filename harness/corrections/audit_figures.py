"""From the counts of the audited documents to shares, intervals and forecasts."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from harness.corrections.audit_cells import Counts, Place
from harness.corrections.audit_statement import FEWEST, Forecast, Line, Share
from metrics.shares import ClusterSample, Sizes


class Population:
    """How many cells the method filled in each document that an audit covers."""

    def __init__(self, documents: Iterable[Mapping[Place, int]]) -> None:
        self.size = 0
        self.names: dict[Place, Place] = {}
        """Each column as it is first written, by its key."""
        self._filled: defaultdict[Place, tuple[array[int], array[int]]] = defaultdict(
            lambda: (array("q"), array("q"))
        )
        for document in documents:
            for place, count in document.items():
                self.names.setdefault(key := place.key, place)
                positions, counts = self._filled[key]
                positions.append(self.size)
                counts.append(count)
            self.size += 1

    def sizes(self, keys: Iterable[Place]) -> Sizes:
        cells = np.zeros(self.size)
        for key in keys:
            positions, counts = self._filled[key]
            np.add.at(cells, np.asarray(positions), np.asarray(counts))
        return Sizes(float(cells.sum()), float(cells @ cells))


class Figures:
    """Of a sample. Columns are named by their keys."""

    def __init__(self, documents: Sequence[Mapping[Place, Counts]], population: Population) -> None:
        self._population = population
        self._names: dict[Place, Place] = {}
        self._counts: defaultdict[Place, np.ndarray] = defaultdict(lambda: np.zeros((4, len(documents))))
        for at, document in enumerate(documents):
            for place, own in document.items():
                self._names.setdefault(key := place.key, place)
                self._counts[key][:, at] += own.wrong, own.filled, own.missed, own.due
        self._none = np.zeros((4, len(documents)))

    @property
    def columns(self) -> dict[Place, Place]:
        """Where no schema says which there are: the sample's, and then those of other documents."""
        names = self._names | self._population.names
        return dict(sorted(names.items(), key=lambda item: (item[0] not in self._names, item[0].table)))

    def line(self, name: Place, keys: Collection[Place]) -> Line:
        wrong, missed = self._samples(keys)
        having = max(int(sample.having) if sample else 0 for sample in (wrong, missed))
        remark = ""
        if not having:
            remark = "no audited document has it"
        elif having < min(FEWEST, self._none.shape[1]):
            remark = f"only in {having} of the audited documents"
        return Line(*name, _share(wrong), _share(missed), remark)

    def forecasts(self, keys: Collection[Place], margins: Iterable[float]) -> list[Forecast]:
        samples = self._samples(keys)
        return [
            Forecast(margin, *(sample.more_for(margin) if sample else None for sample in samples))
            for margin in margins
        ]

    def unseen_size(self, keys: Collection[Place]) -> float:
        """How many times as large as an audited document the one is that a typical other cell lies in."""
        wrong, _ = self._samples(keys)
        return float(wrong.typical * wrong.having / wrong.cells) if wrong and wrong.unseen else 0.0

    def _samples(self, keys: Collection[Place]) -> tuple[ClusterSample | None, ClusterSample | None]:
        wrong, filled, missed, due = sum((self._counts.get(key, self._none) for key in keys), self._none)
        size, sizes = self._population.size, self._population.sizes(keys)
        return (
            ClusterSample.of(wrong, filled, size, sizes) if filled.any() else None,
            ClusterSample.of(missed, due, size) if due.any() else None,
        )


def _share(sample: ClusterSample | None) -> Share | None:
    if sample is None:
        return None
    return Share(int(sample.errors), int(sample.cells), float(sample.share), *map(float, sample.interval()))
