"""The share of faulty cells in all documents, from a simple random sample of whole documents.

The estimate is the sample's ratio. Errors come in clusters, and a small sample often lacks the one document
that went wrong throughout, so its own spread is too small. The upper limit therefore takes the sample with
one more document, all wrong, and the lower limit with one that is all right. Each is a quantile of the beta
distribution that has the mean and variance of a Bayesian bootstrap. With one cell a document, this is
Clopper and Pearson's interval. Only the unseen cells are uncertain, so a census gives the share itself.
"""

from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from metrics.similarity import Array
from metrics.statistics import ALPHA

_TINY = 1e-9


class Sizes(NamedTuple):
    """Sums over all documents, the sample's too, where it is known how many cells each has."""

    cells: float
    squares: float


@dataclass(frozen=True)
class ClusterSample:
    """Sums over the sample's documents. Arrays hold many samples at once; each needs at least one cell."""

    size: int
    population: int
    having: Array
    """The documents with a cell."""
    errors: Array
    cells: Array
    error_squares: Array
    cell_squares: Array
    products: Array
    unseen: Array
    """The cells of all other documents."""
    typical: Array
    """The size of the document that a random unseen cell lies in."""

    @classmethod
    def of(cls, errors: Array, cells: Array, population: int, sizes: Sizes | None = None) -> "ClusterSample":
        """The last axis has a count for each sampled document."""
        size, total, squares = cells.shape[-1], cells.sum(-1), (cells * cells).sum(-1)
        if sizes:
            unseen = sizes.cells - total
            typical = np.maximum((sizes.squares - squares) / np.maximum(unseen, 1), 1)
        else:
            # A generous guess, since too few unseen cells would make the interval too narrow.
            others, variance = population - size, (size * squares - total * total) / size**2
            unseen = np.ceil(total * others / size + 2 * np.sqrt(variance * others * population / size))
            typical = squares / total
        sums = errors.sum(-1), total, (errors * errors).sum(-1), squares, (errors * cells).sum(-1)
        return cls(size, population, (cells > 0).sum(-1), *sums, unseen, typical)

    @property
    def share(self) -> Array:
        return self.errors / self.cells

    def interval(self) -> tuple[Array, Array]:
        right = replace(
            self,
            errors=self.cells - self.errors,
            error_squares=self.cell_squares - 2 * self.products + self.error_squares,
            products=self.cell_squares - self.products,
        )
        everything = self.cells + self.unseen
        return (everything - right._most_errors()) / everything, self._most_errors() / everything

    def _most_errors(self) -> Array:
        from scipy.special import betaincinv

        cells = self.cells + self.typical
        mean = (self.errors + self.typical) / cells
        residuals = self.error_squares - 2 * mean * self.products + mean * mean * self.cell_squares
        variance = (residuals + (self.typical * (1 - mean)) ** 2) / cells**2
        variance *= (self.having + 1) / (self.having + 2)
        variance *= 1 + cells / np.maximum(self.unseen, 1)  # of the share among so many unseen cells
        weight = np.maximum(mean * (1 - mean) / np.maximum(variance, _TINY**2) - 1, 0.01)
        limit = betaincinv(mean * weight, np.maximum((1 - mean) * weight, _TINY), 1 - ALPHA / 2)
        unseen_errors = np.ceil(np.maximum(limit, self.share) * self.unseen)
        return self.errors + np.minimum(unseen_errors, self.unseen)

    @property
    def margin(self) -> Array:
        """From the share to the farther end of its interval."""
        low, high = self.interval()
        return np.maximum(self.share - low, high - self.share)

    def more_for(self, margin: float) -> int:
        """For one sample: about how many more documents bring both ends within the margin."""
        if self.margin <= margin:
            return 0
        more = range(self.population - self.size + 1)
        return bisect_left(more, True, 1, len(more) - 1, key=lambda n: bool(self._grown(n).margin <= margin))

    def _grown(self, more: int) -> "ClusterSample":
        """As if further documents were like these, but for one that is all on the rarer side."""
        times, rare = more / (self.size + 1), self.typical * (self.share <= 0.5)

        def grown(total: Array, added: Array | int) -> Array:
            return total + times * (total + added)

        return replace(
            self,
            size=self.size + more,
            having=grown(self.having, 1),
            errors=grown(self.errors, rare),
            cells=grown(self.cells, self.typical),
            error_squares=grown(self.error_squares, rare * rare),
            cell_squares=grown(self.cell_squares, self.typical**2),
            products=grown(self.products, rare * self.typical),
            unseen=self.unseen * (1 - more / (self.population - self.size)),
        )
