"""Results in, a Comparison out."""

from pairsight.core.analysis import alternatives
from pairsight.core.analysis.assessment import Assessment, assess
from pairsight.core.analysis.cases import CaseTable
from pairsight.core.analysis.comparison import Comparison, Moves, Outcome
from pairsight.core.analysis.edits import Edits
from pairsight.core.analysis.findings import findings_of
from pairsight.core.analysis.fragility import fragility_of
from pairsight.core.analysis.graders import graders_of
from pairsight.core.analysis.observed import counts_of, critical_of, run_score, table_of
from pairsight.core.analysis.pairs import confidence_of
from pairsight.core.analysis.planning import advice_for
from pairsight.core.analysis.reading import Reading
from pairsight.core.analysis.repeats import distribution_of, repeats_of, variance_of
from pairsight.core.analysis.slices import slices_of
from pairsight.core.errors import PairsightError
from pairsight.core.plan import Plan
from pairsight.core.results import Results
from pairsight.core.threads import beside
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
    return _comparison(assessment)


def _comparison(assessment: Assessment) -> Comparison:
    reading = assessment.reading
    results, plan = reading.results, reading.plan
    # These two are about half of the work, and mostly numpy's, which lets other threads run.
    operations = beside(assessment.operations)
    slices = beside(lambda: slices_of(reading, results.slices, assessment.critical_slices))
    scale, difference, counts = reading.scoring.scale, reading.difference, counts_of(reading)
    dropping = plan.errors == "drop"
    other_policy = alternatives.other_error_policy(reading)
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
        baseline=run_score(reading, reading.tallies[0], reading.scores[0]),
        candidate=run_score(reading, reading.tallies[1], reading.scores[1]),
        difference=difference,
        table=table_of(reading),
        moves=Moves(int((gain > 0).sum()), int((gain < 0).sum()), int((gain == 0).sum())),
        findings=findings_of(assessment, other_policy),
        without_exclusions=assessment.unedited.outcome if assessment.unedited else None,
        without_errors=None if dropping else other_policy,
        with_errors=other_policy if dropping else None,
        filled=alternatives.filled(reading),
        other_weighting=alternatives.other_weighting(reading),
        new_tasks=alternatives.new_tasks(reading),
        critical=critical_of(reading, table) if plan.critical else None,
        repeats=repeats_of(reading, assessment.stable),
        variance=variance,
        distribution=distribution_of(reading),
        graders=graders_of(reading),
        guardrails=assessment.guardrails,
        fragility=fragility_of(reading),
        power=advice_for(reading, variance) if variance else None,
        cases=table,
        slices=slices.result(),
        operations=operations.result(),
    )


def _nothing_in_common(reading: Reading) -> PairsightError:
    sides = (
        f"The {tally.selection.role} has scores for: {listing(reading.names(tally.scored > 0)) or 'no case'}."
        for tally in reading.tallies
    )
    return PairsightError(
        "No case has a score in both runs.",
        file=listing([str(run.files[0]) for run in (reading.results.baseline, reading.results.candidate) if run.files]),
        hint=" ".join(sides)
        + " Check that both ran the same cases, and that --case and --score name the right fields.",
    )
