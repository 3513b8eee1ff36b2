"""The gate: whether the goal is met, and everything that can veto it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pairsight.core.analysis.comparison import Gate, GuardrailCheck, Operation, Outcome, Reason
from pairsight.core.analysis.edits import Edits
from pairsight.core.analysis.flips import consequential_drops, stable_flips
from pairsight.core.analysis.mismatches import grader_mismatch, input_changed
from pairsight.core.analysis.operations import check_guardrail, operations_of
from pairsight.core.analysis.reading import Reading
from pairsight.core.analysis.selection import COUNTED, case_mask
from pairsight.core.analysis.slices import critical_fields, members_of, slices_of
from pairsight.core.analysis.verdict import FEWEST_UNITS, meets_goal, oriented, threshold
from pairsight.core.finding import Finding
from pairsight.core.plan import Plan
from pairsight.core.results import Mask, Results, SliceField
from pairsight.core.values import OPERATIONS
from pairsight.core.wording.numbers import count, listing

REMEMBERED = 4
_OF_THE_READING = ("stable", "critical_slices", "guarded_operations", "mismatches", "needs_baseline_errors")


def assess(results: Results, plan: Plan, edits: Edits, *, unedited: bool = False) -> "Assessment":
    """The last few are remembered: an edit is previewed and then saved, and always stands beside no edit at all."""
    unedited = unedited and bool(results.baseline.exclusions or results.candidate.exclusions)
    # Labels and approvals change only the gate, so they must not make the same reading look new.
    key = plan, replace(edits, cleared=frozenset(), approved=False), unedited
    known: Assessment = results.memo.pop(key, None) or Assessment(
        Reading.of(results, plan, None if unedited else edits), edits
    )
    results.memo[key] = assessment = known.with_edits(edits)
    for old in list(results.memo)[:-REMEMBERED]:
        del results.memo[old]
    return assessment


@dataclass(frozen=True)
class Assessment:
    """A reading, with the work that the gate and the rest of the report share."""

    reading: Reading
    edits: Edits

    def with_edits(self, edits: Edits) -> "Assessment":
        """With other labels or approval, keeping all the work that does not depend on those."""
        if edits == self.edits:
            return self
        other = Assessment(self.reading, edits)
        vars(other).update({name: value for name, value in vars(self).items() if name in _OF_THE_READING})
        return other

    @cached_property
    def stable(self) -> Mask:
        return stable_flips(self.reading)

    @cached_property
    def critical_slices(self) -> list[SliceField]:
        return critical_fields(self.reading.results, self.reading.plan)

    @cached_property
    def critical(self) -> Mask:
        return members_of(self.critical_slices, len(self.reading.compared))

    @cached_property
    def critical_regressions(self) -> Mask:
        return self.critical & consequential_drops(self.reading, self.stable) if self.critical_slices else self.critical

    @cached_property
    def guarded_operations(self) -> tuple[Operation, ...]:
        return operations_of(self.reading, [guardrail.measure for guardrail in self.reading.plan.guardrail])

    def operations(self) -> tuple[Operation, ...]:
        known = {each.measure: each for each in self.guarded_operations}
        known |= {each.measure: each for each in operations_of(self.reading, set(OPERATIONS) - set(known))}
        return tuple(known[measure] for measure in OPERATIONS if measure in known)

    @cached_property
    def guardrails(self) -> tuple[GuardrailCheck, ...]:
        if not self.reading.compared.any():
            return ()
        return tuple(check_guardrail(guardrail, self.guarded_operations) for guardrail in self.reading.plan.guardrail)

    @cached_property
    def mismatches(self) -> tuple[Finding, ...]:
        return (*grader_mismatch(self.reading), *input_changed(self.reading))

    @cached_property
    def needs_baseline_errors(self) -> bool:
        """Whether the goal is met only with them."""
        reading = self.reading
        if reading.drop_errors[0] or not reading.tallies[0].errors[~reading.excluded].any():
            return False
        return reading.goal_met and not reading.with_errors_dropped(True, reading.drop_errors[1]).goal_met

    @cached_property
    def unedited(self) -> "Assessment | None":
        """The same runs without any exclusion or replacement, if they have one."""
        reading = self.reading
        touched = any((each.state != COUNTED).any() or each.rerun.any() for each in reading.selections)
        if not (touched or reading.named_out.any()):
            return None
        return assess(reading.results, reading.plan, Edits(cleared=self.edits.cleared), unedited=True)

    @cached_property
    def gate(self) -> Gate:
        accepted = dict(self.reading.plan.accept)
        reasons, lifted = [], []
        for reason in (*self._goal(), *self._critical(), *self._guardrails(), *self._unfair()):
            if reason.code in accepted:
                message = f"The plan accepts {reason.code}: {accepted[reason.code]}"
                lifted.append(replace(reason, message=message))
            else:
                reasons.append(reason)
        if cleared := self.reading.names(self.critical_regressions & self._cleared):
            message = f"Labels clear {count(len(cleared), 'critical regression')} ({listing(cleared)})."
            lifted.append(Reason("critical-regression", message, cleared))
        if not reasons and self.unedited and not self.unedited.gate.passed:
            thanks = "The gate passes only thanks to exclusions or replacements"
            if self.edits.approved:
                lifted.append(Reason("exclusions", f"{thanks}, which the approval to ship covers."))
            else:
                reasons.append(Reason("exclusions", f"{thanks}. It opens once a lead approves shipping."))
        return Gate(tuple(reasons), tuple(lifted))

    @property
    def outcome(self) -> Outcome:
        return replace(outcome_of(self.reading), gate_passed=self.gate.passed)

    @cached_property
    def _cleared(self) -> Mask:
        return case_mask(self.reading.results, self.edits.cleared)

    def _goal(self) -> Iterator[Reason]:
        reading = self.reading
        plan, scale, difference = reading.plan, reading.scoring.scale, reading.difference
        if difference.units < FEWEST_UNITS:
            units = count(difference.units, "independent unit")
            yield Reason("few-units", f"There is no telling from {units}; the gate needs {FEWEST_UNITS}.")
        elif not meets_goal(difference, scale, plan):
            limit, worst = threshold(plan), oriented(difference, scale)[0]
            if plan.goal == "hold":
                goal = f"A loss of {scale.size(limit)} or more is not ruled out"
            else:
                goal = f"A gain of more than {scale.size(limit)} is not shown" if limit else "A gain is not shown"
            reach = f"the change could be {scale.change(scale.sign * worst)}{scale.unit}"
            yield Reason("goal", f"{goal}: {reach if np.isfinite(worst) else 'the interval is unbounded'}.")
        elif not reading.goal_met:
            yield Reason(
                "missing-outcomes",
                f"{count(reading.missing_outcomes, 'missing outcome')} could overturn the result. "
                "Rerun, exclude with a reason, or declare --incomplete drop.",
                reading.names(reading.incomplete),
            )

    def _critical(self) -> Iterator[Reason]:
        reading = self.reading
        vetoing = self.critical_regressions & ~self._cleared
        if cases := reading.names(vetoing):
            hidden = ", counting missing outcomes against the candidate" if (vetoing & reading.incomplete).any() else ""
            yield Reason(
                "critical-regression",
                f"{count(len(cases), 'critical case')} regressed{hidden} ({listing(cases)}). "
                "Fix them, or label those that are not real.",
                cases,
            )
        for each in slices_of(reading, self.critical_slices, self.critical_slices):
            if each.verdict == "worse":
                change = reading.scoring.case_scale.size(each.estimate)
                yield Reason("critical-slice", f"The critical slice {each.field}={each.value} is worse by {change}.")
        for field in self.critical_slices:
            if not (reading.compared | reading.excluded)[field.case].any():
                message = f"No case of the critical slice {field.name}={field.values[0]} has a score in both runs."
                yield Reason("critical-slice", message, reading.names(members_of([field], len(vetoing))))

    def _guardrails(self) -> Iterator[Reason]:
        return (Reason("guardrail", check.message) for check in self.guardrails if check.state != "held")

    def _unfair(self) -> Iterator[Reason]:
        reading = self.reading
        if self.needs_baseline_errors:
            errors = reading.tallies[0].errors * ~reading.excluded
            yield Reason(
                "baseline-errors",
                f"The goal is met only thanks to the baseline's {count(int(errors.sum()), 'error')}. "
                "Rerun them, or accept baseline-errors in the plan with a reason.",
                reading.names(errors > 0),
            )
        for finding in self.mismatches:
            if finding.severity == "blocker":
                yield Reason(finding.code, finding.message, finding.cases)


def outcome_of(reading: Reading) -> Outcome:
    return Outcome(reading.verdict, reading.difference, len(reading.pairs.cases))
