"""What limits the conclusion. A new finding is one function, and its name in CHECKS."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from pairsight.core.analysis.assessment import Assessment
from pairsight.core.analysis.comparison import Outcome
from pairsight.core.analysis.fragility import largest_share
from pairsight.core.analysis.mismatches import model_mismatch, names
from pairsight.core.analysis.reading import Reading
from pairsight.core.analysis.tally import Tally
from pairsight.core.analysis.verdict import FEWEST_UNITS
from pairsight.core.finding import Finding
from pairsight.core.wording.numbers import count, duration, listing, moment, percent

SEVERITIES = ("blocker", "warning", "note")
FEW_UNITS = 10


def findings_of(assessment: Assessment, other_error_policy: Outcome | None) -> tuple[Finding, ...]:
    reading = assessment.reading
    accepted = dict(reading.plan.accept)
    found = [
        *(replace(each, severity="note") if each.code in accepted else each for each in assessment.mismatches),
        *errors_matter(reading, other_error_policy),
        *(finding for check in CHECKS for finding in check(reading)),
        *reading.results.findings,
    ]
    return tuple(sorted(dict.fromkeys(found), key=lambda finding: SEVERITIES.index(finding.severity)))


def errors_matter(reading: Reading, other: Outcome | None) -> Iterator[Finding]:
    if other is not None and other.verdict != reading.verdict:
        first, second = (tally.errors * ~reading.excluded for tally in reading.tallies)
        way = "Counting" if reading.plan.errors == "drop" else "Without"
        yield Finding(
            "errors-matter",
            "warning",
            f"{way} the errors and timeouts (baseline {first.sum():,}, candidate {second.sum():,}), the verdict is "
            f"{other.verdict}. Read them: rerun an outage, and keep those that the system itself caused.",
            names(reading, first + second > 0),
        )


def incomplete_pair(reading: Reading) -> Iterator[Finding]:
    absent, unscored = (
        [~reading.excluded & (tally.attempts == 0) for tally in reading.tallies],
        [~reading.excluded & (tally.present > tally.scored) for tally in reading.tallies],
    )
    roles = [tally.selection.role for tally in reading.tallies]
    kinds = [(mask, f"absent from the {role}") for mask, role in zip(absent, roles, strict=True)]
    kinds += [(mask, f"with an empty score in the {role}") for mask, role in zip(unscored, roles, strict=True)]
    described = np.logical_or.reduce([mask for mask, _ in kinds])
    kinds.append((reading.incomplete & ~reading.compared & ~described, "with too few scores to compare"))
    parts = [f"{count(int(mask.sum()), 'case')} {kind}" for mask, kind in kinds if mask.any()]
    if cases := names(reading, described | kinds[-1][0]):
        yield Finding(
            "incomplete-pair",
            "warning",
            f"{', '.join(parts)} ({listing(cases)}). Rerun, or exclude with a reason.",
            cases,
        )


def missing_cases(reading: Reading) -> Iterator[Finding]:
    seen, expected = len(reading.compared), reading.plan.expected_cases
    declared = max(run.declared_cases or 0 for run in (reading.results.baseline, reading.results.candidate))
    if expected is not None and expected != seen:
        advice = "The rest count as missing: run them." if expected > seen else "Check the ids and the plan."
        yield Finding(
            "expected-cases", "warning", f"The runs hold {seen:,} cases, not the {expected:,} expected. {advice}"
        )
    elif expected is None and declared > seen:
        yield Finding(
            "declared-cases",
            "warning",
            f"The files declare {declared:,} cases but hold {seen:,}. If all were meant to run, add --expected-cases "
            f"{declared}; if not, --expected-cases {seen}.",
        )


def repeat_budget(reading: Reading) -> Iterator[Finding]:
    for tally in reading.tallies:
        held = tally.attempts + tally.set_aside
        off = ~reading.excluded & (held > 0) & (held != tally.budget)
        if cases := names(reading, off):
            examples = [f"{case} has {number}" for case, number in zip(cases[:3], held[off].tolist(), strict=False)]
            short = (held[off] < tally.budget).any()
            yield Finding(
                "repeat-budget",
                "warning",
                f"{count(len(cases), 'case')} in the {tally.selection.role} {'is' if len(cases) == 1 else 'are'} off "
                f"its budget of {count(tally.budget, 'repeat')} ({listing([*examples, *cases[3:]])}). "
                + (
                    "A shortfall counts as missing: rerun it, or declare the budget with --repeats."
                    if short
                    else "Each case still has one vote; check that the extra repeats were not retries until a pass."
                ),
                cases,
            )


def identical_repeats(reading: Reading) -> Iterator[Finding]:
    for tally in reading.tallies:
        repeated = reading.compared & (tally.scored > 1)
        if repeated.sum() >= FEWEST_UNITS and (sign := _sign_of_caching(tally, repeated)):
            yield Finding(
                "identical-repeats",
                "warning",
                f"The {tally.selection.role}'s repeats look cached: {sign}. They add no evidence and hide its noise. "
                "Turn the cache off, or run one repeat if the system is deterministic.",
            )


def _sign_of_caching(tally: Tally, repeated: np.ndarray) -> str | None:
    run, rows = tally.executions, tally.valid & tally.within(repeated)
    if run.cached is not None and run.cached[rows].mean() > 0.25:
        return f"the harness reused {percent(run.cached[rows].mean())} of its answers"
    if tally.flaky[repeated].mean() > 0.05:
        return None
    if run.output is None:
        # Equal scores alone are telling only when there are many, and when the run is not simply always right.
        telling = rows.sum() - repeated.sum() >= 100 and np.ptp(tally.mean[repeated]) > 0
        return "no case's score ever changes" if telling and not tally.flaky[repeated].any() else None
    known, low, high = tally.extremes(run.output, rows & (run.output != 0))
    same = (known & (low == high))[repeated].mean()
    return f"{percent(same)} of cases give the same output every time" if same >= 0.95 else None


def error_window(reading: Reading) -> Iterator[Finding]:
    """Most of a run's errors fall in a short stretch, which the other run did not live through."""
    for tally, other in (reading.tallies, reading.tallies[::-1]):
        time, other_time = tally.executions.time, other.executions.time
        if time is None or other_time is None:
            continue
        timed = tally.kept & tally.within(~reading.excluded) & ~np.isnan(time)
        failed = np.sort(time[timed & tally.errored])
        most = max(5, math.ceil(0.6 * len(failed)))
        if len(failed) < most:
            continue
        start = int(np.argmin(failed[most - 1 :] - failed[: len(failed) - most + 1]))
        opens, closes = failed[start], failed[start + most - 1]
        during = timed & (time >= opens) & (time <= closes)
        errors, shared = during & tally.errored, ((other_time >= opens) & (other_time <= closes)).any()
        elsewhere = (len(failed) - errors.sum()) / max(1, (timed & ~during).sum())
        if not shared and errors.sum() / during.sum() > max(0.3, 5 * elsewhere) and (timed & ~during).any():
            yield Finding(
                "error-window",
                "warning",
                f"{errors.sum():,} of the {tally.selection.role}'s {len(failed):,} errors fall within "
                f"{duration(closes - opens)} of {moment(opens)}, when the {other.selection.role} was not running. "
                "If that was an outage, rerun them; next time, interleave the runs.",
                names(reading, tally.count(errors) > 0),
            )


def thin_units(reading: Reading) -> Iterator[Finding]:
    units, df, share = reading.difference.units, reading.difference.df, largest_share(reading) or 0.0
    more = "cases" if reading.pairs.groups is None else "groups"
    if units < FEW_UNITS:
        yield Finding(
            "few-units",
            "warning",
            f"The comparison rests on {count(units, 'independent unit')}. Add {more}: repeats do not add units.",
        )
    elif share > 0.25 and df is not None and df < units / 2:
        yield Finding(
            "lopsided-units",
            "warning",
            f"One unit carries {percent(share)} of the weight, so {units:,} units count as about {df + 1:.0f}. "
            "Add cases elsewhere, or use --weighting groups if each group matters equally.",
        )


def scores_nothing(reading: Reading) -> Iterator[Finding]:
    scale = reading.scoring.case_scale
    floor = 0.0 if scale.bad is None else scale.bad
    for tally in reading.tallies:
        if reading.compared.sum() >= FEWEST_UNITS and (tally.mean[reading.compared] == floor).all():
            yield Finding(
                "all-zero",
                "warning",
                f"The {tally.selection.role} scores {floor:g} on every case. That is more often a broken key, parser "
                "or grader than a result: read a few of its outputs.",
            )


def unruly_scores(reading: Reading) -> Iterator[Finding]:
    scale, differences = reading.scoring.scale, reading.pairs.differences
    if scale.bounds is not None or not reading.scoring.is_mean or len(differences) < FEWEST_UNITS:
        return
    if not math.isfinite(reading.difference.high):
        message = "The differences never vary and the score has no bounds, so there is no interval. Add --range LO:HI."
        yield Finding("no-variation", "warning", message)
        return
    squares = (differences - differences.mean()) ** 2
    if len(squares) >= 20 and squares.max() > 0.5 * squares.sum() and np.count_nonzero(differences) > 10:
        case = reading.results.case_ids[reading.pairs.cases[squares.argmax()]]
        yield Finding(
            "heavy-tail",
            "warning",
            f"One case ({listing([case])}) makes most of the spread, and with such a tail the interval is too narrow. "
            f"The median difference is {scale.change(float(np.median(differences)))}. Add cases, or cap the score.",
            (case,),
        )


CHECKS: tuple[Callable[[Reading], Iterator[Finding]], ...] = (
    incomplete_pair,
    missing_cases,
    repeat_budget,
    scores_nothing,
    model_mismatch,
    identical_repeats,
    error_window,
    thin_units,
    unruly_scores,
)
