"""The two runs side by side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pairsight.core.analysis.cases import Attempt
from pairsight.core.analysis.scale import Scale
from pairsight.core.wording.glyphs import glyph
from pairsight.tui.case_text import Side
from pairsight.tui.drawing.blocks import beside
from pairsight.tui.drawing.line import Line, Link
from pairsight.tui.drawing.outcomes import GLYPH_STYLES
from pairsight.tui.intents import Run

NARROWEST_LANE = 26


@dataclass(frozen=True)
class Display:
    diff: bool = True
    unfolded: bool = False
    fold: int = 6  # lines kept of a long input or turn

    def changed(self, side: Side) -> str:
        """The style of words that only this run has."""
        return ("removed" if side.role == "baseline" else "added") * self.diff

    def folded(self, lines: list[Line]) -> list[Line]:
        """The start and, since a prompt's question usually comes last, more of the end."""
        if self.unfolded or len(lines) <= self.fold + 1:
            return lines
        head = self.fold // 3
        notice = Line(f"… {len(lines) - self.fold:,} more lines: a unfolds", "faint", Link(Run("unfold")))
        return [*lines[:head], notice, *lines[head - self.fold :]]


def lanes(sides: Sequence[Side], width: int, draw: Callable[[Side, int], list[Line]]) -> list[Line]:
    half = (width - 3) // 2
    if half < NARROWEST_LANE:
        return [line for side in sides for line in draw(side, width)]
    return beside(draw(sides[0], half), draw(sides[1], half), width)


def result(attempt: Attempt, scale: Scale) -> Line:
    """● pass, ◐ 3.00, or ! timeout."""
    mark = glyph(attempt)
    graded = attempt.score is not None and not scale.binary
    words = [scale.score(attempt.score) if attempt.score is not None and graded else attempt.result]
    if attempt.status != "ok":
        words = [attempt.status, *words * (graded or attempt.result == "pass")]
    words += [attempt.state] * (attempt.state != "counted") + ["rerun"] * attempt.rerun
    return Line(f"{mark} {', '.join(words)}", GLYPH_STYLES[mark])
