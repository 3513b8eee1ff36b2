import math
from functools import partial

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from pairsight.core.errors import PairsightError
from pairsight.core.stats import METRICS, paired_metric
from tests.core.stats.samples import ends

pytestmark = pytest.mark.filterwarnings("error")

REFERENCES = {
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
    "f1": metrics.f1_score,
    "macro-f1": partial(metrics.f1_score, average="macro"),
    "auc": metrics.roc_auc_score,
    "mae": metrics.mean_absolute_error,
    "rmse": metrics.root_mean_squared_error,
}
quick = partial(paired_metric, resamples=300)


def predictions(metric, cases=240, positives=0.3):
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 4, cases) * 2 if metric == "macro-f1" else (rng.random(cases) < positives).astype(int)
    runs = (truth + rng.normal(0, [[0.7], [0.5]], (2, cases))).round(1)
    if metric in ("precision", "recall", "f1", "macro-f1"):
        runs = np.clip(runs.round(), 0, truth.max()).astype(int)
    return truth, *runs


@pytest.mark.parametrize("positives", [0.3, 0.7])
@pytest.mark.parametrize("metric", METRICS)
def test_metrics_agree_with_scikit_learn_under_every_weighting(metric, positives):
    truth, baseline, candidate = predictions(metric, positives=positives)
    groups, weights = np.sqrt(np.arange(240)).astype(int), np.random.default_rng(1).lognormal(size=240)
    for options, sample_weight in (
        ({}, None),
        ({"groups": groups, "weights": weights}, weights),
        ({"groups": groups, "weighting": "groups"}, 1 / np.bincount(groups)[groups]),
    ):
        first, second = (REFERENCES[metric](truth, run, sample_weight=sample_weight) for run in (baseline, candidate))
        result = quick(metric, truth, baseline, candidate, **options)
        found = result.baseline.estimate, result.candidate.estimate, result.difference.estimate
        assert found == pytest.approx((first, second, second - first))


@pytest.mark.parametrize("metric", METRICS)
def test_a_resample_scores_as_its_copied_rows_do(metric):
    truth, baseline, _ = predictions(metric)
    units, counts = np.arange(240) // 4, np.random.default_rng(2).poisson(1, (3, 60))
    found = METRICS[metric](truth.astype(float), baseline.astype(float), np.ones(240), units).of_counts(counts * 1.0)
    expected = [REFERENCES[metric](truth.repeat(row[units]), baseline.repeat(row[units])) for row in counts]
    assert found == pytest.approx(expected)


def test_with_ample_data_the_interval_is_scipys_paired_bootstrap():
    def f1_change(truth, baseline, candidate, axis):
        first, second = (2 * (truth * run).sum(axis) / (truth + run).sum(axis) for run in (baseline, candidate))
        return second - first

    data = predictions("f1", 2000)
    expected = stats.bootstrap(data, f1_change, paired=True, method="percentile", n_resamples=3000, rng=0)
    result = paired_metric("f1", *data).difference
    assert (result.low, result.high) == pytest.approx(expected.confidence_interval, abs=0.25 * expected.standard_error)


def test_a_function_is_resampled_like_a_built_in_metric():
    data, groups = predictions("mae", 600), np.arange(600) // 3
    own = paired_metric(lambda truth, run: np.abs(truth - run).mean(), *data, groups, resamples=2000).difference
    built_in = paired_metric("mae", *data, groups, resamples=2000).difference
    assert ends(own)[:3] == pytest.approx(ends(built_in)[:3], abs=0.005)


def test_a_function_can_take_text_and_never_gets_zero_width():
    labels = ["cat", "dog", "cat", "bird"] * 5
    result = quick(lambda truth, run: np.mean(truth == run), labels, labels, labels)
    assert ends(result.difference) == (0, -math.inf, math.inf, 1)


@pytest.mark.parametrize("metric", [*METRICS, lambda truth, run: np.mean(truth * run)])
@pytest.mark.parametrize("grouped", [False, True])
def test_order_and_labels_do_not_matter(metric, grouped):
    data, groups, order = predictions(metric), np.arange(240) % 70, np.random.default_rng(3).permutation(240)
    shuffled = quick(metric, *(column[order] for column in data), (500 - groups)[order] if grouped else None)
    assert shuffled == quick(metric, *data, groups if grouped else None)


@pytest.mark.parametrize("metric", ["f1", "auc"])
def test_copies_within_a_group_add_no_evidence(metric):
    data = predictions(metric)
    once = paired_metric(metric, *data, resamples=2000).difference
    copied = paired_metric(metric, *np.tile(data, 4), np.tile(np.arange(240), 4), resamples=2000).difference
    assert copied.high - copied.low == pytest.approx(once.high - once.low, rel=0.1)


def test_p_is_the_level_at_which_the_interval_reaches_zero():
    data = predictions("recall")
    p = paired_metric("recall", *data).difference.p
    assert 1e-3 < p < 1
    assert paired_metric("recall", *data, confidence=1 - p).difference.low == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("metric", METRICS)
def test_perfect_runs_keep_a_width(metric):
    truth = np.arange(40) % 2
    result = quick(metric, truth, truth, truth)
    assert result.baseline.high - result.baseline.low > 0.05
    assert result.difference.low < -0.05 < 0.05 < result.difference.high


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("cases", [0, 1])
def test_under_two_units_gives_the_whole_range(metric, cases):
    difference = quick(metric, [1] * cases, [0] * cases, [1] * cases).difference
    assert difference.low <= -1 < 1 <= difference.high
    assert difference.p == 1


def test_an_undefined_metric_is_not_zero():
    result = quick("precision", [0, 1] * 10, [0] * 20, [0, 1] * 10)
    assert ends(result.difference) == pytest.approx((math.nan, -1, 1, 1), nan_ok=True)
    assert math.isnan(quick("auc", [1] * 5, range(5), range(5)).baseline.estimate)


@pytest.mark.parametrize(
    ("metric", "candidate", "options", "message"),
    [
        ("f2", [0, 1], {}, "one of precision"),
        ("f1", [0, 2], {}, "0 or 1"),
        ("macro-f1", [0, 0.5], {}, "whole"),
        ("mae", [0], {}, "candidate has 1"),
        (np.dot, [0, 1], {"weights": [1, 2]}, "cannot use weights"),
        (np.add, [0, 1], {}, "return a number"),
    ],
)
def test_bad_arguments_are_refused(metric, candidate, options, message):
    with pytest.raises(PairsightError, match=message):
        quick(metric, [0, 1], [0, 1], candidate, **options)
