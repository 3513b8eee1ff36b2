"""The Verdict pane: the conclusion first, then the evidence; side by side when there is room."""

from pairsight.tui.drawing.blocks import beside
from pairsight.tui.drawing.line import Line
from pairsight.tui.open_review import Snapshot
from pairsight.tui.panes.verdict.conclusion import conclusion
from pairsight.tui.panes.verdict.evidence import evidence
from pairsight.tui.widgets.canvas import Host
from pairsight.tui.widgets.page import LinkedPage

TWO_COLUMNS = 155  # each needs the width of the table of latency and cost
_BETWEEN = "   │   "


class VerdictPane(LinkedPage):
    pane = "verdict"

    def __init__(self, host: Host, snapshot: Snapshot) -> None:
        super().__init__(host)
        self._snapshot = snapshot

    def present(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.rebuild()

    def heading(self) -> Line:
        return Line(self._snapshot.comparison.plan.question or "Is the candidate better than the baseline?", "strong")

    def write(self, width: int) -> list[Line]:
        comparison = self._snapshot.comparison
        if width < TWO_COLUMNS:
            return (conclusion(self._snapshot, width) + evidence(comparison, width))[:-1]
        half = (width - len(_BETWEEN)) // 2
        return beside(conclusion(self._snapshot, half), evidence(comparison, half), width, _BETWEEN)[:-1]
