"""Coverage of the figures that are not plain means: metrics, quantiles and ratios, at 200 units."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from sklearn import metrics

from pairsight.core.stats import PairedEstimate, paired_metric, paired_quantile, paired_ratio
from tests.bench.coverage.population import Population, seeded
from tests.bench.coverage.report import Report

UNITS = 200
SIZE = 100_000
RESAMPLES = 500
REFERENCES = {
    "f1": metrics.f1_score,
    "precision": metrics.precision_score,
    "macro-f1": lambda truth, prediction: metrics.f1_score(truth, prediction, average="macro"),
    "auc": metrics.roc_auc_score,
    "rmse": metrics.root_mean_squared_error,
}


@dataclass(frozen=True)
class Design:
    """`estimate` takes the positions of a sample's cases, and their units."""

    name: str
    group_size: int
    baseline: float
    candidate: float
    estimate: Callable[[np.ndarray, np.ndarray], PairedEstimate]
    trials: int = 2000


def _noise(rng: np.random.Generator, group_size: int) -> np.ndarray:
    """Standard normal, with half of the variance shared within a group."""
    return (rng.normal(size=SIZE) + np.repeat(rng.normal(size=SIZE // group_size), group_size)) / np.sqrt(2)


def classifier(metric: str, positives: float, change: float, group_size: int = 1) -> Design:
    """`change` is how much the candidate's scores differ from the baseline's."""
    rng = seeded(metric, positives, change, group_size)
    latent = _noise(rng, group_size)
    truth = (latent > np.quantile(latent, 1 - positives)).astype(float)
    if metric == "macro-f1":
        truth += latent > np.quantile(latent, 1 - positives / 3)
    baseline = truth + 0.4 * _noise(rng, group_size)
    candidate = baseline + change * (0.5 * (truth - baseline) + 0.4 * _noise(rng, group_size))
    if metric not in ("auc", "rmse"):
        baseline, candidate = (np.clip(np.round(run), 0, truth.max()) for run in (baseline, candidate))
    name = f"{metric}, {positives:.0%} positive, {'nearly the same runs' if change < 0.1 else 'different runs'}"
    return _metric_design(name, metric, group_size, truth, baseline, candidate)


def _metric_design(name: str, metric: str, group_size: int, truth: np.ndarray, *runs: np.ndarray) -> Design:
    def estimate(cases: np.ndarray, units: np.ndarray) -> PairedEstimate:
        return paired_metric(metric, truth[cases], *(run[cases] for run in runs), units, resamples=RESAMPLES)

    return Design(name, group_size, *(REFERENCES[metric](truth, run) for run in runs), estimate, trials=500)


def many_classes(classes: int) -> Design:
    rng = seeded("classes", classes)
    frequency = 1 / np.arange(1, classes + 1)
    truth, wrong = rng.choice(classes, (2, SIZE), p=frequency / frequency.sum())
    runs = [np.where(rng.random(SIZE) < accuracy, truth, wrong) for accuracy in (0.7, 0.85)]
    return _metric_design(f"macro-f1, {classes} classes, most of them rare", "macro-f1", 1, truth, *runs)


def _timings(name: str, change: float, group_size: int) -> tuple[np.ndarray, np.ndarray]:
    rng = seeded(name, change, group_size)
    baseline = np.exp(0.8 * _noise(rng, group_size))
    return baseline, baseline * np.exp(0.1 + change * _noise(rng, group_size))


def latency(q: float, change: float, group_size: int = 1, step: float = 1e-9) -> Design:
    baseline, candidate = (np.ceil(run / step) * step for run in _timings("latency", change, group_size))

    def estimate(cases: np.ndarray, units: np.ndarray) -> PairedEstimate:
        return paired_quantile(baseline[cases], units, candidate[cases], units, q)

    name = f"p{100 * q:.0f}, noise {change}" + (f", rounded to {step}" if step > 1e-6 else "")
    return Design(name, group_size, np.quantile(baseline, q), np.quantile(candidate, q), estimate)


def cost_per_success(rate: float, group_size: int = 1) -> Design:
    baseline, candidate = _timings("cost", 0.3, group_size)
    rng = seeded("successes", rate, group_size)
    ease = _noise(rng, group_size) - np.log(baseline)
    first, second = (run > np.quantile(run, 1 - rate) for run in (ease, ease + _noise(rng, group_size)))

    def estimate(cases: np.ndarray, units: np.ndarray) -> PairedEstimate:
        return paired_ratio(baseline[cases], first[cases], candidate[cases], second[cases], units)

    values = baseline.sum() / first.sum(), candidate.sum() / second.sum()
    return Design(f"cost per success, {rate:.0%} succeed", group_size, *values, estimate, trials=1000)


def measure(design: Design, trials: int) -> dict[str, float]:
    """Coverage of each interval, and the number of intervals with no width."""
    rng = seeded(design.name, design.group_size)
    population = Population("", "", np.zeros(SIZE), np.full(SIZE // design.group_size, design.group_size))
    results = [design.estimate(*population.draw(rng, UNITS)) for _ in range(trials)]
    truths = {"baseline": design.baseline, "candidate": design.candidate}
    truths |= {"difference": design.candidate - design.baseline, "ratio": design.candidate / design.baseline}
    measured = {"collapsed": 0}
    for part, truth in truths.items():
        if intervals := [interval for result in results if (interval := getattr(result, part))]:
            measured[part] = 100 * np.mean([each.low - 1e-9 <= truth <= each.high + 1e-9 for each in intervals])
            measured["collapsed"] += sum(not each.high > each.low for each in intervals)
    return measured


def _designs() -> Iterator[Design]:
    for metric in ("f1", "auc"):
        yield from (classifier(metric, 0.4, 0.5), classifier(metric, 0.1, 0.5), classifier(metric, 0.1, 0.03))
        yield classifier(metric, 0.2, 0.5, group_size=4)
    yield from (classifier(metric, 0.2, 0.5) for metric in ("precision", "macro-f1", "rmse"))
    yield many_classes(40)
    yield from (latency(0.95, 0.02), latency(0.95, 0.5), latency(0.95, 0.2, 5), latency(0.95, 0.2, step=0.5))
    yield from (latency(0.5, 0.02), latency(0.5, 0.5, 5))
    yield from (cost_per_success(0.1), cost_per_success(0.7), cost_per_success(0.5, 5))


def study(report: Report) -> None:
    parts = ("baseline", "candidate", "difference", "ratio")
    results = [(design, measure(design, design.trials)) for design in _designs()]
    rows = [[each.name, each.group_size, *(found.get(part, "-") for part in parts)] for each, found in results]
    report.table(f"Other estimates: coverage at {UNITS} units", ["Design", "Cases per unit", *parts], rows)
    lowest = min(found.get(part, 100) for _, found in results for part in parts)
    report.require("Metrics, quantiles and ratios: lowest coverage", lowest, least=92)
    report.require("Their intervals of zero width", sum(found["collapsed"] for _, found in results), most=0)
