"""What all groups of actions share."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from pairsight.core.review import Review
from pairsight.tui.dialogs.form import Form, Prompt
from pairsight.tui.dialogs.reader import in_words
from pairsight.tui.open_review import Snapshot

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

        def failed(error: Exception) -> None:
            self.review.catch_up()
            if form is None:
                self.screen.show_error(error, "Not saved")
            else:
                form.closed, form.problem = False, f"Not saved. {in_words(error)}"
                self.screen.ask(form)

        self.review.change(edit, lambda answer: self.screen.say(f"✓ {said or answer}", "good"), failed)

    def save_typed(
        self, title: str, intro: str, edit: Callable[[Review, str], object], said: str = "", text: str = ""
    ) -> None:
        """Ask for a line of text, and save the edit that it completes."""

        def entered(typed: str) -> None:
            self.save(lambda review: edit(review, typed), said, prompt)

        prompt = Prompt(title, intro, entered, text=text, required="Type something, or press esc.")
        self.screen.ask(prompt)
