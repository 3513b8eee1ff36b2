"""The Slices pane's preview and order."""

from dataclasses import replace
from functools import partial

from pairsight.core.wording.sections import slice_name
from pairsight.tui.actions.actions import Actions
from pairsight.tui.dialogs.picker import Choice, Picker
from pairsight.tui.drawing.line import Line
from pairsight.tui.listing import Listing
from pairsight.tui.panes.entries import slice_lines
from pairsight.tui.panes.slices import ORDERS


class Slicing(Actions):
    def preview(self) -> None:
        each, query, snapshot = self.screen.slices.slice, self.screen.slices.cases_query, self.snapshot
        if each and query:

            def listed(listing: Listing) -> None:
                content = partial(slice_lines, snapshot.comparison, each, listing)
                self.screen.slice.present(Line(slice_name(each), "strong"), content)

            work = partial(Listing.of, snapshot, replace(query, subset="disagreements"))
            self.screen.owner.background.lists.submit(work, listed, topic="slice")

    def do_sort(self) -> None:
        pane, choices = self.screen.slices, [Choice(name, meaning) for name, (meaning, _) in ORDERS.items()]
        self.screen.ask(Picker("Sort the slices", choices, pane.sort_by, current=pane.order))
