"""The same data read in the other defensible ways. Each is None where it does not apply."""

import numpy as np

from pairsight.core.analysis.assessment import outcome_of
from pairsight.core.analysis.comparison import Outcome
from pairsight.core.analysis.pairs import in_closed_form
from pairsight.core.analysis.reading import Reading
from pairsight.core.analysis.verdict import FEWEST_UNITS, judge


def other_error_policy(reading: Reading) -> Outcome | None:
    if not any(tally.errors[~reading.excluded].any() for tally in reading.tallies):
        return None
    drop = reading.plan.errors != "drop"
    return outcome_of(reading.with_errors_dropped(drop, drop))


def filled(reading: Reading) -> Outcome | None:
    if not reading.must_fill or (interval := reading.against_verdict) is None:
        return None
    cases = int((~reading.excluded).sum()) + reading.never_run
    return Outcome(judge(interval, reading.scoring.scale, reading.plan.margin), interval, cases)


def other_weighting(reading: Reading) -> Outcome | None:
    pairs, plan = reading.pairs, in_closed_form(reading.plan)
    if pairs.groups is None or not reading.scoring.is_mean:
        return None
    sizes = np.bincount(pairs.groups, pairs.weights)
    if len(np.unique(sizes[sizes > 0])) < 2:
        return None
    other = plan.changed(weighting="groups" if plan.weighting == "cases" else "cases")
    return outcome_of(reading.with_design(other, reading.groups))


def new_tasks(reading: Reading) -> Outcome | None:
    """What the interval becomes if the claim is about tasks like the benchmark's, not about these ones."""
    tasks = next((field for field in reading.results.slices if field.benchmark), None)
    if tasks is None or reading.groups is not None or not reading.scoring.is_mean:
        return None
    task_of = np.full(len(reading.compared), len(tasks.values))
    task_of[tasks.case] = tasks.value
    number = np.count_nonzero(np.bincount(task_of[reading.compared]))
    # A few tasks can only say that a claim does not carry over, which is news only where there is a claim.
    if number < (FEWEST_UNITS if reading.paired_verdict == "inconclusive" else 2):
        return None
    return outcome_of(reading.with_design(in_closed_form(reading.plan), task_of))
