"""What an exclusion or a replacement does to the result."""

from pairsight.core.review import Effect
from pairsight.tui.drawing.blocks import hanging
from pairsight.tui.drawing.line import Line
from pairsight.tui.drawing.outcomes import bulleted
from pairsight.tui.drawing.plots import VERDICT_STYLES


def effect_lines(effect: Effect, width: int) -> list[Line]:
    lines = []
    for sentence, outcome in zip(effect.lines, (effect.before, effect.after), strict=False):
        when, verdict, rest = sentence.partition(outcome.verdict)
        words = Line(verdict, f"{VERDICT_STYLES[outcome.verdict]} strong").add(rest)
        lines += hanging(Line(when, "muted").fit(8), words.wrap(width - 8))
    return lines + [line for flag in effect.flags for line in bulleted("!", "warn", flag, width)]
