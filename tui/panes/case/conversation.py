"""Two conversations, turn beside turn."""

from pairsight.core.detail import Turn
from pairsight.core.wording.numbers import count
from pairsight.tui.case_text import CaseText, Side
from pairsight.tui.drawing.blocks import BLANK, hanging, rule
from pairsight.tui.drawing.line import Line, Link
from pairsight.tui.drawing.passage import Passage
from pairsight.tui.intents import Run
from pairsight.tui.panes.case.lanes import Display, lanes

_STYLES = {"user": "accent", "assistant": "special", "tool call": "warn", "tool": "warn"}


def conversation(text: CaseText, display: Display, width: int) -> list[Line]:
    first, second = (side.turns for side in text.sides)
    longest = max(len(first), len(second))
    if all(_says_nothing_new(side) for side in text.sides):
        return []
    shared = next((n for n, (one, other) in enumerate(zip(first, second, strict=False)) if one[0] != other[0]), None)
    shared = min(len(first), len(second)) if shared is None else shared
    lines = [rule(f"Conversation: {len(first):,} and {count(len(second), 'turn')}", width)]
    hidden = 0 if display.unfolded or shared < 3 else shared - 1
    if hidden:
        lines += [Line(f"… {hidden:,} turns are the same in both: a unfolds", "faint", Link(Run("unfold"))), BLANK]
    for turn, passage in first[hidden:shared]:
        lines += _turn(turn, passage, display, "", width, " · in both runs")
    for number in range(shared, longest):

        def lane(side: Side, room: int, number: int = number) -> list[Line]:
            return _turn(*side.turns[number], display, display.changed(side), room) if number < len(side.turns) else []

        lines += lanes(text.sides, width, lane)
    if left_out := max(len(side.detail.turns) for side in text.sides) - longest:
        lines += [Line(f"… {count(left_out, 'more turn')}: o opens the pager", "warn"), BLANK]
    return lines[:-1]


def _says_nothing_new(side: Side) -> bool:
    """A single exchange is already on show as the input and the output."""
    return all(turn.text.strip() in (side.detail.input.strip(), side.detail.output.strip()) for turn, _ in side.turns)


def _turn(turn: Turn, passage: Passage, display: Display, changed: str, width: int, note: str = "") -> list[Line]:
    style = _STYLES.get(turn.role, "muted")
    body = display.folded(passage.lines(width - 2, "" if turn.role in ("user", "assistant") else "muted", changed))
    title = Line(turn.role, f"{style} strong").add(turn.name and f" {turn.name}", style).add(note, "faint")
    return [title, *hanging(Line("  "), body), BLANK]
