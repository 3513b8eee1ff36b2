"""The evidence behind a verdict, a section at a time. A section with nothing to say is None."""

import re
from collections.abc import Callable, Sequence

from pairsight.core.analysis.comparison import Comparison, Grader, RunRepeats, RunScore, Slice
from pairsight.core.analysis.verdict import FEWEST_UNITS
from pairsight.core.results import BOTH
from pairsight.core.wording import verdict
from pairsight.core.wording.measures import MEASURE_NAMES, figure, relative
from pairsight.core.wording.numbers import count, listing, moment, p_value, percent, shorten
from pairsight.core.wording.section import Section

__all__ = ["DETAILS", "Section"]

DATED_MODEL = re.compile(r"\d{4}-?\d\d-?\d\d|[-@]\d{3,4}$|\b[0-9a-f]{12,}\b")


def _interval(comparison: Comparison) -> str:
    return f"{verdict.confidence_level(comparison.confidence)} interval"


def scores(comparison: Comparison) -> Section:
    scale, difference = comparison.scale, comparison.difference

    def row(role: str, run: RunScore) -> tuple[str, ...]:
        passes = () if run.passes is None else (f"{run.passes:,} of {run.scored:,}",)
        interval = f"{scale.score(run.low)} to {scale.score(run.high)}"
        return (role if run.name == role else f"{role}: {shorten(run.name)}", scale.score(run.mean), interval, *passes)

    counted = ("passes",) * (comparison.baseline.passes is not None)
    last = (scale.change(difference.estimate) + scale.unit, verdict.ends(scale, difference.low, difference.high))
    rows = (row("baseline", comparison.baseline), row("candidate", comparison.candidate))
    header = ("run", verdict.score_title(scale), _interval(comparison), *counted)
    runs = comparison.baseline, comparison.candidate
    uneven = scale.is_share and any(run.passes and abs(run.passes / run.scored - run.mean) > 5e-4 for run in runs)
    lines = ("The score is not the plain share of passes: it follows the metric and each case's weight.",) * uneven
    return Section("Scores", lines, header, (*rows, ("difference", *last, *[""] * len(counted))))


def slice_name(each: Slice) -> str:
    return f"{each.field}={each.value}"


def slice_kind(each: Slice) -> str:
    return "critical" if each.critical else "exploratory" if each.exploratory else "declared"


def notable_slices(comparison: Comparison) -> list[Slice]:
    """Those that a short report must not leave out: critical ones, and those that go against the overall change."""
    against = "better" if comparison.paired_verdict == "worse" else "worse"
    return [each for each in comparison.slices if each.critical or each.verdict == against]


def slice_line(comparison: Comparison, each: Slice) -> str:
    scale = comparison.cases.scale
    judged = "too small to judge" if each.verdict == "too small" else each.verdict
    return (
        f"{shorten(slice_name(each))} ({slice_kind(each)}, {count(each.cases, 'case')}): {judged}, "
        f"{scale.change(each.estimate)}{scale.unit} ({verdict.ends(scale, each.low, each.high)})"
    )


def slices(comparison: Comparison, chosen: Sequence[Slice] | None = None) -> Section | None:
    chosen, scale = comparison.slices if chosen is None else chosen, comparison.cases.scale
    if not chosen:
        return None
    judged = sum(each.p is not None for each in comparison.slices)
    lines = [
        f"Each interval stands alone; p and the verdict are corrected for {count(judged, 'slice')} (Holm), though a "
        "critical slice is worse without correction. Exploratory slices were found in the data, not declared."
    ]
    if comparison.plan.truth and scale.name != comparison.scale.name:
        lines.append(f"Slices show {scale.name}, not {comparison.scale.name}.")
    header = (
        "slice",
        "kind",
        "cases",
        "units",
        "baseline",
        "candidate",
        "change",
        _interval(comparison),
        "p",
        "share",
        "verdict",
    )
    rows = tuple(
        (
            shorten(slice_name(each)),
            slice_kind(each),
            f"{each.cases:,}",
            f"{each.units:,}",
            scale.score(each.baseline),
            scale.score(each.candidate),
            scale.change(each.estimate),
            verdict.ends(scale, each.low, each.high),
            p_value(each.p_adjusted),
            "-" if each.share is None else f"{each.share + 0.0:.0%}",
            each.verdict,
        )
        for each in chosen
    )
    return Section("Slices", tuple(lines), header, rows)


def critical(comparison: Comparison) -> Section | None:
    if not (found := comparison.critical):
        return None
    kinds = (
        ("Regressions that veto the gate unless a label clears them", found.regressions),
        ("Other drops, which may be noise", found.drops),
        ("The candidate fails at least once", found.failures),
    )
    lines = (
        f"{kind}: {len(cases):,} of {found.cases:,}" + (f" ({listing(cases, 8)})." if cases else ".")
        for kind, cases in kinds
    )
    return Section("Critical cases", tuple(lines))


def noise(comparison: Comparison) -> str | None:
    """Where the interval's width comes from."""
    split = comparison.variance
    if split is None or comparison.plan.metric not in (None, "mean", "accuracy"):
        return None
    if split.run is None:
        return "With one repeat, run-to-run noise cannot be told apart from the choice of cases."
    if split.noise_share is None:
        return None
    share = split.noise_share
    return f"Of the uncertainty, {share:.0%} is run-to-run noise and {1 - share:.0%} the choice of cases."


def repeats(comparison: Comparison) -> Section | None:
    lines = list(filter(None, [noise(comparison)]))
    if not (found := comparison.repeats):
        return Section("Repeats", tuple(lines)) if lines else None
    scale, runs = comparison.cases.scale, (found.baseline, found.candidate)
    chance = (
        "" if found.stable_by_chance is None else f"; chance alone gives about {found.stable_by_chance:,.1f} in all"
    )
    lines.append(f"Stable flips: {found.stable_regressions:,} worse and {found.stable_improvements:,} better{chance}.")
    if found.both_always_fail:
        lines.append(f"{count(found.both_always_fail, 'case')} never passed in either run: check for broken fixtures.")

    def row(name: str, cell: Callable[[RunRepeats], str]) -> tuple[str, ...]:
        return (name, *map(cell, runs))

    def series(values: Sequence[float]) -> str:
        return (
            " ".join(map(scale.score, values))
            if len(values) <= 5
            else f"{scale.score(min(values))} to {scale.score(max(values))}"
        )

    rows = [row("cases that change outcome", lambda run: f"{run.flaky:,} of {run.repeated:,}")]
    if found.both_always_fail is not None:
        rows.append(row("cases that always fail", lambda run: f"{run.always_fail:,}"))
    labels = list(dict.fromkeys([*found.baseline.by_repeat, *found.candidate.by_repeat]))
    if len(labels) <= 10:
        rows += [
            (f"repeat {label}", *(scale.score(run.by_repeat.get(label, float("nan"))) for run in runs))
            for label in labels
        ]
    else:
        rows.append(row("each repeat's score", lambda run: series(list(run.by_repeat.values()))))
    if (k := min(len(run.pass_at) for run in runs)) > 1:
        rows.append(row(f"pass@{k} (any of {k} passes)", lambda run: scale.score(run.pass_at[k])))
        rows.append(row(f"pass^{k} (all {k} pass)", lambda run: scale.score(run.pass_hat[k])))
    return Section("Repeats", tuple(lines), ("", *BOTH), tuple(rows))


def distribution(comparison: Comparison) -> Section | None:
    found, scale = comparison.distribution, comparison.cases.scale
    if found is None or comparison.table:
        return None
    middle = verdict.ends(scale, *found.quartiles)
    line = f"Median {scale.change(found.median)}{scale.unit}; the middle half lie from {middle}."
    rows = tuple(
        (scale.change(low) if low == high else verdict.ends(scale, low, high), f"{size:,}")
        for low, high, size in found.bins
    )
    return Section("Differences by case", (line,), ("difference", "cases"), rows)


def grader_verdict(grader: Grader) -> str:
    """Nothing says which way is up for a score with no bounds."""
    unknown = grader.scale.bounds is None and not grader.scale.lower_is_better
    return ({"better": "higher", "worse": "lower"} if unknown else {}).get(
        grader.outcome.verdict, grader.outcome.verdict
    )


def graders(comparison: Comparison) -> Section | None:
    if not comparison.graders:
        return None
    rows = []
    for each in comparison.graders:
        agreement, scale, difference = each.agreement, each.scale, each.outcome.difference
        parts = [f"{percent(agreement.share_equal)} equal"] * (scale.bounds == comparison.cases.scale.bounds)
        if agreement.kappa is not None:
            parts.append(f"kappa {agreement.kappa:.2f}")
        elif agreement.correlation is not None:
            parts.append(f"r {agreement.correlation:.2f}")
        figures = (scale.score(each.baseline), scale.score(each.candidate), scale.change(difference.estimate))
        span = verdict.ends(scale, difference.low, difference.high)
        rows.append((shorten(scale.name), *figures, span, grader_verdict(each), ", ".join(parts) or "-"))
    line = f"The other scores, uncorrected, and how each agrees with {shorten(comparison.cases.scale.name)}."
    return Section(
        "Graders", (line,), ("score", *BOTH, "change", _interval(comparison), "verdict", "agreement"), tuple(rows)
    )


def operations(comparison: Comparison) -> Section | None:
    if not comparison.operations:
        return None
    rows, partial = [], {}
    for each in comparison.operations:
        if each.ratio:
            estimate, low, high = (relative(end - 1) for end in (each.ratio.estimate, each.ratio.low, each.ratio.high))
        else:
            shift = each.difference
            estimate, low, high = (figure(each.measure, end, "+") for end in (shift.estimate, shift.low, shift.high))
        figures = figure(each.measure, each.baseline), figure(each.measure, each.candidate)
        rows.append((MEASURE_NAMES[each.measure], *figures, estimate, f"{low.removesuffix(' points')} to {high}"))
        if each.coverage < 0.99:
            partial[each.measure.partition("_")[0]] = each.coverage
    plan, runs = comparison.plan, (comparison.baseline, comparison.candidate)
    lines = [check.message for check in comparison.guardrails]
    lines += [f"Only {percent(share)} of one run's executions record {name}." for name, share in partial.items()]
    if any(run.retries is not None for run in runs):
        retries = ("not recorded" if run.retries is None else f"{run.retries:,}" for run in runs)
        lines.append("Retries: baseline {}, candidate {}.".format(*retries))
    if plan.condition:
        lines.append(f"Conditions: {'; '.join(f'{name} {value}' for name, value in plan.condition)}.")
    if plan.pricing:
        lines.append(f"Pricing: {plan.pricing}")
    return Section(
        "Latency, errors and cost", tuple(lines), ("measure", *BOTH, "change", _interval(comparison)), tuple(rows)
    )


def operations_line(comparison: Comparison) -> str:
    """The two or three figures that a lead asks for first."""
    chosen = [each for each in comparison.operations if each.measure in ("latency_p95", "cost_per_case", "error_rate")]
    return " · ".join(
        f"{MEASURE_NAMES[each.measure]} {figure(each.measure, each.baseline)} → {figure(each.measure, each.candidate)}"
        for each in chosen
    )


def fragility(comparison: Comparison) -> Section | None:
    found, scale, lines = comparison.fragility, comparison.scale, []
    if found.fewest_cases:
        cases = found.fewest_cases
        lines.append(f"Removing {count(len(cases), 'case')} ({listing(cases)}) would change the verdict.")
    elif found.searched and comparison.paired_verdict != "inconclusive":
        lines.append(f"The verdict survives removing the {found.searched:,} cases that support it most.")
    if found.group_range:
        decisive = f"without {listing(found.groups)}, the verdict changes" if found.groups else "the verdict stays"
        lines.append(
            f"Leaving out any one group gives {verdict.ends(scale, *found.group_range)}{scale.unit}; {decisive}."
        )
    if found.unseen_failure_rate is not None:
        rate = percent(found.unseen_failure_rate)
        lines.append(f"The candidate passes everything, which cannot rule out a failure rate of up to {rate}.")
    return Section("Fragility", tuple(lines)) if lines else None


def power(comparison: Comparison) -> Section | None:
    if comparison.power is None or comparison.counts.units < 2:
        return None
    lines = verdict.power_advice(comparison.power, comparison.scale)
    if comparison.paired_verdict in ("better", "worse") and not comparison.plan.min_gain:
        del lines[1:]
    if comparison.counts.units < FEWEST_UNITS:
        lines.append("So few units give only a rough idea of the spread.")
    return Section("How much more data", tuple(lines))


def configuration(comparison: Comparison) -> Section:
    runs = comparison.baseline, comparison.candidate
    settings = [dict(run.configuration) for run in runs]
    for run, own in zip(runs, settings, strict=True):
        own |= {"ran": " to ".join(dict.fromkeys(map(moment, run.period)))} if run.period else {}
    names = sorted({*settings[0], *settings[1]})
    both = [name for name in names if name in settings[0] and name in settings[1]]
    differing = [name for name in both if name not in ("ran", "run") and settings[0][name] != settings[1][name]]
    lines = [f"What differs: {listing(differing, 10)}." if differing else "The files record no setting that differs."]
    if one_sided := [name for name in names if name not in both and name != "ran"]:
        lines.append(f"Recorded for only one run: {listing(one_sided, 10)}.")
    if unknown := [role for role, own in zip(BOTH, settings, strict=True) if not _names_exact_model(own)]:
        lines.append(f"The model's exact version is unknown for the {' and the '.join(unknown)}.")
    rows = tuple(
        (name, *(shorten(own.get(name, "-"), 120) for own in settings), "differs" * (name in differing))
        for name in sorted(names, key=lambda name: name not in differing)
    )
    return Section("Configuration", tuple(lines), ("setting", *BOTH, "") if rows else (), rows)


def _names_exact_model(settings: dict[str, str]) -> bool:
    """A name with a date or a revision; an alias, even as the provider returned it, can point elsewhere tomorrow."""
    return any(
        DATED_MODEL.search(value)
        for name, value in settings.items()
        if name in ("model", "model returned", "model revision")
    )


DETAILS: dict[str, Callable[[Comparison], Section | None]] = {
    "slices": slices,
    "critical": critical,
    "repeats": repeats,
    "distribution": distribution,
    "graders": graders,
    "operations": operations,
    "fragility": fragility,
    "power": power,
    "configuration": configuration,
}
