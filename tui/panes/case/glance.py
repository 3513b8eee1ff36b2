"""A case in a few lines, for under the list."""

from pairsight.tui.case_text import CaseText, Side
from pairsight.tui.drawing.blocks import hanging, shrunk
from pairsight.tui.drawing.line import Line
from pairsight.tui.drawing.passage import Passage
from pairsight.tui.panes.case.lanes import Display, result

_LABEL = 11


def glance(text: CaseText, display: Display, width: int, height: int) -> list[Line]:
    shown = text.sides[1] if text.sides[1].attempt else text.sides[0]
    results = [
        result(side.attempt, text.table.scale) if side.attempt else Line("? absent", "warn") for side in text.sides
    ]
    result_width = max(line.width for line in results) + 2
    entries = [
        (_label("input"), shown.input.squeezed()),
        (_label("expected"), shown.expected.squeezed()),
        *(
            (Line(side.role, "strong").fit(_LABEL) + outcome.fit(result_width), _answer(side, display))
            for side, outcome in zip(text.sides, results, strict=True)
        ),
        (_label("grader"), Passage.of(shown.detail.explanation).squeezed("muted")),
    ]
    entries = [(label, line) for label, line in entries if line.width or label.width > _LABEL]
    wrapped = [line.wrap(width - label.width) for label, line in entries]
    lines = []
    for (label, _), own, room in zip(entries, wrapped, shrunk([len(own) for own in wrapped], height), strict=True):
        lines += hanging(label, _within(own, room, width - label.width, from_end=label.plain.startswith("input")))
    return lines


def _label(name: str) -> Line:
    return Line(name, "muted").fit(_LABEL)


def _answer(side: Side, display: Display) -> Line:
    if side.output.pieces:
        return side.output.squeezed(changed=display.changed(side))
    return Passage.of(side.detail.error).squeezed("warn")


def _within(lines: list[Line], room: int, width: int, from_end: bool) -> list[Line]:
    """A long input keeps its end, where the question usually is; an answer keeps its start."""
    if len(lines) <= room:
        return lines
    if from_end:
        words = " ".join(line.plain for line in lines[-room - 1 :]).split(" ")
        while len(kept := Line("… ", "faint").add(" ".join(words)).wrap(width)) > room and len(words) > 1:
            words.pop(0)
        return kept[-room:]
    return [*lines[: room - 1], (lines[room - 1] + Line(" ") + lines[room]).cut(width - 1)]
