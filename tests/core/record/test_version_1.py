from pathlib import Path
from typing import get_args

from pairsight.core.analysis.edits import ExecutionKey
from pairsight.core.record.events import AnyEvent
from pairsight.core.record.folder import Record
from pairsight.core.review import Target
from tests.core.record.reviews import reopen

FOLDER = Path(__file__).with_name("version_1") / "review"


def test_a_review_in_format_version_1_keeps_opening_and_its_approval_stands():
    review = reopen(folder=FOLDER)
    state = review.state
    assert {type(event) for event in Record.read(FOLDER).journal.events.values()} == set(get_args(AnyEvent))
    assert state.excluded == Target(("q15",), (ExecutionKey("baseline", "q2", "2"),))
    assert state.exclusions[0].reason == "The expected answer is empty"
    assert (state.seen, state.cleared, list(state.notes)) == ({"q0", "q4"}, {"q0"}, ["q0"])
    assert review.comparison.counts.replaced_executions == 1
    assert review.comparison.gate.passed
    assert review.verify().action == "ship"
