"""Seeded data that the statistics tests share."""

import numpy as np


def grouped_sample(groups=25, seed=0):
    """Differences in thirds, in unequal groups that really differ, and a weight for each case."""
    rng = np.random.default_rng(seed)
    codes = np.repeat(np.arange(groups), rng.integers(1, 12, groups))
    chance = rng.uniform(0.3, 0.95, groups)[codes]
    differences = (rng.binomial(3, chance) - rng.binomial(3, 0.5, len(codes))) / 3
    return differences, codes, rng.lognormal(size=len(codes))


def ends(interval):
    return interval.estimate, interval.low, interval.high, interval.p
