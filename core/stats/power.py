"""How much data it takes to show a change."""

import math
from dataclasses import dataclass

from scipy.special import ndtri

from pairsight.core.errors import PairsightError
from pairsight.core.stats.arguments import check_probability, check_score_range, check_whole
from pairsight.core.stats.guard import z_quantile
from pairsight.core.stats.roots import boundary
from pairsight.core.stats.variance import VarianceSplit

FEWEST_UNITS = 5
MOST_REPEATS = 1000


@dataclass(frozen=True)
class PowerAdvice:
    """Needs are totals, not additions. More cases and more repeats are alternatives.

    `detectable` is infinite when this much data can show no change at all. `groups_needed` is None without groups.
    `repeats_can_help` says whether repeats alone can reach the goal, and is None when the noise is unknown.
    """

    detectable: float
    change: float | None = None
    cases_needed: int | None = None
    groups_needed: int | None = None
    repeats_needed: int | None = None
    repeats_can_help: bool | None = None


def plan_power(
    split: VarianceSplit,
    *,
    cases: int,
    units: int,
    score_range: float | None,
    change: float | None = None,
    confidence: float = 0.95,
    power: float = 0.8,
) -> PowerAdvice:
    """The smallest change that `cases` in `units` show with this power, and what showing `change` would take.

    New cases are assumed to come in new groups like the present ones.
    """
    _check_goal(cases, units, score_range, change, confidence, power)
    size = cases / units if units else split.cases_per_group
    z = z_quantile(confidence)
    separation = (z + float(ndtri(power))) ** 2
    reach = score_range or split.jump
    if not reach:
        return PowerAdvice(math.inf, change)

    def units_for(shift: float, repeats: float = split.repeats) -> float:
        # A pilot with few disagreements understates the variance: a real change brings some of its own.
        least = shift * ((split.jump or reach) * min(1.0, split.repeats / repeats) - shift)
        within = max(split.case + (split.run or 0.0) / repeats, least - split.group)
        variance = split.group * split.unit_imbalance + within * split.case_imbalance / size
        # The second term pays for the guard, and the third for a t quantile on few groups.
        needed = separation * variance / shift**2 + reach * split.case_imbalance / (shift * size)
        return max(needed + (z * z / 2 * split.unit_imbalance**2 if size > 1 else 0.0), FEWEST_UNITS)

    largest = score_range or 1e3 * (reach + math.sqrt(split.group + split.case + (split.run or 0.0)))
    detectable = math.inf
    if units_for(largest) <= units:
        detectable = boundary(lambda shift: units_for(shift) <= units, largest, 0.0)
    if change is None:
        return PowerAdvice(detectable)

    target = abs(change)
    units_needed = math.ceil(units_for(target) - 1e-9)
    repeats_needed = None
    if split.run is not None:
        enough = (repeats for repeats in range(1, MOST_REPEATS + 1) if units_for(target, repeats) <= units)
        repeats_needed = next(enough, None)
    return PowerAdvice(
        detectable,
        change,
        cases_needed=math.ceil(units_needed * size - 1e-9),
        groups_needed=units_needed if size > 1 else None,
        repeats_needed=repeats_needed,
        repeats_can_help=None if split.run is None else repeats_needed is not None,
    )


def _check_goal(
    cases: int, units: int, score_range: float | None, change: float | None, confidence: float, power: float
) -> None:
    check_probability(confidence, "confidence")
    check_probability(power, "power")
    check_score_range(score_range)
    check_whole(units, "units", least=0)
    check_whole(cases, "cases", least=units)
    if power < 0.5:
        raise PairsightError(f"power must be at least 0.5, not {power}")
    if change is not None and not (math.isfinite(change) and 0 < abs(change) <= (score_range or math.inf)):
        raise PairsightError(
            f"the change to detect must be above zero and within the score's range, not {change}",
            hint="It is in score units: 0.02 is two points.",
        )
