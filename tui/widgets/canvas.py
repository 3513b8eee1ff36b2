"""A widget that draws lines, and repaints only those that changed: little to compute, and little to send over SSH."""

from contextlib import AbstractContextManager
from typing import Protocol

from rich.segment import Segment
from textual import events
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from pairsight.tui.drawing.blocks import BLANK
from pairsight.tui.drawing.line import Line
from pairsight.tui.intents import Intent
from pairsight.tui.theme import Look


class Host(Protocol):
    """What a widget needs of its screen."""

    @property
    def look(self) -> Look: ...

    def follow(self, intent: Intent) -> None: ...

    def guarded(self) -> AbstractContextManager[None]: ...


class Canvas(Widget):
    ALLOW_SELECT = False

    def __init__(self, host: Host, id: str | None = None) -> None:
        super().__init__(id=id)
        self.host = host
        self.covered = False  # by a dialog
        self.inert = False  # in full view, but not to be clicked
        self.drawn: list[Line] = []
        self._strips: dict[int, Strip] = {}
        self._drawn_for: tuple[Size, int, bool] | None = None

    def draw(self, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def redraw(self) -> None:
        if not self.display:
            self._drawn_for = None
        elif rows := self._draw_changes():
            self.refresh(*(Region(0, y, self.outer_size.width, 1) for y in rows))

    def _draw_changes(self) -> list[int]:
        width, height = self.outer_size
        if not (width and height):
            return []
        before = self.drawn if self._drawn_for == self._conditions else []
        self._drawn_for = self._conditions
        lines: list[Line] = []
        with self.host.guarded():
            lines = self.draw(width, height)
        self.drawn = (lines + [BLANK] * height)[:height]
        changed = [y for y in range(height) if y >= len(before) or not before[y].looks_like(self.drawn[y])]
        for y in changed:
            self._strips.pop(y, None)
        return changed

    @property
    def _conditions(self) -> tuple[Size, int, bool]:
        return self.outer_size, id(self.host.look), self.covered

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._drawn_for != self._conditions:
            self._draw_changes()
        return [self.render_line(y).crop(crop.x, crop.right) for y in crop.line_range]

    def render_line(self, y: int) -> Strip:
        if y not in self._strips:
            line = (self.drawn[y] if y < len(self.drawn) else BLANK).fit(self.outer_size.width)
            style = self.host.look.style
            segments = [Segment(text, style("covered" if self.covered else names)) for text, names, _ in line.spans]
            self._strips[y] = Strip(segments, line.width)
        return self._strips[y]

    def on_click(self, event: events.Click) -> None:
        if not (self.covered or self.inert) and 0 <= event.y < len(self.drawn):
            with self.host.guarded():
                self.clicked(event.x, event.y, twice=event.chain > 1)

    def clicked(self, x: int, y: int, twice: bool) -> None:
        if link := self.drawn[y].link_at(x):
            self.host.follow(link.intent)
