"""Values worked out apart from this code, to four decimals."""

import numpy as np
import pytest

from pairsight.core.stats import paired_interval, score_interval

SIZES = [231, 75, 44, 34, 32, 22, 22, 19, 10, 8, 2, 1]
GAINS = [20, 6, 5, 2, 4, 1, 3, 2, 0, 1, 0, 0]
LOSSES = [10, 5, 1, 3, 1, 2, 0, 1, 1, 0, 0, 0]


def table(both, baseline_only, candidate_only, neither):
    return np.repeat([0.0, -1.0, 1.0, 0.0], [both, baseline_only, candidate_only, neither])


UNEQUAL = np.concatenate([table(n - up - down, down, up, 0) for n, up, down in zip(SIZES, GAINS, LOSSES, strict=True)])
UNEQUAL_GROUPS = np.repeat(np.arange(12), SIZES)
COSTS = [-1.2, 0.4, -0.3, -2.5, 0, -0.8, 0.1, -6, -0.6, -0.9]


def near(*values):
    return pytest.approx(values, abs=5.1e-5)


@pytest.mark.parametrize(
    ("counts", "guarded", "p", "tango", "bootstrap"),
    [
        ((80, 2, 5, 13), (-0.0243, 0.0901), 0.2685, (-0.0275, 0.0951), (-0.02, 0.08)),
        ((75, 5, 10, 10), (-0.0277, 0.1308), 0.2024, (-0.0286, 0.1335), (-0.02, 0.13)),
        ((59, 16, 6, 80), (-0.1225, -0.0048), 0.0338, (-0.1240, -0.0054), (-0.1180, -0.0062)),
        ((18, 0, 0, 2), (-0.1611, 0.1611), 1, (-0.1611, 0.1611), (0, 0)),
        ((0, 0, 10, 0), (0.4449, 1), 0.0053, (0.4449, 1), (1, 1)),
    ],
)
def test_two_by_two_tables(counts, guarded, p, tango, bootstrap):
    result = paired_interval(table(*counts))
    assert (result.low, result.high, result.p) == near(*guarded, p)
    result = paired_interval(table(*counts), method="tango")
    assert (result.low, result.high) == near(*tango)
    result = paired_interval(table(*counts), method="bootstrap", resamples=1_000_000)
    assert (result.low, result.high) == near(*bootstrap)


@pytest.mark.parametrize(
    ("differences", "options", "expected"),
    [
        (UNEQUAL, {"groups": UNEQUAL_GROUPS}, (0.04, -0.0308, 0.1103, 3.3308)),
        (UNEQUAL, {"groups": UNEQUAL_GROUPS, "weighting": "groups"}, (0.0317, -0.0669, 0.1292, 11)),
        (UNEQUAL, {}, (0.04, 0.0077, 0.0730, 499)),
        (np.zeros(80), {"groups": np.arange(80) // 10}, (0, -0.1318, 0.1318, 7)),
        (np.repeat([1, 1 / 3, -1 / 3, 0], [2, 6, 2, 20]), {}, (0.1111, -0.0040, 0.2517, 29)),
        (np.repeat([2, 1, -1, 0], [3, 14, 5, 28]), {"score_range": 4}, (0.3, 0.0854, 0.5233, 49)),
        (COSTS, {"score_range": None, "raw_range": 12}, (-1.18, -3.3266, 0.4119, 9)),
    ],
)
def test_groups_repeats_and_other_scales(differences, options, expected):
    result = paired_interval(differences, **options)
    assert (result.estimate, result.low, result.high, result.df) == near(*expected)


@pytest.mark.parametrize(
    ("scores", "groups", "expected"),
    [
        (np.arange(100) < 80, None, (0.7112, 0.8666)),
        (np.ones(20), None, (0.8389, 1)),
        (np.arange(20) < 15, None, (0.5313, 0.8881)),
        (np.concatenate([np.arange(20) < n for n in (20, 18, 16, 14, 12)]), np.arange(100) // 20, (0.5485, 0.9294)),
    ],
)
def test_one_runs_score(scores, groups, expected):
    result = score_interval(scores, groups)
    assert (result.low, result.high) == near(*expected)
