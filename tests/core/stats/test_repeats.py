import itertools
import json

import numpy as np
import pytest
from scipy import stats

from pairsight.core.errors import PairsightError
from pairsight.core.stats import chance_stable_flips, is_stable, pass_at_k, pass_hat_k
from tests.bench.coverage.real_runs import FOLDER

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("k", [1, 2, 5])
def test_pass_rates_are_the_shares_of_all_draws_of_k(k):
    passes, repeats = [0, 1, 3, 5, 4], [5, 5, 5, 5, 8]
    draws = [list(itertools.combinations(np.arange(r) < c, k)) for c, r in zip(passes, repeats, strict=True)]
    assert pass_at_k(passes, repeats, k) == pytest.approx([np.any(case, axis=1).mean() for case in draws])
    assert pass_hat_k(passes, repeats, k) == pytest.approx([np.all(case, axis=1).mean() for case in draws])


@pytest.mark.skipif(not FOLDER.is_dir(), reason="no real result files beside the repository")
def test_tau_bench_gives_its_published_figures():
    rows = json.loads((FOLDER / "tau-bench/airline-gpt-4o/gpt-4o-airline.json").read_bytes())
    tasks = [row["task_id"] for row in rows]
    passes, repeats = np.bincount(tasks, [row["reward"] for row in rows]), np.bincount(tasks)
    assert [round(pass_hat_k(passes, repeats, k).mean(), 3) for k in (1, 2, 3, 4)] == [0.42, 0.273, 0.22, 0.2]


@pytest.mark.parametrize(
    ("passes", "k", "message"), [(1, 4, "only 3"), (4, 1, "more passes"), (0.5, 1, "whole"), (1, 0, "at least 1")]
)
def test_impossible_counts_are_refused(passes, k, message):
    with pytest.raises(PairsightError, match=message):
        pass_at_k([passes], [3], k)


@pytest.mark.parametrize(("repeats", "gaps"), [(1, []), (2, []), (3, [3]), (5, [4, 5]), (10, [5, 6, 7, 8, 9, 10])])
def test_the_gaps_that_are_stable(repeats, gaps):
    passes, counts = np.arange(repeats + 1), np.full(repeats + 1, repeats)
    assert list(passes[is_stable(passes, counts, 0 * passes, counts)]) == gaps


def every_outcome(first, second):
    baseline, candidate = np.indices((first + 1, second + 1)).reshape(2, -1)
    return baseline, np.full(len(baseline), first), candidate, np.full(len(baseline), second)


def test_chance_alone_is_stable_at_most_5_percent_of_the_time_at_any_rate_and_repeats():
    rates = np.linspace(0.02, 0.5, 13)[:, None]
    for first, second in itertools.combinations_with_replacement([*range(1, 13), 20, 25, 40], 2):
        outcomes = every_outcome(first, second)
        chance = stats.binom.pmf(outcomes[0], first, rates) * stats.binom.pmf(outcomes[2], second, rates)
        assert (chance @ is_stable(*outcomes)).max() <= 0.05, (first, second)


@pytest.mark.parametrize(("first", "second"), [(5, 5), (3, 7)])
def test_the_flips_expected_by_chance_are_unbiased(first, second):
    outcomes = every_outcome(first, second)
    chance = stats.binom.pmf(outcomes[0], first, 0.4) * stats.binom.pmf(outcomes[2], second, 0.4)
    expected = [chance_stable_flips(*([count] for count in case)) for case in zip(*outcomes, strict=True)]
    assert chance @ expected == pytest.approx(chance @ is_stable(*outcomes))
    assert chance_stable_flips(*outcomes) == pytest.approx(sum(expected))


def test_no_cases_have_no_flips():
    assert chance_stable_flips([], [], [], []) == 0
