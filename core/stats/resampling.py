"""Drawing whole units with replacement, quickly, and the same way whatever order the cases came in."""

from collections.abc import Iterator

import numpy as np

from pairsight.core.stats.arguments import check_whole
from pairsight.core.stats.results import Floats, Ints

# One binomial draw costs about as much as picking this many units one by one.
MULTINOMIAL_COST = 24
BATCH_CELLS = 1 << 17


def generator(resamples: int, seed: int) -> np.random.Generator:
    check_whole(resamples, "resamples", least=100)
    check_whole(seed, "seed", least=0)
    return np.random.default_rng(seed)


def distinct_rows(table: Floats) -> tuple[Floats, Ints]:
    """The distinct rows in sorted order, and how often each occurs."""
    ordered = table[np.lexsort(table.T)]
    starts = np.flatnonzero(np.r_[True, (ordered[1:] != ordered[:-1]).any(axis=1)])
    return ordered[starts], np.diff(starts, append=len(table))


def resampled_counts(copies: Ints, resamples: int, rng: np.random.Generator) -> Iterator[Ints]:
    """Batches with one row per resample: how often each kind of unit is drawn, given its `copies` in the data."""
    kinds, units = len(copies), int(copies.sum())
    few_kinds = kinds * MULTINOMIAL_COST < units
    kind_of_unit = np.repeat(np.arange(kinds), copies)
    batch = max(1, BATCH_CELLS // (kinds if few_kinds else units))
    for start in range(0, resamples, batch):
        size = min(batch, resamples - start)
        if few_kinds:
            yield rng.multinomial(units, copies / units, size)
            continue
        drawn = rng.integers(units, size=(size, units))
        if kinds < units:
            drawn = kind_of_unit[drawn]
        if size > 1:
            drawn += kinds * np.arange(size)[:, None]
        yield np.bincount(drawn.ravel(), minlength=size * kinds).reshape(size, kinds)


def resampled_sums(table: Floats, resamples: int, rng: np.random.Generator) -> Floats:
    """The column sums of each resample of a table with one row per unit."""
    rows, copies = distinct_rows(table)
    return np.concatenate([counts.astype(float) @ rows for counts in resampled_counts(copies, resamples, rng)])
