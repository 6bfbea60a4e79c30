"""How far apart two answers are. Each function takes two indexes, or two arrays of them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Distance = Callable[[Any, Any], Any]


def linear(label: Any, score: Any) -> Any:
    return abs(label - score)


def nominal(label: Any, score: Any) -> Any:
    return (label != score) * 1


def distance_for(is_ordered: bool) -> Distance:
    return linear if is_ordered else nominal


def distance_table(size: int, distance: Distance) -> NDArray[np.int64]:
    """A row for each label, a column for each answer."""
    return np.asarray(distance(*np.indices((size, size))), dtype=np.int64)
