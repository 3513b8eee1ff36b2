"""Which frames of a review are in view, and how they share the room."""

from typing import TYPE_CHECKING

from pairsight.tui.widgets.frame import Frame

if TYPE_CHECKING:
    from pairsight.tui.screens.review import ReviewScreen

WIDE = 120  # columns from which a list and its preview stand side by side
WIDER = 160  # and from which a narrow list stays beside an open case
NARROW_LIST, WHOLE_LIST = 58, 67  # columns, without and with room for the evidence
TALL = 18  # rows under which a preview would leave too little of the list


def arrange(screen: "ReviewScreen", zoomed: bool) -> None:
    width, height = screen.owner.size
    wide, room = width >= WIDE, height - 4
    shares: dict[Frame, int]
    match screen.pane:
        case "cases":
            listed = max(width * 52 // 100, WHOLE_LIST)
            shares = (
                {screen.cases: listed, screen.case: width - listed} if wide else {screen.cases: 55, screen.case: 45}
            )
        case "case":
            shares = (
                {screen.cases: NARROW_LIST, screen.case: width - NARROW_LIST} if width >= WIDER else {screen.case: 1}
            )
        case "slices":
            # The plot needs the whole width, and no more height than it has rows.
            rows = min(screen.slices.row_count() + 3, room * 2 // 3)
            shares = {screen.slices: rows, screen.slice: room - rows} if screen.slices.slice else {screen.slices: 1}
            wide = False
        case "record":
            shares = {screen.record: 50, screen.entry: 50} if wide else {screen.record: 55, screen.entry: 45}
        case _:
            shares = {screen.verdict: 1}
    if zoomed or (not wide and height < TALL):
        shares = {frame: 1 for frame in shares if frame.pane == screen.pane}
    screen.body.styles.layout = "horizontal" if wide else "vertical"
    for frame in screen.frames:
        frame.display = frame in shares
        if frame in shares:
            share = f"{shares[frame]}fr"
            frame.styles.width, frame.styles.height = (share, "1fr") if wide else ("1fr", share)
