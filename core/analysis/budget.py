"""How many repeats each run's cases should have."""

import numpy as np

from pairsight.core.plan import Plan
from pairsight.core.results import Ints, Results, Run

EVEN_SHARE = 0.9
WIDESPREAD_SHARE = 0.2


def budgets(results: Results, plan: Plan) -> tuple[int, int]:
    """The plan's, else the file's, else the most common count.

    A run that lost its failing repeats has uneven counts whose mode is too low, and would seem complete. So for an
    uneven run, the repeats that it numbers and the other run's budget count as evidence too.
    """
    runs = results.baseline, results.candidate
    counts = [_counts(run) for run in runs]
    own = [plan.repeats or run.declared_repeats or _likely(run, each) for run, each in zip(runs, counts, strict=True)]
    first, second = (
        max(own)
        if not (plan.repeats or run.declared_repeats) and _is_uneven(each) and each.max() <= max(own)
        else budget
        for run, each, budget in zip(runs, counts, own, strict=True)
    )
    return first, second


def _counts(run: Run) -> Ints:
    counts = np.bincount(run.executions.case)
    return counts[counts > 0]


def _is_uneven(counts: Ints) -> bool:
    return bool(len(counts) and np.bincount(counts).max() < EVEN_SHARE * len(counts))


def _likely(run: Run, counts: Ints) -> int:
    if not len(counts):
        return 1
    frequency = np.bincount(counts)
    mode = int(np.flatnonzero(frequency == frequency.max())[-1])
    if run.has_repeat_field and _is_uneven(counts):
        uses = np.bincount(run.executions.repeat.codes + 1)[1:]
        if uses.max(initial=0) >= max(2, WIDESPREAD_SHARE * len(counts)):
            return max(mode, int((uses * 2 >= max(uses.max(), 3)).sum()))
    return mode
