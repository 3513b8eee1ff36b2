"""What is being read, and how far along it is."""

from collections.abc import Sequence

from pairsight.tui.drawing.blocks import BLANK, paragraph, shortened
from pairsight.tui.drawing.line import Line
from pairsight.tui.drawing.plots import meter
from pairsight.tui.widgets.canvas import Host
from pairsight.tui.widgets.page import Page

_SPINNER = "◐◓◑◒"


class StartPane(Page):
    def __init__(self, host: Host, sources: Sequence[str]) -> None:
        super().__init__(host)
        self._sources = sources
        self._title, self._problem = "Reading", ""
        self._share: float | None = None
        self._seconds = 0.0

    def show_progress(self, share: float | None, seconds: float) -> None:
        self._title, self._problem, self._share, self._seconds = "Reading", "", share, seconds
        self.rebuild()

    def show_problem(self, title: str, problem: str) -> None:
        self._title, self._problem = title, problem
        self.rebuild()

    def heading(self) -> Line:
        return Line(self._title, "warn strong" if self._problem else "strong")

    def write(self, width: int) -> list[Line]:
        lines = [BLANK, *(Line(shortened(source, width), "muted") for source in self._sources), BLANK]
        if self._problem:
            return lines + paragraph(self._problem, width)
        progress = Line(_SPINNER[int(self._seconds * 8) % len(_SPINNER)] + " ", "accent")
        if self._share is not None:
            progress += meter(self._share, min(40, width - 16)).add(f" {self._share:.0%}  ")
        return [*lines, progress.add(f"{self._seconds:.0f} s" if self._seconds >= 1 else "", "muted")]
