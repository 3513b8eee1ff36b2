import math

import numpy as np
import pytest
from scipy import stats

from pairsight.core.errors import PairsightError
from pairsight.core.stats import METHODS, leave_one_out, paired_interval, slice_intervals
from tests.core.stats.samples import ends, grouped_sample

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("confidence", [0.9, 0.99])
def test_method_t_is_the_paired_t_test(confidence):
    baseline, candidate = np.random.default_rng(1).random((2, 37))
    expected = stats.ttest_rel(candidate, baseline)
    result = paired_interval(candidate - baseline, method="t", confidence=confidence)
    assert (result.low, result.high, result.p, result.df) == pytest.approx(
        (*expected.confidence_interval(confidence), expected.pvalue, expected.df)
    )


def test_method_t_with_groups_and_weights_is_cr2_by_its_matrix_definition():
    differences, groups, weights = grouped_sample()
    mass = np.bincount(groups, weights)
    share, means = mass / mass.sum(), np.bincount(groups, weights * differences) / mass
    to_residuals = np.diag(share / np.sqrt(1 - share)) @ (np.eye(len(share)) - share)
    result = paired_interval(differences, groups, weights=weights, method="t")
    assert result.estimate == pytest.approx(np.average(differences, weights=weights))
    half_width = stats.t.ppf(0.975, result.df) * np.linalg.norm(to_residuals @ means)
    assert result.high - result.estimate == pytest.approx(half_width)
    # Satterthwaite's df when a unit's variance is inverse to its share, the working model of CR2 here.
    scaled = to_residuals / np.sqrt(share)
    eigenvalues = np.linalg.eigvalsh(scaled.T @ scaled)
    assert result.df == pytest.approx(eigenvalues.sum() ** 2 / (eigenvalues**2).sum())


@pytest.mark.parametrize(("cases", "decimals"), [(60, 9), (1100, 9), (1024, 9), (2000, 0)])
def test_the_bootstrap_agrees_with_scipy_on_every_resampling_path(cases, decimals):
    differences = np.random.default_rng(2).lognormal(size=cases).round(decimals)
    expected = stats.bootstrap((differences,), np.mean, method="percentile", n_resamples=10_000, rng=3)
    result = paired_interval(differences, score_range=None, method="bootstrap")
    assert (result.low, result.high) == pytest.approx(expected.confidence_interval, abs=0.12 * expected.standard_error)


def test_the_bootstrap_resamples_whole_groups():
    differences, groups, weights = grouped_sample(groups=1100)
    sums = np.bincount(groups, differences * weights), np.bincount(groups, weights)
    expected = stats.bootstrap(
        sums, lambda top, bottom, axis: top.sum(axis) / bottom.sum(axis), paired=True, method="percentile", rng=3
    )
    result = paired_interval(differences, groups, weights=weights, method="bootstrap")
    assert (result.low, result.high) == pytest.approx(expected.confidence_interval, abs=0.12 * expected.standard_error)


@pytest.mark.parametrize("method", ["guarded", "t", "bootstrap"])
@pytest.mark.parametrize("weighted", [False, True])
def test_order_and_labels_do_not_matter(method, weighted):
    differences, groups, weights = grouped_sample(groups=80)
    order = np.random.default_rng(4).permutation(len(groups))
    first = paired_interval(differences, groups, weights=weights if weighted else None, method=method)
    for labels in (1000 - 7 * groups, -groups, groups * 10**12, np.array([f"doc {group}" for group in groups])):
        second = paired_interval(
            differences[order], labels[order], weights=weights[order] if weighted else None, method=method
        )
        assert ends(second) == pytest.approx(ends(first), abs=1e-12)


@pytest.mark.parametrize("options", [{}, {"strict": True}, {"weighting": "groups"}, {"score_range": None}])
def test_the_guarded_interval_contains_t_mirrors_and_is_inverted_by_p(options):
    differences, groups, _ = grouped_sample()
    result = paired_interval(differences, groups, **options)
    plain = paired_interval(differences, groups, method="t", **options)
    assert result.low < plain.low < plain.high < result.high
    mirrored = paired_interval(-differences, groups, **options)
    assert ends(mirrored) == pytest.approx((-result.estimate, -result.high, -result.low, result.p))
    assert paired_interval(differences, groups, confidence=1 - result.p, **options).low == pytest.approx(0, abs=1e-9)


def test_strict_allows_for_a_whole_group_at_the_bound():
    strict = paired_interval(np.zeros(80), np.arange(80) // 10, strict=True)
    assert ends(strict) == pytest.approx(ends(paired_interval(np.zeros(8))))


def test_weights_that_are_equal_and_groups_of_one_change_nothing():
    differences, groups, weights = grouped_sample()
    equal = paired_interval(differences, groups, weights=np.full(len(groups), 1e200))
    assert ends(equal) == pytest.approx(ends(paired_interval(differences, groups)))
    alone = paired_interval(differences, np.arange(len(groups)), weights=weights)
    assert ends(alone) == pytest.approx(ends(paired_interval(differences, weights=weights)))


def test_one_overwhelming_weight_leaves_almost_no_evidence():
    result = paired_interval(np.ones(50), weights=[1e12] + [1] * 49)
    assert result.df < 50
    assert result.low < 0


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("differences", [[], [1]])
def test_under_two_units_gives_the_whole_range(method, differences):
    result = paired_interval(differences, method=method)
    assert (result.low, result.high, result.p, result.units, result.df) == (-1, 1, 1, len(differences), None)


@pytest.mark.parametrize("differences", [np.zeros(9), np.full(9, 0.1), (np.arange(9) + 0.1) - np.arange(9)])
def test_unbounded_scores_that_never_vary_say_nothing(differences):
    assert ends(paired_interval(differences, score_range=None))[1:] == (-math.inf, math.inf, 1)


@pytest.mark.parametrize("rounding", [0, 1e-16])
def test_unbounded_ties_borrow_the_spread_of_the_raw_scores(rounding):
    result = paired_interval(rounding * np.arange(20), score_range=None, raw_range=10)
    assert [result.high, -result.low] == pytest.approx([10 * stats.norm.ppf(0.975) ** 2 / 20] * 2)


@pytest.mark.parametrize(
    ("differences", "options", "message"),
    [
        ([0, np.nan], {}, "finite"),
        (["yes"], {}, "numbers"),
        ([[0, 1]], {}, "flat"),
        ([0, 2], {}, "within -1 to 1"),
        ([0, 1], {"groups": [1]}, "groups has 1"),
        ([0, 1], {"groups": ["a", None]}, "missing"),
        ([0, 1], {"groups": ["a", math.nan]}, "missing"),
        ([0, 1], {"weights": [1, 0]}, "above zero"),
        ([0, 1], {"confidence": 95}, "0.95"),
        ([0, 1], {"score_range": 0}, "score_range"),
        ([0, 1], {"method": "wald"}, "one of guarded"),
        ([0, 1], {"weighting": "rows"}, "one of cases"),
        ([0, 1], {"method": "bootstrap", "resamples": 5}, "resamples"),
        ([0, 0.5], {"method": "tango"}, "pass or fail"),
        ([0, 1], {"method": "tango", "groups": [0, 1]}, "groups or weights"),
    ],
)
def test_bad_arguments_are_refused(differences, options, message):
    with pytest.raises(PairsightError, match=message):
        paired_interval(differences, **options)


@pytest.fixture(params=["plain", "groups", "weights", "both", "equal groups", "unbounded"])
def design(request):
    """Differences, and a function from the cases kept to the keywords that go with them."""
    differences, groups, weights = grouped_sample(groups=12)
    extra = {
        "equal groups": {"weighting": "groups", "strict": True},
        "unbounded": {"score_range": None, "raw_range": 9},
    }

    def keywords(kept=slice(None)):
        return {
            "groups": None if request.param in ("plain", "weights") else 3 * groups[kept],
            "weights": weights[kept] if request.param in ("weights", "both") else None,
            **extra.get(request.param, {}),
        }

    return differences, keywords


@pytest.mark.parametrize("method", ["guarded", "t"])
def test_each_slice_gets_the_interval_it_would_get_alone(design, method):
    differences, keywords = design
    membership = np.random.default_rng(5).random((5, len(differences))) < [[1], [0.5], [0], [0.2], [0]]
    membership[4, 0] = True
    slices, cases = np.nonzero(membership)
    together = slice_intervals(
        differences, member_case=cases, member_slice=slices, slice_count=5, guarded=method == "guarded", **keywords()
    )
    for index, kept in enumerate(membership):
        alone = paired_interval(differences[kept], method=method, **keywords(kept))
        assert ends(together.at(index, method)) == pytest.approx(ends(alone), nan_ok=True)
        assert together.units[index] == alone.units


def test_slices_refuse_a_case_listed_twice_and_allow_none_at_all():
    with pytest.raises(PairsightError, match="twice"):
        slice_intervals([0, 1], None, [0, 1, 1], [0, 0, 0], 1)
    assert len(slice_intervals([0, 1], [0, 1], [], [], 0).low) == 0


def test_leaving_a_group_out_gives_the_interval_of_the_rest(design):
    differences, keywords = design
    groups = keywords()["groups"]
    labels = np.arange(len(differences)) if groups is None else groups
    left_out = leave_one_out(differences, **keywords())
    assert groups is None or list(left_out.group) == sorted(set(groups))
    for label, *found in zip(left_out.group, left_out.estimate, left_out.low, left_out.high, strict=True):
        assert found == pytest.approx(
            ends(paired_interval(differences[labels != label], **keywords(labels != label)))[:3]
        )


@pytest.mark.parametrize("seed", range(4))
def test_among_many_groups_the_few_listed_hold_the_extremes(seed):
    differences, groups, _ = grouped_sample(groups=120, seed=seed)
    every = np.array([ends(paired_interval(differences[groups != g], groups[groups != g]))[:3] for g in range(120)])
    few = leave_one_out(differences, groups)
    found = np.column_stack([few.estimate, few.low, few.high])
    assert len(found) < 15
    assert (*found.min(axis=0), *found.max(axis=0)) == pytest.approx((*every.min(axis=0), *every.max(axis=0)))
