"""What all groups of actions share."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from pairsight.core.review import Review
from pairsight.tui.dialogs.form import Form, Prompt
from pairsight.tui.dialogs.reader import in_words
from pairsight.tui.open_review import Snapshot
from pairsight.tui.opening import nearby

if TYPE_CHECKING:
    from pairsight.tui.screens.review import ReviewScreen


class Actions:
    def __init__(self, screen: "ReviewScreen") -> None:
        self.screen, self.review = screen, screen.review

    @property
    def snapshot(self) -> Snapshot:
        return self.review.snapshot

    def save(self, edit: Callable[[Review], object], said: str = "", form: Form | None = None) -> None:
        """Says `said`, or what the edit returns, once it is on disk. A failure brings the form back as it was typed."""
        had_folder = self.snapshot.folder is not None

        def saved(answer: object) -> None:
            folder = None if had_folder else self.snapshot.folder
            started = f"Started a review in {nearby(folder)} · " if folder else ""
            self.screen.say(f"✓ {started}{said or answer}", "good")

        def failed(error: Exception) -> None:
            self.review.catch_up()
            if form is None:
                self.screen.show_error(error, "Not saved")
            else:
                words = in_words(error)
                self.ask_again(form, words if "Not saved" in words else f"Not saved. {words}")

        self.review.change(edit, saved, failed)

    def ask_again(self, form: Form, problem: str) -> None:
        form.closed, form.problem = False, problem
        self.screen.ask(form)

    def save_typed(
        self, title: str, intro: str, edit: Callable[[Review, str], object], said: str = "", text: str = ""
    ) -> None:
        """Ask for a line of text, and save the edit that it completes."""

        def entered(typed: str) -> None:
            self.save(lambda review: edit(review, typed), said, prompt)

        prompt = Prompt(title, intro, entered, text=text, required="Type something, or press esc.")
        self.screen.ask(prompt)
