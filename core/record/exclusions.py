"""Drafting the events that exclude, restore and give reasons."""

from dataclasses import replace

from pairsight.core.errors import PairsightError
from pairsight.core.record.choosing import check_cases, history
from pairsight.core.record.digests import Digests
from pairsight.core.record.effects import Effect, effect, rule_flags, target_flags, with_exclusion
from pairsight.core.record.events import EditReason, Exclude, Restore
from pairsight.core.record.journal import ids
from pairsight.core.record.snapshot import Snapshot
from pairsight.core.record.state import Exclusion, Rerun, current_exclusions, current_reasons
from pairsight.core.record.target import Target, items
from pairsight.core.results import BOTH


def required(text: str, what: str) -> str:
    if not text.strip():
        raise PairsightError(f"The {what} is empty.", hint="Say it so that someone else can check it.")
    return text


def preview_exclusion(snapshot: Snapshot, target: Target, rule: str) -> Effect:
    target = _not_yet_excluded(snapshot, target)
    flags = [*rule_flags(snapshot, rule), *target_flags(snapshot, target)]
    return effect(snapshot, snapshot.edits, with_exclusion(snapshot.edits, target), flags)


def exclusion_effect(snapshot: Snapshot, event_id: str) -> Effect:
    """The result without this one exclusion or replacement, and with it."""
    edit, edits = in_force(snapshot, event_id), snapshot.edits
    if isinstance(edit, Rerun):
        kept = tuple(rerun for other, rerun in snapshot.reruns.items() if other != edit.id)
        return effect(snapshot, replace(edits, replacements=kept), edits, rule_flags(snapshot, edit.rule))
    others = replace(snapshot.state, exclusions=tuple(other for other in snapshot.state.exclusions if other != edit))
    rest = others.excluded
    without = replace(edits, cases=frozenset(rest.cases), executions=edits.executions & set(rest.executions))
    return effect(snapshot, without, edits, [*rule_flags(snapshot, edit.rule), *target_flags(snapshot, edit.target)])


def exclude(snapshot: Snapshot, target: Target, rule: str, reason: str) -> Exclude:
    rule, reason = required(rule, "rule").strip(), required(reason, "reason")
    target = _not_yet_excluded(snapshot, target)
    return Exclude(
        rule=rule,
        reason=reason,
        cases=target.cases,
        executions=target.executions,
        chosen_by=target.chosen_by,
        flags=preview_exclusion(snapshot, target, rule).flags,
        digests=Digests(snapshot.results).of(Target(executions=target.executions).touched),
        supersedes=_superseded(snapshot, target),
    )


def restore(snapshot: Snapshot, target: Target, reason: str) -> Restore:
    """Naming a case that is not itself excluded restores its excluded executions."""
    current = current_exclusions(snapshot.record.journal)
    out = {item: None for item, events in current.items() if any(isinstance(event, Exclude) for event in events)}
    partly = {case for case in target.cases if case not in out}
    single = [item for item in out if not isinstance(item, str) and item[1] in partly]
    restored = Target.of([*(item for item in items(target) if item in out), *single])
    if not restored:
        harness = {entry.case for role in BOTH for entry in snapshot.results.run(role).exclusions} & set(target.touched)
        hint = "It was excluded in the harness, so restore it there." if harness else None
        raise PairsightError(f"Nothing to restore: this review does not exclude {target}.", hint=hint)
    reason = required(reason, "reason")
    return Restore(reason, restored.cases, restored.executions, supersedes=_superseded(snapshot, restored))


def edit_reason(snapshot: Snapshot, event_id: str, reason: str) -> EditReason:
    edit = in_force(snapshot, event_id)
    earlier = current_reasons(snapshot.record.journal).get(edit.id, [])
    return EditReason(edit.id, required(reason, "reason"), supersedes=ids(earlier))


def in_force(snapshot: Snapshot, name: str) -> Exclusion:
    event_id = snapshot.record.journal.find(name)
    for edit in (*snapshot.state.exclusions, *snapshot.state.replacements):
        if edit.id == event_id:
            return edit
    raise PairsightError(f"Event {name} is not an exclusion or a replacement in force.")


def _not_yet_excluded(snapshot: Snapshot, target: Target) -> Target:
    out = set(items(snapshot.state.excluded))
    fresh = Target.of((item for item in items(target) if item not in out), target.chosen_by)
    if not fresh:
        raise PairsightError(f"Already excluded: {target}.", hint="To change why, edit the exclusion's reason.")
    check_cases(snapshot.table, fresh.touched)
    attempts = (attempt for key in fresh.executions for attempt in history(snapshot.table, key.case, key.run))
    rerun = {attempt.key for attempt in attempts if attempt.rerun or attempt.state == "replaced"}
    if taken := Target.of(key for key in fresh.executions if key in rerun):
        raise PairsightError(f"A rerun covers {taken}.", hint="Exclude the whole case, or undo the replacement.")
    return fresh


def _superseded(snapshot: Snapshot, target: Target) -> frozenset[str]:
    current = current_exclusions(snapshot.record.journal)
    return ids(event for item in items(target) for event in current.get(item, ()))
