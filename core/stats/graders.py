"""How far two graders agree on the same executions."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pairsight.core.stats.arguments import as_floats, check_length
from pairsight.core.stats.results import Floats

# An eleven-point scale is the longest that graders use as categories.
MOST_CATEGORIES = 11


@dataclass(frozen=True)
class Agreement:
    """`kappa` is Cohen's, None unless the scores are a few categories. `correlation` is Pearson's."""

    share_equal: float
    kappa: float | None
    correlation: float | None


def agreement(a: ArrayLike, b: ArrayLike) -> Agreement:
    """A figure that the scores leave undefined, such as the correlation with a constant, is None."""
    first, second = as_floats(a, "a"), as_floats(b, "b")
    check_length(len(first), b=second)
    if not len(first):
        return Agreement(math.nan, None, None)
    share_equal = float(np.mean(first == second))
    varies = np.ptp(first) > 0 and np.ptp(second) > 0
    correlation = float(np.corrcoef(first, second)[0, 1]) if varies else None
    return Agreement(share_equal, _kappa(first, second, share_equal), correlation)


def _kappa(first: Floats, second: Floats, share_equal: float) -> float | None:
    categories = np.union1d(first, second)
    if not 1 < len(categories) <= MOST_CATEGORIES:
        return None
    by_chance = float(sum(np.mean(first == category) * np.mean(second == category) for category in categories))
    return (share_equal - by_chance) / (1 - by_chance)
