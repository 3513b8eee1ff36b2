"""Coverage, false `better` and width of the four methods for a mean difference."""

from dataclasses import dataclass

import numpy as np

from pairsight.core.stats import METHODS, paired_interval, slice_intervals
from tests.bench.coverage import designs, real_runs
from tests.bench.coverage.population import Population, seeded
from tests.bench.coverage.report import Report

TRIALS = 4000
CLOSE_TRIALS = 20_000
SLOW_TRIALS = 200
RESAMPLES = 1000
BATCH_CASES = 50_000


@dataclass(frozen=True)
class Result:
    population: Population
    units: int
    ends: dict[str, np.ndarray]

    def coverage(self, method: str = "guarded") -> float:
        low, high = self.ends[method]
        return 100 * float(np.mean((low <= self.population.truth) & (self.population.truth <= high)))

    def better(self, method: str = "guarded") -> float:
        return 100 * float(np.mean(self.ends[method][0] > 0))

    def width(self, method: str = "guarded") -> float:
        """Mean width, relative to method t."""
        return float(np.mean(np.diff(self.ends[method], axis=0)) / np.mean(np.diff(self.ends["t"], axis=0)))


def simulate(population: Population, units: int, trials: int, slow_trials: int = 0, strict: bool = False) -> Result:
    """Trials run as the slices of one call; the slow ones, and one of each batch, go through `paired_interval`."""
    rng = seeded(population.family, population.name, units, trials)
    variants = {"guarded": {}, "t": {"guarded": False}} | ({"strict": {"strict": True}} if strict else {})
    ends: dict[str, list] = {method: [] for method in variants}
    batch = max(1, int(BATCH_CASES / units / (1 if population.sizes is None else population.sizes.mean())))
    for start in range(0, trials, batch):
        count = min(batch, trials - start)
        cases, draw = population.draw(rng, units * count)
        members = {"member_case": np.arange(len(cases)), "member_slice": draw // units, "slice_count": count}
        sample = population.arguments(cases, draw % units)
        for method, options in variants.items():
            intervals = slice_intervals(**sample, **members, **options)
            ends[method].extend(zip(intervals.low, intervals.high, strict=True))
        alone = paired_interval(**population.arguments(cases[draw < units], draw[draw < units]))
        np.testing.assert_allclose(ends["guarded"][start], (alone.low, alone.high), atol=1e-9)
    for trial in range(slow_trials):
        sample = population.arguments(*population.draw(rng, units))
        for method in ("bootstrap", "tango") if population.plain_table else ("bootstrap",):
            interval = paired_interval(**sample, method=method, resamples=RESAMPLES, seed=trial)
            ends.setdefault(method, []).append((interval.low, interval.high))
    return Result(population, units, {method: np.array(pairs).T for method, pairs in ends.items()})


def measure(population: Population, units: int) -> Result:
    """A design near a threshold, on either side, is run afresh with more trials so that chance does not decide."""
    result = simulate(population, units, TRIALS, SLOW_TRIALS)
    near = abs(result.coverage() - 93) < 0.8 or (population.truth == 0 and result.better() > 2.5)
    if near and population.score_range is not None:
        return Result(population, units, result.ends | simulate(population, units, CLOSE_TRIALS).ends)
    return result


def study(report: Report) -> None:
    def run(populations, unit_counts) -> list[Result]:
        return [measure(population, units) for population in populations for units in unit_counts]

    bounded = run(designs.bounded(), designs.UNIT_COUNTS)
    others = run(designs.cost(), designs.UNIT_COUNTS)
    weak = [(population, units) for population in designs.rare_harm() for units in (20, 50)]
    if real_runs.FOLDER.is_dir():
        real, subjects = run(real_runs.ungrouped(), (20, 50, 200)), real_runs.mmlu_subjects()
        report.require("Real runs: lowest coverage", min(result.coverage() for result in real), least=93)
        others += real
        weak += [(subjects, units) for units in (10, 20, 30, 57)]
    else:
        print("\nNo real result files beside the repository: their rows are skipped.")

    _print_methods(report, bounded)
    _print_families(report, bounded + others)
    _print_designs(report, "Lowest designs", sorted(bounded + others, key=Result.coverage)[:8], ("guarded", "t"))
    hard = [simulate(population, units, TRIALS, strict=True) for population, units in weak]
    _print_designs(report, "Hard cases", hard, ("guarded", "t", "strict"))

    covering = 100 * np.mean([result.coverage() >= 93 for result in bounded])
    report.require("Bounded designs that cover 93% or more", covering, least=99)
    report.require("False better, worst design", max(_false_better(bounded, "guarded")), most=3)
    report.require("Width against t at 100 or more units", _wide_sample_width(bounded, "guarded"), most=1.15)
    for result in hard:
        if (result.population.family, result.units) == ("MMLU subjects", 30):
            report.require("Coverage with 30 MMLU subjects", result.coverage(), least=93)


def _false_better(results: list[Result], method: str) -> list[float]:
    return [result.better(method) for result in results if result.population.truth == 0]


def _wide_sample_width(results: list[Result], method: str) -> float:
    return float(np.mean([result.width(method) for result in results if result.units >= 100]))


def _print_methods(report: Report, bounded: list[Result]) -> None:
    rows = []
    for method in METHODS:
        results = [result for result in bounded if method in result.ends]
        coverage, false = np.array([result.coverage(method) for result in results]), _false_better(results, method)
        figures = coverage.min(), coverage.mean(), 100 * np.mean(coverage < 93), np.mean(false), max(false)
        rows.append([method, len(results), *figures, f"{_wide_sample_width(results, method):.2f}"])
    header = ["Method", "Designs", "Lowest coverage", "Mean coverage", "Designs under 93"]
    report.table("Bounded scores", [*header, "False better, mean", "False better, worst", "Width, 100+ units"], rows)


def _print_families(report: Report, everything: list[Result]) -> None:
    rows = []
    for family in dict.fromkeys(result.population.family for result in everything):
        results = [result for result in everything if result.population.family == family]
        lowest = [min((each.coverage(m) for each in results if m in each.ends), default="-") for m in METHODS]
        small = np.mean([result.width() for result in results if result.units < 100])
        rows.append([family, len(results), *lowest, f"{small:.2f}", f"{_wide_sample_width(results, 'guarded'):.2f}"])
    header = ["Family", "Designs", *METHODS, "Guarded width, under 100 units", "100+ units"]
    report.table("Lowest coverage by family", header, rows)


def _print_designs(report: Report, title: str, results: list[Result], methods: tuple[str, ...]) -> None:
    rows = [
        [each.population.name, each.units, *(f"{each.coverage(m):.1f} ({each.width(m):.2f})" for m in methods)]
        for each in results
    ]
    report.table(f"{title}: coverage (width against t)", ["Design", "Units", *methods], rows)
