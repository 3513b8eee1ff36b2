"""The lines above and below the panes."""

from collections.abc import Callable, Sequence

from pairsight.tui.drawing.blocks import GAP
from pairsight.tui.drawing.line import Line, Link
from pairsight.tui.intents import Intent
from pairsight.tui.widgets.canvas import Canvas, Host


class Bar(Canvas):
    def __init__(self, host: Host, id: str, content: Callable[[int], list[Line]]) -> None:
        super().__init__(host, id)
        self._content = content

    def draw(self, width: int, height: int) -> list[Line]:
        return [Line(" ") + line for line in self._content(width - 2)]


def key_hint(key: str, label: str, intent: Intent) -> Line:
    link = Link(intent)
    return Line(key, "key", link).add(f" {label}", "muted", link)


def fitting(hints: Sequence[Line], width: int) -> Line:
    """As many of the hints as fit, from the first."""
    shown = list(hints)
    while GAP.join(shown).width > width and shown:
        shown.pop()
    return GAP.join(shown)
