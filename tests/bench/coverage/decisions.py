"""Error rates of what is decided from the intervals: slice alarms, repeated looks, and advice on sample size."""

from dataclasses import replace

import numpy as np

from pairsight.core.stats import (
    VarianceSplit,
    adjusted_confidence,
    assumed_split,
    holm,
    paired_interval,
    plan_power,
    slice_intervals,
    variance_split,
)
from tests.bench.coverage import designs
from tests.bench.coverage.means import simulate
from tests.bench.coverage.population import Population, seeded
from tests.bench.coverage.report import Report

TRIALS = 4000
PILOT = 40_000


def slice_alarm_rate(population: Population, units: int, values: int, trials: int) -> float:
    """How often any slice of two crossed fields, one with very uneven slices, is flagged though nothing changed."""
    rng = seeded("slices", population.name, units, values)
    uneven = 1 / np.arange(1, values + 1)
    alarms = 0
    for _ in range(trials):
        cases, draw = population.draw(rng, units)
        by_unit = rng.choice(values, units, p=uneven / uneven.sum())[draw]
        slices = slice_intervals(
            **population.arguments(cases, draw),
            member_case=np.tile(np.arange(len(cases)), 2),
            member_slice=np.concatenate([by_unit, values + rng.integers(4, size=len(cases))]),
            slice_count=values + 4,
        )
        alarms += bool((holm(slices.p[slices.units >= 5]) <= 0.05).any())
    return 100 * alarms / trials


def false_better_over_looks(looks: int, trials: int, *, corrected: bool) -> float:
    rng = seeded("looks")
    wins = 0
    levels = [adjusted_confidence(0.95, looks=looks, look=look + 1) if corrected else 0.95 for look in range(looks)]
    for _ in range(trials):
        differences = rng.choice([-1.0, 0.0, 1.0], 100 * looks, p=[0.1, 0.8, 0.1])
        seen = (paired_interval(differences[: 100 * (look + 1)], confidence=level) for look, level in enumerate(levels))
        wins += any(interval.low > 0 for interval in seen)
    return 100 * wins / trials


def piloted(name: str, shift: float, repeats: int, sizes: np.ndarray | None = None) -> tuple[Population, VarianceSplit]:
    """A population, and its variance split as measured on all of it."""
    rng = seeded("power", name)
    effect = rng.normal(shift, 1, PILOT) if sizes is None else np.repeat(rng.normal(shift, 1, len(sizes)), sizes)
    baseline, candidate = designs.pass_rates(rng, effect, repeats)
    counts = np.full(len(effect), repeats)
    first, second = (rate * (1 - rate) * repeats / max(repeats - 1, 1) for rate in (baseline, candidate))
    groups = None if sizes is None else np.repeat(np.arange(len(sizes)), sizes)
    split = variance_split(candidate - baseline, first, counts, second, counts, groups)
    return Population("power", name, candidate - baseline, sizes), split


def assumed(gain: float, loss: float) -> tuple[Population, VarianceSplit]:
    name = f"assumed: {gain:.0%} gains, {loss:.0%} losses"
    split = assumed_split(baseline_rate=0.6, change=gain - loss, disagreement=gain + loss)
    return Population("power", name, designs.outcomes({1: gain, -1: loss})), split


def advised_power(population: Population, split: VarianceSplit, trials: int) -> tuple[int, float]:
    """The units advised for 80% power at the population's true change, and the power that they give."""
    advice = plan_power(split, cases=0, units=0, score_range=population.score_range, change=population.truth)
    units = advice.groups_needed or advice.cases_needed
    return units, simulate(population, units, trials).better()


def _power_designs() -> list[tuple[Population, VarianceSplit]]:
    pairs = [assumed(0.12, 0.07), assumed(0.3, 0.1), assumed(0.07, 0.02)]
    unequal = designs.unequal_sizes(seeded("power"))
    for shift, size in ((0.4, "small"), (1.0, "large")):
        pairs += [
            piloted(f"1 repeat, {size} change", shift, 1),
            piloted(f"5 repeats, {size} change", shift, 5),
            piloted(f"groups of 5, {size} change", shift, 1, np.full(designs.SIZE, 5)),
            piloted(f"groups of 20, 3 repeats, {size} change", shift, 3, np.full(designs.SIZE, 20)),
            piloted(f"unequal groups, {size} change", shift, 1, unequal),
        ]
    return pairs


def _advised_repeats_power(cases: int) -> tuple[int, float]:
    pilot, split = piloted("more repeats", 0.4, 2)
    repeats = plan_power(split, cases=cases, units=cases, score_range=1, change=pilot.truth).repeats_needed
    rerun = replace(piloted("more repeats", 0.4, repeats)[0], name=f"{repeats} repeats")
    return repeats, simulate(rerun, cases, TRIALS).better()


def study(report: Report) -> None:
    unchanged = {population.name: population for population in designs.bounded() if population.truth == 0}
    rows = [
        [name, units, values + 4, slice_alarm_rate(unchanged[name], units, values, trials)]
        for name, units, values, trials in (
            # Large slices leave no slack under 5%, so this one needs many trials.
            ("20% gains, 20% losses", 2000, 4, 8 * TRIALS),
            ("5% gains, 5% losses", 500, 30, TRIALS),
            ("10 repeats, no change", 1000, 20, TRIALS),
            ("no change, skewed", 1000, 20, TRIALS),
            ("unequal related groups, no change", 300, 10, TRIALS),
        )
    ]
    report.table("False slice alarms per comparison", ["Design", "Units", "Slices", "Alarms"], rows)
    report.require("False slice alarms, worst design", max(row[-1] for row in rows), most=5)

    corrected, plain = (false_better_over_looks(10, TRIALS, corrected=choice) for choice in (True, False))
    report.table("False better over ten looks", ["Declared", "Uncorrected"], [[corrected, plain]])
    report.require("False better over ten declared looks", corrected, most=3)

    rows = [[population.name, *advised_power(population, split, TRIALS)] for population, split in _power_designs()]
    repeats, power = _advised_repeats_power(250)
    rows.append([f"from 2 repeats to the advised {repeats}", 250, power])
    # With no losses at all the advice is known to be generous. It is shown, and held to the lower limit only.
    population, split = assumed(0.05, 0.0)
    shown = [*rows, [population.name, *advised_power(population, split, TRIALS)]]
    report.table("Power reached for an 80% target", ["Design", "Units", "Power"], shown)
    report.require("Power reached, lowest", min(row[-1] for row in shown), least=78)
    report.require("Power reached, highest of the designs with losses", max(row[-1] for row in rows), most=90)
