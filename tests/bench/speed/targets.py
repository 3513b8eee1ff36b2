"""The speed that pairsight is meant to have."""

from dataclasses import replace

from tests.bench.speed import catalog, peers, product, reviews
from tests.bench.speed.product import compare
from tests.bench.speed.rows import Against, Limit, Table, size

EVENTS = 10_000
METRIC_RESAMPLES = 1_000  # on both sides: the default 10,000 would keep the loop busy for a quarter of an hour
APP_LIMITS = {
    "first_frame": 0.7,
    "move": 0.016,
    "show_case": 0.05,
    "sort": 0.15,
    "filter": 0.15,
    "exclude": 0.25,
    "search": 1.0,
}


def table(sized) -> Table:
    rows = [*_large(sized), *_resampling(sized), *_start_up(), *_harnesses(sized), *_scale(sized), *_app(sized)]
    return Table("Targets", ("Work", "pairsight", "Against", "Ratio", "Target", "Result"), rows, 5, 8.0)


def _large(sized):
    large, label = sized(catalog.LARGE), "`compare`, large"
    yield Against(label, compare(large), peers.bare_scan(large), "within", 3)
    yield Against(label, compare(large), peers.errorbars(large, *peers.ERRORBARS_COLUMNS), "faster", 8)
    yield Limit(f"{label}: memory", compare(large), "megabytes", 600, size)


def _resampling(sized):
    large, continuous, classifier = map(sized, (catalog.LARGE, catalog.CONTINUOUS, catalog.CLASSIFIER))
    # Both sides resample the same units. The groups are equal in size, so their mean is the cases' mean.
    for units, field, options in (("groups", "document_id", ()), ("cases", "case_id", ("--group", "none"))):
        ours = compare(large, "--method", "bootstrap", *options)
        yield Against(f"Bootstrap of {units}, large", ours, peers.pandas_scipy(large, field), "faster", 10)
    ours, theirs = compare(continuous, "--method", "bootstrap"), peers.pandas_scipy(continuous, "case_id")
    yield Against("Bootstrap of 100,000 continuous differences", ours, theirs, "faster", 2)
    for metric, column in (("f1", "predicted"), ("auc", "probability")):
        fields = ("--truth", "label", "--prediction", column)
        ours = compare(classifier, *fields, "--metric", metric, "--resamples", str(METRIC_RESAMPLES))
        theirs = peers.scikit_learn(classifier, metric, column, METRIC_RESAMPLES)
        yield Against(f"{metric.upper()} on 100,000 rows, {METRIC_RESAMPLES:,} resamples", ours, theirs, "faster", 10)


def _start_up():
    yield Against("`compare`, 1,200 executions", compare(catalog.SMALL), peers.BARE_IMPORT, "within", 1.5)
    for option in ("--help", "--version"):
        yield Limit(f"`{option}`: heavy libraries imported", product.heavy_imports(option), "heavy", 0, "{:g}".format)


def _harnesses(sized):
    for label, source in (("Inspect, 10,000 samples a run", catalog.INSPECT), ("lm-eval, 200 MB", catalog.LM_EVAL)):
        yield Against(label, compare(sized(source)), peers.errorbars(sized(source)), "faster", 2)


def _scale(sized):
    pairs = (("JSONL", catalog.HUGE, catalog.LARGE), ("Parquet", catalog.HUGE_PARQUET, catalog.LARGE_PARQUET))
    for name, huge, large in pairs:
        capped = replace(compare(sized(huge)), cap_bytes=4_000_000_000)
        yield Against(f"10x large, {name}, under a 4 GB cap", capped, compare(sized(large)), "within", 12, "large")
    reviewed = sized(catalog.REVIEWED)
    full, empty = reviews.opening(reviewed, EVENTS), reviews.opening(reviewed, 0)
    yield Against(f"Open a review with {EVENTS:,} events", full, empty, "extra", 0.5, "no events")


def _app(sized):
    large = sized(catalog.LARGE)
    app = product.app(large)
    labels = {figure: f"App, large: {action}" for figure, action in product.APP_ACTIONS.items()}
    yield Against(labels["usable"], app, compare(large), "within", 1.3, "`compare`", "usable")
    for figure, limit in APP_LIMITS.items():
        yield Limit(labels[figure], app, figure, limit)
