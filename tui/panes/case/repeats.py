"""Every repeat of both runs, with identical outputs folded."""

from pairsight.core.analysis.cases import Attempt
from pairsight.core.wording.numbers import duration, moment
from pairsight.tui.case_text import CaseText, Side, folded
from pairsight.tui.drawing.blocks import GAP, clipped, hanging, rule
from pairsight.tui.drawing.line import Line, Link
from pairsight.tui.drawing.passage import Passage
from pairsight.tui.intents import ShowRepeat
from pairsight.tui.panes.case.lanes import lanes, result

_QUOTED = 400  # characters
_QUOTED_LINES = 3


def repeats(text: CaseText, width: int) -> list[Line]:
    if max(len(side.history) for side in text.sides) < 2:
        return []
    return [rule("Repeats", width), *lanes(text.sides, width, lambda side, room: _lane(text, side, room))]


def _lane(text: CaseText, side: Side, width: int) -> list[Line]:
    positions = {attempt.row: position for position, attempt in enumerate(side.history)}
    results = {attempt.row: result(attempt, text.table.scale) for attempt in side.history}
    labels = max((Line(attempt.key.repeat).width for attempt in side.history), default=0)
    widest = max((line.width for line in results.values()), default=0)
    lines = []
    for alike in folded(side.history):
        times = Line(f"×{len(alike):,} ", "accent")
        if sample := side.samples.get(alike[0].row):
            quoted = Passage.of((sample.output or sample.error)[:_QUOTED]).squeezed()
            lines += hanging(times, clipped(quoted, width - times.width, _QUOTED_LINES)) * bool(quoted.width)
        elif len(alike) > 1:
            lines.append(times.add("another output", "muted"))
        for attempt in alike:
            here = positions[attempt.row] == side.position
            number = Line(" ▸ " if here else "   ", "key") + Line(attempt.key.repeat, "muted").fit(
                min(labels, 12), True
            )
            line = GAP.join([number, results[attempt.row].fit(widest)])
            line += _timing(attempt, width - line.width)
            lines.append(line.linked(Link(ShowRepeat(side.role, positions[attempt.row]))))
    missing = text.table.missing(text.case, side.role)
    return lines + [Line(f"   ? {missing:,} missing", "warn")] * bool(missing)


def _timing(attempt: Attempt, width: int) -> Line:
    line = Line("" if attempt.latency is None else duration(attempt.latency).rjust(8), "muted")
    if attempt.time is not None:
        full = moment(attempt.time)
        # As much of the date as fits, down to the time alone.
        options = (full, full.removesuffix(" UTC")[5:], full.removesuffix(" UTC")[11:])
        line.add(next((f"  {option}" for option in options if line.width + len(option) + 2 <= width), ""), "faint")
    return line
