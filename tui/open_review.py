"""The app's way to a review: calls run in order on its thread, and the panes see only frozen snapshots."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pairsight.core.analysis.comparison import Comparison
from pairsight.core.finding import Finding
from pairsight.core.record.state import State
from pairsight.core.review import Review
from pairsight.tui.background import Failed, Lane

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Snapshot:
    comparison: Comparison
    state: State
    folder: Path | None
    explored: Mapping[str, object]
    notices: tuple[Finding, ...]

    @classmethod
    def of(cls, review: Review) -> "Snapshot":
        return cls(review.comparison, review.state, review.folder, review.explored, review.notices)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(dict.fromkeys((*self.comparison.findings, *self.notices)))


class OpenReview:
    def __init__(self, review: Review, lane: Lane) -> None:
        self._review, self._lane = review, lane
        self.snapshot = Snapshot.of(review)
        self.changed: Callable[[Snapshot], None] = lambda before: None

    def read(
        self, work: Callable[[Review], Answer], done: Callable[[Answer], None], topic: str, failed: Failed | None = None
    ) -> None:
        """A question that a newer one on the same topic makes stale."""
        self._lane.submit(lambda: work(self._review), done, failed, topic=topic)

    def catch_up(self) -> None:
        """After a failed change, which may have reloaded first."""
        self.change(lambda review: None, lambda _: None, is_edit=False)

    def forget(self, topic: str) -> None:
        self._lane.drop(topic)

    def change(
        self,
        work: Callable[[Review], Answer],
        done: Callable[[Answer], None],
        failed: Failed | None = None,
        *,
        is_edit: bool = True,
    ) -> None:
        """`done` runs once the change is made and, for an edit, on disk. Quitting waits for edits only."""

        def show(outcome: tuple[Answer, Snapshot]) -> None:
            before, self.snapshot = self.snapshot, outcome[1]
            self.changed(before)
            done(outcome[0])

        self._lane.submit(lambda: (work(self._review), Snapshot.of(self._review)), show, failed, is_edit=is_edit)
