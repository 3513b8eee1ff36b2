"""Shows the dialog on top, sized to its content."""

from textual.geometry import Region

from pairsight.tui.dialogs.dialog import Dialog
from pairsight.tui.drawing.blocks import BLANK
from pairsight.tui.drawing.line import Line
from pairsight.tui.intents import Press
from pairsight.tui.widgets.bar import fitting, key_hint
from pairsight.tui.widgets.frame import Frame

_KEYS = {"esc": "escape", "↑↓": "down"}


def hints_of(dialog: Dialog, width: int) -> Line:
    return fitting([key_hint(key, label, Press(_KEYS.get(key, key))) for key, label in dialog.hints()], width)


class DialogBox(Frame):
    dialog: Dialog | None = None
    _lines: tuple[Line, ...] = ()

    def present(self, dialog: Dialog | None, within: Region) -> None:
        if dialog is not self.dialog:
            self.top = 0
        self.dialog, self.active, self.display = dialog, True, dialog is not None
        if dialog is None:
            return
        width = max(min(dialog.width, within.width), 20)
        lines = dialog.lines(width - 6, max(within.height - 2, 3))
        padding = [BLANK] * (len(lines) + 4 <= within.height)
        self._lines = (*padding, *lines, *padding)
        height = min(len(self._lines) + 2, max(within.height, 5))
        self.styles.width, self.styles.height = width, height
        # A dialog's top stays put while its content grows and shrinks.
        spare = within.height - height
        self.styles.offset = ((within.width - width) // 2, within.y + max(0, min(spare, within.height // 6)))
        self.redraw()

    def heading(self) -> Line:
        return Line(self.dialog.title, "strong") if self.dialog else BLANK

    def footing(self) -> Line:
        return hints_of(self.dialog, self.outer_size.width - 6) if self.dialog else BLANK

    def row_count(self) -> int:
        return len(self._lines)

    def body(self, width: int, rows: range) -> list[Line]:
        return [Line("  ") + self._lines[index] for index in rows]
