"""From a record and its results to a Snapshot: applying the edits, and letting the record open or shut the gate."""

from dataclasses import replace

from pairsight.core.analysis.analyse import analyse
from pairsight.core.analysis.comparison import Comparison, Reason
from pairsight.core.analysis.edits import Edits
from pairsight.core.plan import Plan
from pairsight.core.record.approval import standing
from pairsight.core.record.digests import Digests
from pairsight.core.record.effects import EXCLUSIONS_VETO
from pairsight.core.record.events import Approve
from pairsight.core.record.folder import Record
from pairsight.core.record.notices import exploration, notices
from pairsight.core.record.reruns import load_reruns
from pairsight.core.record.snapshot import Snapshot
from pairsight.core.record.state import fold
from pairsight.core.results import Results


def apply_record(record: Record, plan: Plan, results: Results, previous: Snapshot | None = None) -> Snapshot:
    """Whatever `previous` has already worked out for the same results is not worked out again."""
    if previous and previous.results is not results:
        previous = None
    reruns, lost = load_reruns(record, results, previous.reruns if previous else {})
    if previous and list(previous.reruns) != list(reruns):
        previous = None
    digests = previous.digests if previous else Digests(results, list(reruns.values()))
    state = fold(record.journal, digests.changed)
    excluded = state.excluded
    edits = Edits(
        cases=frozenset(excluded.cases),
        executions=frozenset(excluded.executions),
        replacements=tuple(reruns.values()),
        cleared=state.cleared,
    )
    analysed = previous.analysed if previous and _still_holds(previous, plan, edits) else analyse(results, plan, edits)
    faults = (*record.journal.faults, *lost)
    snapshot = Snapshot(record, plan, results, reruns, faults, digests, state, edits, analysed, analysed)
    return replace(snapshot, comparison=_gated(snapshot), notices=notices(snapshot, previous))


def _still_holds(previous: Snapshot, plan: Plan, edits: Edits) -> bool:
    before = previous.edits
    if (previous.plan, before.cases, before.executions) != (plan, edits.cases, edits.executions):
        return False
    index = previous.results.case_index
    return not any(previous.table.critical[index[case]] for case in before.cleared ^ edits.cleared if case in index)


def _gated(snapshot: Snapshot) -> Comparison:
    comparison = snapshot.analysed
    if _opened_by_approval(snapshot):
        comparison = analyse(snapshot.results, snapshot.plan, replace(snapshot.edits, approved=True))
    reasons = [Reason("record", fault) for fault in snapshot.faults]
    if snapshot.explored and comparison.gate.passed:
        reasons.append(Reason("exploratory", f"It would pass, but not by the plan. {exploration(snapshot)}"))
    if not reasons:
        return comparison
    return replace(comparison, gate=replace(comparison.gate, reasons=(*comparison.gate.reasons, *reasons)))


def _opened_by_approval(snapshot: Snapshot) -> bool:
    """Checking an approval hashes the result files, so it is done only when the answer would open the gate."""
    if [reason.code for reason in snapshot.analysed.gate.reasons] != [EXCLUSIONS_VETO]:
        return False
    if snapshot.explored or not snapshot.record.journal.live(Approve) or snapshot.changed_files():
        return False
    return standing(snapshot).action == "ship"
