import math

import numpy as np
import pytest
from scipy import stats

from pairsight.core.errors import PairsightError
from pairsight.core.stats import paired_quantile, paired_ratio
from tests.core.stats.samples import ends

pytestmark = pytest.mark.filterwarnings("error")


def latencies(count):
    rng = np.random.default_rng(0)
    baseline = rng.lognormal(size=count)
    return baseline, baseline * rng.lognormal(0.1, 0.4, count), np.arange(count)


def width(interval):
    return interval.high - interval.low


@pytest.mark.parametrize("q", [0.5, 0.95])
def test_a_quantile_is_numpys_within_a_rank_of_the_exact_interval(q):
    baseline, candidate, units = latencies(400)
    result = paired_quantile(baseline, units, candidate, units, q)
    assert result.ratio.estimate == pytest.approx(np.quantile(candidate, q) / np.quantile(baseline, q))
    exact = stats.quantile_test(baseline, p=q).confidence_interval()
    ranks = np.searchsorted(np.sort(baseline), [(result.baseline.low, result.baseline.high), exact])
    assert np.abs(ranks[0] - ranks[1]).max() <= 1


def test_pairing_narrows_the_difference_and_follows_the_unit_codes():
    baseline, candidate, units = latencies(2000)
    order = np.random.default_rng(1).permutation(2000)[:1900]
    paired = paired_quantile(baseline, 3 * units, candidate[order], 3 * units[order], 0.5)
    unrelated = paired_quantile(baseline, units, candidate, units + 2000, 0.5)
    assert width(paired.difference) < 0.65 * width(unrelated.difference)


def test_repeats_of_a_unit_add_no_evidence():
    baseline, candidate, units = latencies(600)
    once = paired_quantile(baseline, units, candidate, units, [0.5, 0.95])
    copied = paired_quantile(*(np.tile(column, 5) for column in (baseline, units, candidate, units)), [0.5, 0.95])
    assert [width(each.ratio) for each in copied] == pytest.approx([width(each.ratio) for each in once], rel=0.15)


def test_a_small_sample_cannot_bound_its_p95():
    baseline, candidate, units = latencies(30)
    result = paired_quantile(baseline, units, candidate, units, 0.95)
    assert result.candidate.high == result.difference.high == result.ratio.high == math.inf


@pytest.mark.parametrize("values", [[], [2], [2] * 200, [1] * 20 + [30] * 180, [0] * 190 + [1] * 10, range(200)])
def test_quantiles_of_identical_runs_never_have_zero_width(values):
    units = np.arange(len(values))
    for result in paired_quantile(values, units, values, units, [0.5, 0.95]):
        assert width(result.baseline) > 0
        assert result.difference.low < 0 < result.difference.high


def test_cost_per_success_agrees_with_a_bootstrap_of_groups():
    baseline, candidate, cases = latencies(3000)
    first, second = np.random.default_rng(2).random((2, 3000)) < [[0.6], [0.7]]
    result = paired_ratio(baseline, first, candidate, second, cases // 3)
    sums = [np.bincount(cases // 3, column) for column in (baseline, first, candidate, second)]
    for found, combine in ((result.difference, np.subtract), (result.ratio, np.divide)):

        def statistic(a, b, c, d, axis, combine=combine):
            return combine(c.sum(axis) / d.sum(axis), a.sum(axis) / b.sum(axis))

        expected = stats.bootstrap(sums, statistic, paired=True, method="percentile", n_resamples=3000, rng=0)
        assert found.estimate == pytest.approx(statistic(*sums, 0))
        assert (found.low, found.high) == pytest.approx(
            expected.confidence_interval, abs=0.25 * expected.standard_error
        )


def test_identical_costs_keep_a_width_and_constant_ones_have_no_bound():
    costs, ones = latencies(50)[0], np.ones(50)
    same = paired_ratio(costs, ones, costs, ones)
    assert -math.inf < same.difference.low < -0.1
    assert same.ratio.low < 0.95 < 1.05 < same.ratio.high
    flat = paired_ratio(0.1 * ones, ones, 0.3 * ones, ones)
    assert ends(flat.difference) == pytest.approx((0.2, -math.inf, math.inf, 1))
    assert flat.baseline.high == flat.ratio.high == math.inf
    calls = np.arange(1, 51)
    assert paired_ratio(calls / 10, calls, calls / 10, calls).difference.high == math.inf


def test_a_run_with_no_success_or_only_one_has_no_bounded_cost_per_success():
    costs, cases = latencies(50)[0], np.arange(50)
    never = paired_ratio(costs, cases < 0, costs, cases < 30)
    assert (math.isnan(never.baseline.estimate), never.ratio, never.difference.p) == (True, None, 1)
    assert math.isfinite(never.candidate.high)
    assert paired_ratio(costs, cases < 1, costs, cases < 30).baseline.high == math.inf


def test_bad_arguments_are_refused():
    with pytest.raises(PairsightError, match="q must"):
        paired_quantile([1], [0], [1], [0], 95)
    with pytest.raises(PairsightError, match="negative"):
        paired_ratio([1], [-1], [1], [1])
