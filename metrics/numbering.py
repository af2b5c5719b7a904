"""Distinct things as small numbers, for array work."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray


def numbering() -> defaultdict[Any, int]:
    """A mapping that gives each new key the next number."""
    return defaultdict(count().__next__)


def numbered(items: Iterable[Hashable], ids: defaultdict[Any, int], length: int) -> NDArray[np.intp]:
    return np.fromiter(map(ids.__getitem__, items), np.intp, length)
