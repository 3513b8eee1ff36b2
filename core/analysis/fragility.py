"""How little would have to go for the verdict to change."""

from bisect import bisect_left

import numpy as np

from pairsight.core.analysis.comparison import Fragility
from pairsight.core.analysis.pairs import design
from pairsight.core.analysis.reading import Reading
from pairsight.core.analysis.verdict import FEWEST_UNITS, judge
from pairsight.core.plan import Plan
from pairsight.core.results import Ints
from pairsight.core.stats import Interval, leave_one_out, zero_failure_bound
from pairsight.core.stats.units import Units

MOST_REMOVED = 500


def largest_share(reading: Reading) -> float | None:
    """The weight of the heaviest unit, when units can differ."""
    pairs = reading.pairs
    if not len(pairs.cases) or (pairs.groups is None and pairs.weights is None):
        return None
    return float(Units(len(pairs.cases), pairs.groups, reading.plan.weighting, pairs.weights).share.max())


def fragility_of(reading: Reading) -> Fragility:
    pairs, scale, units = reading.pairs, reading.scoring.scale, reading.difference.units
    case_scale = reading.scoring.case_scale
    flawless = case_scale.binary and units > 0 and (reading.tallies[1].mean[pairs.cases] == case_scale.good).all()
    unseen = zero_failure_bound(units, reading.plan.confidence) if flawless else None

    # The search needs many intervals, so t stands in for the bootstrap, provided that it gives the same verdict.
    plan = reading.plan.changed(method="t") if reading.plan.method == "bootstrap" else reading.plan
    searchable = reading.scoring.is_mean and units >= FEWEST_UNITS
    if searchable and plan is not reading.plan:
        searchable = judge(reading.interval(pairs, plan), scale, plan.margin) == reading.paired_verdict
    if not searchable:
        return Fragility(None, 0, (), None, largest_share(reading), unseen)
    fewest, searched = _fewest_cases(reading, plan)
    return Fragility(fewest, searched, *_single_groups(reading, plan), largest_share(reading), unseen)


def _fewest_cases(reading: Reading, plan: Plan) -> tuple[tuple[str, ...] | None, int]:
    """Remove the most extreme cases first. With groups a cleverer choice might need fewer still."""
    pairs, scale, verdict = reading.pairs, reading.scoring.scale, reading.paired_verdict
    pull = scale.sign * pairs.differences * (1 if pairs.weights is None else pairs.weights)
    most = min(MOST_REMOVED, len(pull) - 1)

    def changes(removed: Ints) -> bool:
        kept = np.ones(len(pull), dtype=bool)
        kept[removed] = False
        return judge(reading.interval(pairs.only(kept), plan), scale, plan.margin) != verdict

    def shortest(order: Ints) -> Ints:
        return order[: 1 + bisect_left(range(1, len(order)), True, key=lambda size: changes(order[:size]))]

    found = []
    for direction in {"better": (-1,), "worse": (1,)}.get(verdict, (-1, 1)):
        keys = direction * pull
        extreme = np.flatnonzero(keys <= np.partition(keys, most - 1)[most - 1])
        order = extreme[np.argsort(keys[extreme], kind="stable")][:most]
        if verdict == "inconclusive":
            # Past the cases that pull this way, removing more only loses evidence.
            order = order[keys[order] < 0]
        if len(order) and changes(order):
            found.append(shortest(order))
    if not found:
        return None, most
    return tuple(reading.results.case_ids[case] for case in pairs.cases[min(found, key=len)]), most


def _single_groups(reading: Reading, plan: Plan) -> tuple[tuple[str, ...], tuple[float, float] | None]:
    pairs, scale, groups = reading.pairs, reading.scoring.scale, reading.results.groups
    if groups is None:
        return (), None
    without = leave_one_out(
        pairs.differences,
        pairs.groups,
        scale.width,
        strict=plan.strict,
        raw_range=scale.spread,
        guarded=plan.method == "guarded",
        **design(pairs, plan),
    )
    units = reading.difference.units - 1
    decisive = tuple(
        groups.labels[group]
        for group, low, high in zip(without.group, without.low, without.high, strict=True)
        if judge(Interval(0.0, low, high, None, plan.method, units, None), scale, plan.margin) != reading.paired_verdict
    )
    return decisive, (float(without.estimate.min()), float(without.estimate.max()))
