"""What every dialog has."""

from collections.abc import Sequence

from pairsight.tui.drawing.line import Line
from pairsight.tui.intents import Choose


class Dialog:
    title = ""
    width = 78
    inline = False  # drawn in the footer, leaving the panes in view
    closed = False

    def lines(self, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def hints(self) -> Sequence[tuple[str, str]]:
        return (("esc", "close"),)

    def press(self, key: str) -> bool:
        """Whether the key was used; the box scrolls with those that are not. A printable key is its character."""
        return False

    def paste(self, text: str) -> None:
        pass

    def choose(self, choice: Choose) -> None:
        pass

    def cancel(self) -> None:
        self.closed = True
