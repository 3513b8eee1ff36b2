"""One review: which panes are in view, and who answers each command and intent."""

import gc
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from pairsight.core.review import Exclusion
from pairsight.tui.actions.browsing import Browsing
from pairsight.tui.actions.excluding import Excluding
from pairsight.tui.actions.exploring import Exploring
from pairsight.tui.actions.reading import Reading
from pairsight.tui.actions.recording import Recording
from pairsight.tui.actions.slicing import Slicing
from pairsight.tui.actions.triage import Triage
from pairsight.tui.commands import CASES, PANES
from pairsight.tui.drawing.blocks import DOT
from pairsight.tui.drawing.line import Line, Link
from pairsight.tui.drawing.outcomes import LEGEND
from pairsight.tui.intents import Explain, Intent, Moved, NeedInputs, Query, Run, ShowCases, ShowRepeat
from pairsight.tui.listing import Listing
from pairsight.tui.open_review import OpenReview, Snapshot
from pairsight.tui.opening import nearby
from pairsight.tui.panes.case.pane import CasePane
from pairsight.tui.panes.cases.pane import CasesPane
from pairsight.tui.panes.header import header
from pairsight.tui.panes.record import RecordPane
from pairsight.tui.panes.slices import SlicesPane
from pairsight.tui.panes.verdict.pane import VerdictPane
from pairsight.tui.screens.arrangement import arrange
from pairsight.tui.screens.base import BaseScreen
from pairsight.tui.widgets.frame import Frame
from pairsight.tui.widgets.page import Preview

if TYPE_CHECKING:
    from pairsight.tui.app import PairsightApp

POLL_SECONDS = 2
_NEED_NO_CASE = ("back", "filter", "subset", "undo", "decide", "palette", "help", "quit")
_TOPICS = {"cases": "evidence", "case": "evidence", "slices": "slices", "record": "record"}


class ReviewScreen(BaseScreen):
    pane = "cases"
    legend = LEGEND

    def __init__(self, owner: "PairsightApp", review: OpenReview) -> None:
        super().__init__(owner)
        self.review, snapshot = review, review.snapshot
        self.verdict, self.cases, self.case = VerdictPane(self, snapshot), CasesPane(self), CasePane(self)
        self.slices, self.slice = SlicesPane(self, snapshot.comparison), Preview(self)
        self.record, self.entry = RecordPane(self, snapshot), Preview(self)
        self.frames = (self.verdict, self.cases, self.case, self.slices, self.slice, self.record, self.entry)
        self.browsing, self.reading, self.excluding = Browsing(self), Reading(self), Excluding(self)
        self.slicing, self.recording, self.exploring = Slicing(self), Recording(self), Exploring(self)
        self.triage = Triage(self)
        self._zoomed = False
        self._trail: list[tuple[str, Query, str | None]] = []  # where Esc goes back to
        review.changed = self._changed
        listing = Listing.of(snapshot, self.browsing.query)
        self.cases.present(listing, 0)
        self.browsing.followed = self.cases.case_id
        self.pane = "cases" if len(listing.cases) else "verdict"
        self._arrange()

    def on_mount(self) -> None:
        # What was loaded stays for good, and each full collection over it would hold up a key.
        gc.freeze()
        self.reading.show_case()
        # After the first case, which would otherwise share the cores with it.
        self.owner.background.text.submit(lambda: None, lambda _: self.prepare())
        self.set_interval(POLL_SECONDS, self.exploring.poll)
        if self.review.resumed and (folder := self.review.snapshot.folder):
            self.say(f"Resumed {nearby(folder)}")

    def on_resize(self) -> None:
        self._arrange()

    def prepare(self) -> None:
        # A failure only leaves fetching slow; whatever caused it is reported by the fetch that meets it.
        store = self.review.snapshot.comparison.cases.results.store
        self.owner.background.preparation.submit(store.prepare, failed=lambda _: None, topic="prepare")

    def _changed(self, before: Snapshot) -> None:
        now = self.review.snapshot
        if now.comparison.cases.results is not before.comparison.cases.results:
            self.prepare()
        if now.comparison is not before.comparison:
            self.slices.present(now.comparison)
            if self.pane == "slices":
                self._arrange()  # the plot's height follows the number of slices
        self.verdict.present(now)
        self.browsing.relist()
        self._refresh_preview()
        self.sync()

    def _refresh_preview(self) -> None:
        if self.pane == "slices":
            self.slicing.preview()
        elif self.pane == "record":
            self.recording.load()

    @property
    def _pair(self) -> tuple[Frame, Frame]:
        """The active pane, and the frame that J and K scroll."""
        pairs: dict[str, tuple[Frame, Frame]] = {
            "verdict": (self.verdict, self.verdict),
            "cases": (self.cases, self.case),
            "case": (self.case, self.case),
            "slices": (self.slices, self.slice),
            "record": (self.record, self.entry),
        }
        return pairs[self.pane]

    def _arrange(self) -> None:
        arrange(self, self._zoomed)
        for frame in self.frames:
            frame.active = frame.pane == self.pane
        self.case.rebuild()
        for frame in self.frames:
            frame.redraw()

    def show_pane(self, pane: str) -> None:
        self.pane = pane
        self._arrange()
        self._refresh_preview()

    def header_lines(self, width: int) -> list[Line]:
        snapshot = self.review.snapshot
        explored = ", ".join(name.replace("_", " ") for name in snapshot.explored)
        status = [
            Line("saving…" if self.owner.background.review.saving else self.exploring.status, "muted"),
            Line("changed: R reloads" * bool(self.exploring.changes), "warn strong", Link(Run("reload"))),
            Line(explored and f" EXPLORATORY {explored} ", "special badge", Link(Run("explore"))),
        ]
        return header(snapshot, self.pane, DOT.join(status), width)

    def footer_label(self, command: str) -> str:
        comparison, listing = self.review.snapshot.comparison, self.cases.listing
        if self.pane in CASES and self.cases.case_id is None and command not in _NEED_NO_CASE:
            return ""
        if command == "next_repeat" and max(comparison.baseline.repeats, comparison.candidate.repeats) < 2:
            return ""
        if command in ("restore", "edit_reason") and not isinstance(self.record.entry, Exclusion):
            return ""
        if command == "exclude" and listing and self.cases.row_count():
            return "restore" if listing.table.excluded[listing.cases[self.cases.cursor]] else "exclude"
        return super().footer_label(command)

    def handlers(self) -> Sequence[object]:
        own = {"slices": (self.slicing,), "record": (self.recording,)}.get(self.pane, ())
        shared = (self.browsing, self.reading, self.triage, self.excluding, self.recording, self.exploring)
        return (self, self._pair[0], *own, self.case, *shared)

    def answer_to(self, command: str) -> Callable[[], None] | None:
        if (command, self.pane) == ("open", "cases"):
            command = "case"
        return partial(self.show_pane, command) if command in PANES else super().answer_to(command)

    def follow(self, intent: Intent) -> None:
        match intent:
            case Moved("cases"):
                self.browsing.followed = self.cases.case_id
                self.reading.show_case()
            case Moved("slices"):
                self.slicing.preview()
            case Moved("record"):
                self.recording.preview()
            case ShowCases(query, at):
                self._trail.append((self.pane, self.browsing.query, self.browsing.followed))
                self.browsing.show(query, at)
                self.show_pane("case" if at and self.pane == "case" else "cases")
            case ShowRepeat(role, position):
                self.reading.show_repeat(role, position)
            case NeedInputs(cases):
                self.browsing.fetch_inputs(cases)
                return
        super().follow(intent)

    def do_back(self) -> None:
        query = self.browsing.query
        if self.exploring.status:
            self.exploring.cancel()
        elif self._zoomed:
            self.do_zoom()
        elif self.pane != "cases":
            self.show_pane("cases")
        elif self.cases.marked:
            self.browsing.clear_marks()
        elif self._trail:
            pane, query, case = self._trail.pop()
            self.browsing.show(query, case)
            self.show_pane(pane)
        elif query != Query(sort=query.sort):
            wider = replace(query, where="") if query.where else Query(sort=query.sort)
            self.browsing.show(wider, self.browsing.followed)
        elif len(self.owner.screen_stack) > 2:
            self.review.changed = lambda before: None
            self.owner.pop_screen()

    def do_next_pane(self, step: int = 1) -> None:
        self.show_pane(PANES[(PANES.index(self.pane) + step) % len(PANES)])

    def do_previous_pane(self) -> None:
        self.do_next_pane(-1)

    def do_zoom(self) -> None:
        self._zoomed = not self._zoomed
        self._arrange()

    def do_scroll_down(self) -> None:
        self._pair[1].do_scroll_down()

    def do_scroll_up(self) -> None:
        self._pair[1].do_scroll_up()

    def do_explain(self) -> None:
        link = self.verdict.link
        self.follow(Explain(_TOPICS.get(self.pane) or (link.topic if link else "verdict")))
