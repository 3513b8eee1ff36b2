"""Quick, seeded samples of `make coverage`. The limits allow for the smaller number of trials."""

import numpy as np
import pytest

from tests.bench.coverage import decisions, designs, estimates, real_runs
from tests.bench.coverage.means import simulate
from tests.bench.coverage.population import seeded
from tests.bench.coverage.report import Report

POPULATIONS = designs.bounded()
BINARY = {population.name: population for population in designs.binary()}


@pytest.mark.parametrize("population", POPULATIONS, ids=lambda population: f"{population.family}: {population.name}")
def test_the_default_covers_with_twenty_units(population):
    assert simulate(population, 20, 1000).coverage() >= 93


def test_the_guard_holds_where_t_and_the_bootstrap_fail():
    rare_gains = simulate(BINARY["2% gains, 0% losses"], 20, 500, slow_trials=50)
    assert rare_gains.coverage() >= 93
    assert max(rare_gains.coverage("t"), rare_gains.coverage("bootstrap")) < 50


@pytest.mark.skipif(not real_runs.FOLDER.is_dir(), reason="no real result files beside the repository")
def test_large_unusual_groups_are_allowed_for():
    result = simulate(real_runs.mmlu_subjects(), 30, 600)
    assert result.coverage() > 91 > result.coverage("t")


def test_slices_rarely_raise_a_false_alarm():
    assert decisions.slice_alarm_rate(BINARY["20% gains, 20% losses"], 300, 10, 300) <= 5


@pytest.mark.parametrize("sizes", [None, np.full(3000, 5), designs.unequal_sizes(seeded("quick"), 3000)])
def test_the_advised_size_reaches_its_power(sizes):
    assert 76 <= decisions.advised_power(*decisions.piloted("quick", 1.0, 1, sizes), 1000)[1] <= 90


def test_macro_f1_covers_with_many_rare_classes():
    assert estimates.measure(estimates.many_classes(100), 50)["baseline"] >= 88


def test_p95_covers_with_repeats():
    found = estimates.measure(estimates.latency(0.95, 0.2, 5), 200)
    assert found.pop("collapsed") == 0
    assert min(found.values()) >= 92


@pytest.mark.parametrize(("value", "status"), [(92.9, 1), (93, 0), (99.1, 1), (np.nan, 1)])
def test_a_missed_threshold_fails_the_study(value, status):
    report = Report()
    report.require("coverage", value, least=93, most=99)
    assert report.finish() == status
