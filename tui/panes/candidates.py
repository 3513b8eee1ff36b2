"""Several candidates as one corrected table."""

from pairsight.core.analysis.ranking import Ranked, Ranking
from pairsight.core.wording.ranking import ranking
from pairsight.tui.drawing.blocks import GAP, shortened
from pairsight.tui.drawing.line import Line, cells
from pairsight.tui.drawing.outcomes import difference_axis, difference_bar
from pairsight.tui.drawing.plots import VERDICT_STYLES, Axis
from pairsight.tui.widgets.canvas import Host
from pairsight.tui.widgets.rows import Rows

_DISPENSABLE = ("cases", "gate", "p", "score")
_WORDS = ("rank", "candidate", "verdict", "gate")
_PLOT = 16


class CandidatesPane(Rows):
    def __init__(self, host: Host, found: Ranking) -> None:
        super().__init__(host)
        self.active = True
        self._found, self.section = found, ranking(found)
        self._cells = [dict(zip(self.section.header, row, strict=True)) for row in self.section.rows]
        self._widths: dict[str, int] = {}
        self._axis: Axis | None = None

    @property
    def candidate(self) -> Ranked:
        return self._found.rows[self.cursor]

    def row_count(self) -> int:
        return len(self._found.rows)

    def heading(self) -> Line:
        return Line("Candidates", "strong").add(f" {self.position()}")

    def lay_out(self, width: int) -> Line:
        widths = {title: max(len(title), *(cells(row[title]) for row in self._cells)) for title in self.section.header}
        widths["candidate"] = min(widths["candidate"], width // 3)
        for title in _DISPENSABLE:
            if sum(widths.values()) + 2 * len(widths) > width + 2:
                del widths[title]
        room = width - sum(widths.values()) - 2 * len(widths)
        self._widths = widths
        self._axis = difference_axis([row.comparison for row in self._found.rows], room) if room >= _PLOT else None
        zero = self._axis.labels([(0.0, "0", "muted")]) if self._axis else Line()
        return self._joined({title: Line(title, "muted") for title in widths}, zero)

    def row(self, index: int, width: int) -> Line:
        ranked = self._found.rows[index]
        row = {title: Line(text) for title, text in self._cells[index].items()}
        row["candidate"] = Line(shortened(ranked.name, self._widths["candidate"]))
        row["verdict"] = row["verdict"].styled(VERDICT_STYLES[ranked.comparison.verdict])
        return self._joined(row, difference_bar(ranked.comparison, self._axis) if self._axis else Line())

    def _joined(self, row: dict[str, Line], plot: Line) -> Line:
        return GAP.join([*(row[title].fit(size, title not in _WORDS) for title, size in self._widths.items()), plot])
