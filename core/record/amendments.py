"""How the plan has changed since it was first recorded, and whether the results existed by then."""

from msgspec import Struct

from pairsight.core.plan import DEFAULTS, as_typed
from pairsight.core.record.events import SetPlan, TypedPlan
from pairsight.core.record.folder import Record
from pairsight.core.record.journal import Journal


class Change(Struct, frozen=True):
    key: str
    old: str
    new: str

    def __str__(self) -> str:
        return f"{self.key}: {self.old} -> {self.new}"


class Amendment(Struct, frozen=True):
    changes: tuple[Change, ...]
    event: SetPlan | None  # None for an edit of plan.yaml that no event has recorded yet
    results_on_hand: bool


def plan_changes(old: TypedPlan, new: TypedPlan) -> tuple[Change, ...]:
    keys = (key for key in {**old, **new} if old.get(key) != new.get(key))
    return tuple(Change(key, _value(old, key), _value(new, key)) for key in keys)


def amendments(record: Record) -> list[Amendment]:
    found: list[Amendment] = []
    for event in record.journal.every(SetPlan):
        changes = recorded_changes(event, record.journal)
        # Writers who start at the same moment each record the same edit.
        if changes and not (found and found[-1].changes == changes):
            found.append(Amendment(changes, event, bool(event.on_hand)))
    if pending := _changes_from(record.recorded_plans, record.typed):
        found.append(Amendment(pending, None, bool(record.on_hand)))
    return found


def recorded_changes(event: SetPlan, journal: Journal) -> tuple[Change, ...]:
    earlier = (journal.events.get(event_id) for event_id in sorted(event.supersedes))
    return _changes_from([plan for plan in earlier if isinstance(plan, SetPlan)], event.plan)


def timing(event: SetPlan) -> str:
    """When a plan was recorded, measured against its results."""
    absent = [source for source in event.plan.get("results", ()) if source not in event.on_hand]
    if not absent:
        return "with the results on hand"
    return f"before {absent[0]} existed" if event.on_hand else "before the results existed"


def _changes_from(plans: list[SetPlan], new: TypedPlan) -> tuple[Change, ...]:
    return tuple(dict.fromkeys(change for old in plans for change in plan_changes(old.plan, new)))


def _value(plan: TypedPlan, key: str) -> str:
    if key in plan:
        value = plan[key]
        return ", ".join(value) if isinstance(value, list) else value
    return "not set" if DEFAULTS.get(key) in (None, ()) else as_typed(DEFAULTS[key])
