"""Opening reviews and closing them again. The heavy imports happen here, on the review's thread."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

from pairsight.core.plan import Plan
from pairsight.tui.background import Background

if TYPE_CHECKING:
    from pairsight.core.analysis.ranking import Ranking
    from pairsight.core.readers.engine import Engine
    from pairsight.core.review import Review
    from pairsight.tui.open_review import OpenReview

    Opened = OpenReview | Ranking


@dataclass(frozen=True)
class Request:
    sources: tuple[str, ...]
    options: Mapping[str, object]

    def settled(self, option: str, choice: str) -> "Request":
        return replace(self, options={**self.options, option: choice})


class Opener:
    def __init__(self, author: str | None) -> None:
        self._author = author
        self._engines: list[Engine] = []
        self._reviews: dict[Review, bool] = {}  # and whether each had no folder when it was opened

    def open(self, request: Request, background: Background) -> "Opened":
        from pairsight.core.analysis.ranking import is_ranking, rank
        from pairsight.core.readers.engine import Engine
        from pairsight.core.review import Review
        from pairsight.tui.open_review import OpenReview

        # The screens load while DuckDB scans.
        Thread(target=import_module, args=("pairsight.tui.screens.review",), daemon=True).start()
        engine = Engine()
        self._engines.append(engine)
        if is_ranking(request.sources, _runs_of(request)):
            return rank(request.sources, Plan.of(**request.options), engine)
        review = Review.open(request.sources, request.options, author=self._author, engine=engine, resume=True)
        self._reviews[review] = review.folder is None
        return OpenReview(review, background.review)

    def progress(self) -> float | None:
        return self._engines[-1].progress() if self._engines else None

    def cancel(self) -> None:
        """Stop the newest opening only."""
        for engine in self._engines[-1:]:
            engine.interrupt()

    def interrupt(self) -> None:
        for engine in self._engines:
            engine.interrupt()

    def close(self) -> None:
        for engine in self._engines:
            engine.close()

    def whereabouts(self) -> list[str]:
        started = [review.folder for review, is_new in self._reviews.items() if is_new and review.folder]
        return [f"The review is saved in {nearby(folder)}" for folder in started]


def _runs_of(request: Request) -> Plan:
    """Only the choice of runs: the other options may need a review's plan to make sense."""
    return Plan.of(candidate=request.options.get("candidate"))


def nearby(path: Path) -> str:
    """A path as it would be typed from here."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
