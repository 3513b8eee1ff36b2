"""What repeated passes and fails say about each case."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtrc, gammaln

from pairsight.core.errors import PairsightError
from pairsight.core.stats.arguments import as_counts, check_length, check_whole
from pairsight.core.stats.results import Floats, Ints
from pairsight.core.stats.units import encode

STABLE_LEVEL = 0.05


def pass_hat_k(passes: ArrayLike, repeats: ArrayLike, k: int) -> Floats:
    """For each case, the chance that k attempts all pass: C(c, k) / C(r, k), which is unbiased."""
    return _all_drawn_from(*_tallies(passes, repeats), k)


def pass_at_k(passes: ArrayLike, repeats: ArrayLike, k: int) -> Floats:
    """For each case, the chance that at least one of k attempts passes: 1 - C(r - c, k) / C(r, k)."""
    passed, tried = _tallies(passes, repeats)
    return 1 - _all_drawn_from(tried - passed, tried, k)


def is_stable(
    baseline_passes: ArrayLike, baseline_repeats: ArrayLike, candidate_passes: ArrayLike, candidate_repeats: ArrayLike
) -> NDArray[np.bool_]:
    """Whether each case's gap is one that two runs of a fair coin show at most 5% of the time.

    That is 3 of 3, 4 of 5 or 5 of 10, and never under three repeats. With unequal repeats, the gap in pass rates is
    judged at the smaller count and rounded down.
    """
    return _stable(*_paired_tallies(baseline_passes, baseline_repeats, candidate_passes, candidate_repeats))


def chance_stable_flips(
    baseline_passes: ArrayLike, baseline_repeats: ArrayLike, candidate_passes: ArrayLike, candidate_repeats: ArrayLike
) -> float:
    """The stable flips, in both directions together, to expect if each case's outcomes were dealt out at random."""
    passed, first, other_passed, second = _paired_tallies(
        baseline_passes, baseline_repeats, candidate_passes, candidate_repeats
    )
    base = 2 * int(max(first.max(initial=0), second.max(initial=0))) + 1
    kinds, kind_of_case = encode((first * base + second) * base + passed + other_passed)
    # One row for each kind of case and each number of its passes that could fall to the baseline.
    first, second, total = kinds // base**2, kinds // base % base, kinds % base
    fewest = np.maximum(total - second, 0)
    ways = np.minimum(total, first) - fewest + 1
    kind = np.repeat(np.arange(len(kinds)), ways)
    dealt = fewest[kind] + np.arange(len(kind)) - (np.cumsum(ways) - ways)[kind]
    first, second, total = first[kind], second[kind], total[kind]
    chance = np.exp(_log_choose(first, dealt) + _log_choose(second, total - dealt) - _log_choose(first + second, total))
    return float(np.sum(np.bincount(kind_of_case)[kind] * chance * _stable(dealt, first, total - dealt, second)))


def _stable(passed: Ints, first: Ints, other_passed: Ints, second: Ints) -> NDArray[np.bool_]:
    repeats = np.minimum(first, second)
    gap = np.abs(passed * second - other_passed * first) // np.maximum(np.maximum(first, second), 1)
    base = int(repeats.max(initial=0)) + 1
    kinds, kind_of_case = encode(repeats * base + gap)
    repeats, gap = kinds // base, kinds % base
    # The gap between two fair coins, plus k, is Binomial(2k, 1/2).
    stable: NDArray[np.bool_] = 2 * bdtrc(repeats + gap - 1, 2 * repeats, 0.5) <= STABLE_LEVEL
    return stable[kind_of_case]


def _log_choose(count: Ints, chosen: Ints) -> Floats:
    return np.asarray(gammaln(count + 1) - gammaln(chosen + 1) - gammaln(count - chosen + 1))


def _all_drawn_from(marked: Ints, repeats: Ints, k: int) -> Floats:
    check_whole(k, "k", least=1)
    if (repeats < k).any():
        raise PairsightError(
            f"k = {k} needs {k} repeats of every case, but one has only {repeats.min()}",
            hint="Choose a smaller k, or run more repeats.",
        )
    chance = np.ones(len(marked))
    for drawn in range(k if len(marked) else 0):
        chance *= np.maximum(marked - drawn, 0) / (repeats - drawn)
    return chance


def _tallies(passes: ArrayLike, repeats: ArrayLike) -> tuple[Ints, Ints]:
    passed, tried = as_counts(passes, "passes"), as_counts(repeats, "repeats")
    check_length(len(passed), repeats=tried)
    if (passed > tried).any():
        raise PairsightError("a case has more passes than repeats")
    return passed, tried


def _paired_tallies(*counts: ArrayLike) -> tuple[Ints, Ints, Ints, Ints]:
    baseline, candidate = _tallies(*counts[:2]), _tallies(*counts[2:])
    check_length(len(baseline[0]), candidate_passes=candidate[0])
    return *baseline, *candidate
