"""Results in, a Comparison out."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from pairsight.core.analysis.assessment import Assessment, assess, outcome_of
from pairsight.core.analysis.cases import CaseTable
from pairsight.core.analysis.comparison import Comparison, Counts, Critical, Moves, Operation, Outcome, RunScore, Table
from pairsight.core.analysis.edits import Edits
from pairsight.core.analysis.findings import findings_of
from pairsight.core.analysis.fragility import fragility_of
from pairsight.core.analysis.graders import graders_of
from pairsight.core.analysis.mismatches import names
from pairsight.core.analysis.pairs import Pairs, confidence_of, in_closed_form
from pairsight.core.analysis.planning import advice_for
from pairsight.core.analysis.reading import Reading
from pairsight.core.analysis.repeats import distribution_of, repeats_of, variance_of
from pairsight.core.analysis.selection import EXCLUDED, REPLACED
from pairsight.core.analysis.slices import slices_of
from pairsight.core.analysis.tally import Tally
from pairsight.core.analysis.verdict import FEWEST_UNITS, judge
from pairsight.core.errors import PairsightError
from pairsight.core.plan import Plan
from pairsight.core.results import TIMEOUT, Results
from pairsight.core.stats import Interval
from pairsight.core.wording.numbers import listing

NO_EDITS = Edits()


def preview(results: Results, plan: Plan, edits: Edits = NO_EDITS) -> Outcome:
    """The verdict and the gate alone."""
    return assess(results, plan, edits).outcome


def analyse(results: Results, plan: Plan, edits: Edits = NO_EDITS) -> Comparison:
    assessment = assess(results, plan, edits)
    reading = assessment.reading
    if not (reading.compared.any() or assessment.unedited):
        raise _nothing_in_common(reading)
    with ThreadPoolExecutor(1) as beside:
        # About half of the work, and mostly numpy's, which lets another thread run.
        return _comparison(assessment, beside.submit(assessment.operations))


def _comparison(assessment: Assessment, operations: Future[tuple[Operation, ...]]) -> Comparison:
    reading = assessment.reading
    results, plan = reading.results, reading.plan
    scale, difference, counts = reading.scoring.scale, reading.difference, _counts(reading)
    dropping = plan.errors == "drop"
    other_policy = outcome_of(reading.with_errors_dropped(not dropping, not dropping)) if counts.errors else None
    table, gain = CaseTable(assessment), reading.scoring.case_scale.sign * reading.pairs.differences
    variance = variance_of(reading)
    return Comparison(
        plan=plan,
        scale=scale,
        confidence=confidence_of(plan),
        verdict=reading.verdict,
        paired_verdict=reading.paired_verdict,
        gate=assessment.gate,
        counts=counts,
        baseline=_run_score(reading, reading.tallies[0], reading.scores[0]),
        candidate=_run_score(reading, reading.tallies[1], reading.scores[1]),
        difference=difference,
        table=_table(reading),
        moves=Moves(int((gain > 0).sum()), int((gain < 0).sum()), int((gain == 0).sum())),
        findings=findings_of(assessment, other_policy),
        slices=slices_of(reading, results.slices, assessment.critical_slices),
        without_exclusions=assessment.unedited.outcome if assessment.unedited else None,
        without_errors=None if dropping else other_policy,
        with_errors=other_policy if dropping else None,
        filled=_filled(reading),
        other_weighting=_other_weighting(reading),
        new_tasks=_new_tasks(reading),
        critical=_critical(reading, table) if plan.critical else None,
        repeats=repeats_of(reading, assessment.stable),
        variance=variance,
        distribution=distribution_of(reading),
        graders=graders_of(reading),
        guardrails=assessment.guardrails,
        fragility=fragility_of(reading),
        power=advice_for(reading, variance) if variance else None,
        cases=table,
        operations=operations.result(),
    )


def _nothing_in_common(reading: Reading) -> PairsightError:
    sides = (
        f"The {tally.selection.role} has scores for: {listing(names(reading, tally.scored > 0)) or 'no case'}."
        for tally in reading.tallies
    )
    return PairsightError(
        "No case has a score in both runs.",
        file=listing([str(run.files[0]) for run in (reading.results.baseline, reading.results.candidate) if run.files]),
        hint=" ".join(sides)
        + " Check that both ran the same cases, and that --case and --score name the right fields.",
    )


def _counts(reading: Reading) -> Counts:
    rows = dict.fromkeys(("compared", "incomplete", "dropped", "excluded"), 0)
    for tally in reading.tallies:
        kept = tally.kept & tally.within(~reading.excluded)
        compared, dropped = int(tally.scored[reading.compared].sum()), int((kept & tally.dropped).sum())
        rows["compared"] += compared
        rows["dropped"] += dropped
        rows["incomplete"] += int(kept.sum()) - compared - dropped
        rows["excluded"] += int((~kept).sum())
    return Counts(
        cases=len(reading.pairs.cases),
        units=reading.difference.units,
        executions=sum(len(tally.kept) for tally in reading.tallies),
        errors=sum(int(tally.errors[~reading.excluded].sum()) for tally in reading.tallies),
        incomplete=int(reading.incomplete.sum()) + reading.never_run,
        excluded=int(reading.excluded.sum()),
        missing_outcomes=reading.missing_outcomes,
        excluded_executions=sum(int((each.state == EXCLUDED).sum()) for each in reading.selections),
        replaced_executions=sum(
            max(int((each.state == REPLACED).sum()), int(each.rerun.sum())) for each in reading.selections
        ),
        rows=rows,
    )


def _run_score(reading: Reading, tally: Tally, score: Interval) -> RunScore:
    run, executions, scale = reading.results.run(tally.selection.role), tally.executions, reading.scoring.case_scale
    kept, counted = tally.kept & tally.within(~reading.excluded), tally.valid & tally.within(reading.compared)
    period = None
    if executions.time is not None and not np.isnan(executions.time).all():
        period = float(np.nanmin(executions.time)), float(np.nanmax(executions.time))
    return RunScore(
        name=run.name,
        mean=score.estimate,
        low=score.low,
        high=score.high,
        passes=int((counted & (tally.score == scale.good)).sum()) if scale.binary else None,
        scored=int(counted.sum()),
        errors=int((kept & tally.errored).sum()),
        timeouts=int((kept & (executions.status == TIMEOUT)).sum()),
        missing=int(tally.missing[~reading.excluded].sum()) + reading.never_run * tally.budget,
        retries=None if executions.retries is None else int(np.nansum(executions.retries[kept])),
        repeats=tally.budget,
        period=period,
        format=run.format,
        files=tuple(map(str, run.files)),
        mapping=run.mapping,
        configuration=run.configuration,
    )


def _table(reading: Reading) -> Table | None:
    scale, pairs = reading.scoring.case_scale, reading.pairs
    if not scale.binary or any((tally.scored[pairs.cases] > 1).any() for tally in reading.tallies):
        return None
    neither, candidate_only, baseline_only, both = np.bincount(
        2 * (pairs.baseline == scale.good) + (pairs.candidate == scale.good), minlength=4
    ).tolist()
    return Table(both, baseline_only, candidate_only, neither)


def _critical(reading: Reading, table: CaseTable) -> Critical:
    critical = table.critical & ~table.excluded
    return Critical(
        cases=int(critical.sum()),
        regressions=names(reading, table.critical_regression),
        drops=names(reading, critical & (table.gain < 0) & ~table.critical_regression),
        failures=names(reading, critical & table.candidate_fails),
    )


def _filled(reading: Reading) -> Outcome | None:
    if not reading.must_fill or (filled := reading.against_verdict) is None:
        return None
    cases = int((~reading.excluded).sum()) + reading.never_run
    return Outcome(judge(filled, reading.scoring.scale, reading.plan.margin), filled, cases)


def _other_weighting(reading: Reading) -> Outcome | None:
    pairs, plan = reading.pairs, in_closed_form(reading.plan)
    if pairs.groups is None or not reading.scoring.is_mean:
        return None
    sizes = np.bincount(pairs.groups, pairs.weights)
    if len(np.unique(sizes[sizes > 0])) < 2:
        return None
    return _side_reading(reading, pairs, plan.changed(weighting="groups" if plan.weighting == "cases" else "cases"))


def _new_tasks(reading: Reading) -> Outcome | None:
    """What the interval becomes if the claim is about tasks like the benchmark's, not about these ones."""
    tasks = next((field for field in reading.results.slices if field.benchmark), None)
    if tasks is None or reading.results.groups or len(tasks.values) < FEWEST_UNITS or not reading.scoring.is_mean:
        return None
    task_of = np.full(len(reading.compared), len(tasks.values))
    task_of[tasks.case] = tasks.value
    return _side_reading(
        reading, replace(reading.pairs, groups=task_of[reading.pairs.cases]), in_closed_form(reading.plan)
    )


def _side_reading(reading: Reading, pairs: Pairs, plan: Plan) -> Outcome:
    interval = reading.interval(pairs, plan)
    return Outcome(judge(interval, reading.scoring.scale, plan.margin), interval, len(pairs.cases))
