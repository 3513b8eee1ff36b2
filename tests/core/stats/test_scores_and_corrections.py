import math

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from pairsight.core.errors import PairsightError
from pairsight.core.stats import adjusted_confidence, agreement, holm, score_interval, zero_failure_bound

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("passes", [0, 3, 30])
def test_a_binary_score_gets_wilsons_interval_on_any_scale(passes):
    expected = np.array(stats.binomtest(passes, 30).proportion_ci(0.9, "wilson"))
    result = score_interval(1 + 4 * (np.arange(30) < passes), bounds=(1, 5), confidence=0.9)
    assert (result.low, result.high) == pytest.approx(1 + 4 * expected)


def test_a_score_with_no_evidence_gets_the_whole_range():
    one_group = score_interval([2, 3, 4], ["a", "a", "a"], (1, 5))
    assert (one_group.estimate, one_group.low, one_group.high) == (3, 1, 5)
    assert math.isnan(score_interval([]).estimate)
    constant = score_interval([7.1] * 30, bounds=None)
    assert (constant.low, constant.high) == (-math.inf, math.inf)


def test_a_score_outside_its_bounds_is_refused():
    with pytest.raises(PairsightError, match="within 0 to 1"):
        score_interval([0.5, 1.5])


def test_the_zero_failure_bound_is_the_exact_one_sided_limit():
    exact = stats.binomtest(0, 59, alternative="less").proportion_ci(0.95).high
    assert zero_failure_bound(59, 0.95) == pytest.approx(exact)
    assert zero_failure_bound(0, 0.95) == 1


def test_holm_steps_down_and_skips_tests_not_made():
    adjusted = holm([0.01, 0.04, math.nan, 0.03, 0.005, 0.9])
    assert adjusted == pytest.approx([0.04, 0.09, math.nan, 0.09, 0.025, 0.9], nan_ok=True)
    assert list(holm([0.6, 0.6])) == [1, 1]
    assert len(holm([])) == 0


def test_looks_and_candidates_spend_exactly_the_error_allowed():
    spent = [1 - adjusted_confidence(0.95, candidates=2, looks=5, look=look) for look in range(1, 6)]
    assert spent == pytest.approx([0.00125] * 4 + [0.02])
    assert adjusted_confidence(0.95) == 0.95
    with pytest.raises(PairsightError, match="only 2 were planned"):
        adjusted_confidence(0.95, looks=2, look=3)


def test_agreement_matches_scikit_learn_and_scipy():
    rng = np.random.default_rng(0)
    first = rng.integers(1, 6, 200)
    second = np.clip(first + rng.integers(-1, 2, 200), 2, 5)
    result = agreement(first, second)
    assert result.kappa == pytest.approx(cohen_kappa_score(first, second))
    assert result.correlation == pytest.approx(stats.pearsonr(first, second).statistic)


def test_agreement_leaves_out_what_is_undefined():
    constant = agreement([1, 1, 1], [1, 1, 1])
    assert (constant.share_equal, constant.kappa, constant.correlation) == (1, None, None)
    assert agreement(np.arange(50) / 50, np.arange(50) / 60).kappa is None
