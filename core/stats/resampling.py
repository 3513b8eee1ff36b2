"""Drawing whole units with replacement, quickly, and the same way whatever order the cases came in."""

from collections.abc import Iterator

import numpy as np

from pairsight.core.stats.arguments import check_whole
from pairsight.core.stats.results import Floats, Ints

# One binomial draw costs about as much as picking this many units one by one.
MULTINOMIAL_COST = 24
BATCH_CELLS = 1 << 17
BLOCK = 256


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
    if len(table) < 4 * BLOCK or len(rows) * MULTINOMIAL_COST * 2 < len(table):
        return np.concatenate([counts.astype(float) @ rows for counts in resampled_counts(copies, resamples, rng)])
    varying = np.ptp(rows, axis=0) > 0
    sums = np.tile(rows[0] * len(table), (resamples, 1))
    sums[:, varying] = _sums_by_block(np.repeat(rows[:, varying], copies, axis=0), resamples, rng)
    return sums


def _sums_by_block(table: Floats, resamples: int, rng: np.random.Generator) -> Floats:
    """An exact resample in two stages: how many draws land in each block of 256 rows, then on which rows.

    Within a block, 16 random bits pick two rows at once from a table of pair sums that stays in the cache.
    """
    units, columns = table.shape
    sums = np.zeros((resamples, columns))
    draws_left = np.full(resamples, units)
    whole = units - units % BLOCK
    batch = BATCH_CELLS // BLOCK
    for first in range(0, whole, BLOCK):
        block = table[first : first + BLOCK]
        pair_sums = [np.add.outer(column, column).ravel() for column in block.T]
        draws = rng.binomial(draws_left, BLOCK / (units - first))
        draws_left -= draws
        sums += (draws % 2)[:, None] * block[rng.integers(BLOCK, size=resamples)]
        for start in range(0, resamples, batch):
            pairs = draws[start : start + batch] // 2
            total = int(pairs.sum())
            picks = rng.bit_generator.random_raw(total // 4 + 1).view(np.uint16)[:total].astype(np.intp)
            # reduceat mishandles an empty stretch, but under two draws in a block is a 1e-100 chance.
            starts = np.cumsum(pairs) - pairs
            for column, lookup in enumerate(pair_sums):
                sums[start : start + batch, column] += np.add.reduceat(lookup.take(picks, mode="wrap"), starts)
    if whole < units:
        sums += rng.multinomial(draws_left, np.full(units - whole, 1 / (units - whole))) @ table[whole:]
    return sums
