"""What an exclusion or a replacement does to the result."""

from pairsight.core.review import Effect
from pairsight.tui.drawing.blocks import hanging
from pairsight.tui.drawing.line import Line
from pairsight.tui.drawing.outcomes import bulleted
from pairsight.tui.drawing.plots import VERDICT_STYLES


def effect_lines(effect: Effect | None, width: int) -> list[Line]:
    if effect is None:
        return [Line("before  ", "muted").add("working it out…", "faint"), Line("after", "muted")]
    flags = [line for flag in effect.flags for line in bulleted("!", "warn", flag, width - 8)]
    lines = []
    for sentence, outcome in zip(effect.lines, (effect.before, effect.after), strict=False):
        when, verdict, rest = sentence.partition(outcome.verdict)
        words = Line(verdict, f"{VERDICT_STYLES[outcome.verdict]} strong").add(rest)
        lines += hanging(Line(when.lower().rstrip(": "), "muted").fit(8), words.wrap(width - 8))
    return lines + hanging(Line(" " * 8), flags)
