"""The verdict, always in view, and the panes' tabs."""

from pairsight.core.wording import verdict
from pairsight.core.wording.numbers import count
from pairsight.tui.commands import PANES
from pairsight.tui.drawing.blocks import BLANK, GAP, flow, shortened, spread
from pairsight.tui.drawing.line import Line, Link, cells
from pairsight.tui.drawing.outcomes import difference_axis, difference_bar
from pairsight.tui.drawing.plots import badge
from pairsight.tui.intents import Run
from pairsight.tui.open_review import Snapshot

_PLOT_FROM, _PLOT_WIDTH = 130, 28


def headline(snapshot: Snapshot, width: int) -> list[Line]:
    comparison = snapshot.comparison
    passed, to_verdict = comparison.gate.passed, Link(Run("verdict"))
    plot = difference_bar(comparison, difference_axis([comparison], _PLOT_WIDTH)) if width >= _PLOT_FROM else BLANK
    first = GAP.join(
        [
            badge(comparison.verdict),
            Line(verdict.headline(comparison), "strong"),
            plot,
            Line("✓ gate passed" if passed else "✗ gate not passed", "good" if passed else "bad"),
        ]
    ).linked(to_verdict)
    second = flow(_counts(snapshot), width)[0].linked(to_verdict)
    if _runs(snapshot, width).width + 2 <= width - first.width or first.width <= second.width:
        return [spread(first, _runs(snapshot, width - first.width - 2), width), second]
    return [first, spread(second, _runs(snapshot, width - second.width - 2), width)]


def _counts(snapshot: Snapshot) -> list[Line]:
    comparison = snapshot.comparison
    tally, repeats = comparison.counts, comparison.candidate.repeats
    size = count(tally.cases, "case")
    size += f" in {count(tally.units, 'group')}" * (comparison.cases.results.groups is not None)
    size += f" × {repeats}" * (repeats > 1 and repeats == comparison.baseline.repeats)
    edits = verdict.exclusions(comparison)
    if other := comparison.without_exclusions:
        flipped = f"{other.verdict} " * (other.verdict != comparison.verdict)
        edits += f" (otherwise {flipped}{comparison.scale.change(other.difference.estimate)})"
    findings = snapshot.findings
    serious = any(finding.severity != "note" for finding in findings)
    return [
        Line(size, "muted"),
        Line(edits, "warn"),
        Line(count(len(findings), "finding") * bool(findings), "warn" if serious else "muted"),
        Line(f"{tally.incomplete:,} incomplete" * bool(tally.incomplete), "warn"),
        Line(count(tally.errors, "error") * bool(tally.errors), "muted"),
    ]


def _runs(snapshot: Snapshot, width: int) -> Line:
    runs = snapshot.comparison.baseline, snapshot.comparison.candidate
    scores = [f" {snapshot.comparison.scale.score(run.mean)}" for run in runs]
    room = width - 3 - sum(map(len, scores))
    if room < 12:
        return Line(" →".join(scores).strip())
    shorter = min(min(cells(run.name) for run in runs), room // 2)
    parts = [
        Line(shortened(run.name, room - shorter), "muted").add(score) for run, score in zip(runs, scores, strict=True)
    ]
    return Line(" → ", "faint").join(parts)


def tabs(active: str, status: Line, width: int) -> Line:
    line = Line()
    for number, pane in enumerate(PANES, 1):
        link = Link(Run(pane))
        if pane == active:
            line.add(f" {number} {pane.title()} ", "cursor strong", link)
        else:
            line.add(f" {number}", "accent", link).add(f" {pane.title()} ", "muted", link)
    return spread(line, status, width)
