"""One case as a row, in as many columns as fit."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial

from pairsight.core.results import BOTH, Role
from pairsight.core.wording.glyphs import glyphs
from pairsight.tui.drawing.blocks import GAP, shortened
from pairsight.tui.drawing.line import Line
from pairsight.tui.drawing.outcomes import coloured
from pairsight.tui.drawing.plots import gain_style
from pairsight.tui.listing import Listing

MOST_GLYPHS = 10
_MEASURED = 150  # rows that set the columns' widths
_REVIEW_WIDTH = 17
_NARROWEST_INPUT = 16


@dataclass(frozen=True)
class _Column:
    title: str
    width: int
    cell: Callable[[int], Line]
    right: bool = False


class CaseColumns:
    def __init__(
        self, listing: Listing, width: int, marked: Collection[str] = (), inputs: Mapping[int, str] | None = None
    ) -> None:
        self._table, self._state, self._marked = listing.table, listing.snapshot.state, marked
        comparison, table = listing.snapshot.comparison, listing.table
        self._repeats = max(comparison.baseline.repeats, comparison.candidate.repeats)
        sample = listing.cases[:: max(1, len(listing.cases) // _MEASURED)].tolist()

        def measured(title: str, cell: Callable[[int], Line], most: int, right: bool = False) -> _Column:
            return _Column(
                title, min(max([Line(title).width, *(cell(case).width for case in sample)]), most), cell, right
            )

        history = [_Column(role, self._history_width(role), partial(self._history, role)) for role in BOTH]
        change = measured("change", self._change, 14, right=True)
        evidence = measured("evidence", self._evidence, 12)
        review = _Column("review", _REVIEW_WIDTH, self._review)
        # With one repeat and nothing critical or missing, every row's evidence would be the same.
        telling = self._repeats > 1 or table.critical.any() or table.incomplete.any() or table.excluded.any()
        fixed = [*history, change, *[evidence] * bool(telling)]
        room = width - sum(column.width + 2 for column in fixed) - 2
        ids = measured("case", lambda case: Line(table.ids[case]), max(room - 10, 12)).width
        ids = min(ids, max(room - _REVIEW_WIDTH, room * 2 // 3, 12))
        if (room := room - ids) < review.width:
            review = _Column("review", max(room, 1), self._review)
        room -= review.width

        fields = []
        slices = [field.name for field in table.results.slices]
        for name in slices[: 1 if inputs is not None else 3]:
            column = measured(name, partial(self._field, name), 16)
            if column.width + 2 <= room:
                fields.append(column)
                room -= column.width + 2
        self.shows_inputs = inputs is not None and room - 2 >= _NARROWEST_INPUT
        if inputs is not None and self.shows_inputs:
            fields.append(_Column("input", room - 2, lambda case: Line(inputs.get(case, ""), "muted")))
        self._columns = [_Column("case", ids, partial(self._id, ids)), *fields, *fixed, review]

    def header(self) -> Line:
        return GAP.join(Line(each.title, "muted").fit(each.width, each.right) for each in self._columns)

    def row(self, case: int) -> Line:
        return GAP.join(each.cell(case).fit(each.width, each.right) for each in self._columns)

    def _id(self, width: int, case: int) -> Line:
        name = self._table.ids[case]
        style = "struck faint" if self._table.excluded[case] else "muted" if name in self._state.seen else ""
        return Line(shortened(name, width), "special strong" if name in self._marked else style)

    def _field(self, name: str, case: int) -> Line:
        return Line(self._table.fields(case).get(name, ""), "muted")

    def _history_width(self, role: Role) -> int:
        shown = self._repeats if self._repeats <= MOST_GLYPHS else 0
        return max(len(role), shown if self._table.scale.binary and shown else shown + 8)

    def _history(self, role: Role, case: int) -> Line:
        table = self._table
        line = coloured(glyphs(table, case, role)[: MOST_GLYPHS + 1]) if self._repeats <= MOST_GLYPHS else Line()
        if table.scale.binary and line.width:
            return line
        score = (table.baseline if role == "baseline" else table.candidate)[case]
        return line.add(" " * bool(line.width) + table.scale.score(score))

    def _change(self, case: int) -> Line:
        style = "faint" if self._table.excluded[case] else gain_style(self._table.gain[case])
        return Line(self._table.scale.change(self._table.difference[case]), style)

    def _evidence(self, case: int) -> Line:
        if self._table.critical_regression[case]:
            return Line("critical", "bad strong")
        evidence = self._table.evidence(case)
        return Line(evidence, {"stable": "", "incomplete": "warn"}.get(evidence, "muted"))

    def _review(self, case: int) -> Line:
        name, state = self._table.ids[case], self._state
        line = Line("■ " * (name in self._marked), "special").add("✎ " * (name in state.notes), "accent")
        if label := state.labels.get(name):
            return line.add(
                f"lapsed: {label.label}" if label.lapsed else label.label, "warn" if label.lapsed else "accent"
            )
        return line.add("✓ seen" * (name in state.seen), "muted")
