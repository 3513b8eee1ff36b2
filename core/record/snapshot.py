"""A review at one moment: its record and results, and the comparison that follows from them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pairsight.core.analysis.cases import CaseTable
from pairsight.core.analysis.comparison import Comparison
from pairsight.core.analysis.edits import Edits, Replacement
from pairsight.core.finding import Finding
from pairsight.core.plan import OPTIONS, Plan
from pairsight.core.record.digests import Digests
from pairsight.core.record.folder import Record
from pairsight.core.record.state import State
from pairsight.core.results import Results


@dataclass(frozen=True, eq=False)
class Snapshot:
    record: Record
    plan: Plan  # the record's, with any explored values
    results: Results
    reruns: Mapping[str, Replacement]  # by event
    faults: tuple[str, ...]  # why the record cannot be trusted as it is
    digests: Digests
    state: State
    edits: Edits
    analysed: Comparison  # by the analysis alone
    comparison: Comparison  # with what the record adds to the gate
    notices: tuple[Finding, ...] = ()

    @property
    def table(self) -> CaseTable:
        return self.analysed.cases

    def changed_files(self) -> list[Path]:
        return self.results.store.changed_files(each.rerun for each in self.reruns.values())

    @cached_property
    def explored(self) -> dict[str, object]:
        values = {name: getattr(self.plan, name) for name in OPTIONS}
        return {name: value for name, value in values.items() if value != getattr(self.record.plan, name)}
