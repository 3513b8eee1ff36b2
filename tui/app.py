"""The app: wiring only. Nothing here imports the heavy libraries, so the first frame does not wait for them."""

import asyncio
import signal
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress

from textual import events
from textual.app import App
from textual.screen import Screen

from pairsight.tui.background import Background
from pairsight.tui.dialogs.reader import in_words
from pairsight.tui.hangup import watch_terminal
from pairsight.tui.opening import Opener, Request
from pairsight.tui.screens.base import BaseScreen
from pairsight.tui.screens.start import StartScreen
from pairsight.tui.text import visible
from pairsight.tui.theme import LOOKS, preferred_look


class PairsightApp(App[None], inherit_bindings=False):
    TITLE = "pairsight"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(self, sources: Sequence[str], options: Mapping[str, object], author: str | None = None) -> None:
        look = preferred_look()
        super().__init__(ansi_color=look == "plain")
        for each in LOOKS.values():
            self.register_theme(each.textual)
        self.wear(look)
        self.request = Request(tuple(sources), options)
        self.background = Background(self.call_later, self.show_error)
        self.opener = Opener(author)
        self.unresolved: Exception | None = None  # said again on the way out, with exit code 2

    def get_default_screen(self) -> Screen[None]:
        return StartScreen(self, self.request)

    @property
    def front(self) -> BaseScreen:
        assert isinstance(self.screen, BaseScreen)
        return self.screen

    def wear(self, look: str) -> None:
        self.look = LOOKS[look]
        self.theme = self.look.textual.name

    def show_error(self, error: Exception) -> None:
        self.front.show_error(error)

    def on_mount(self) -> None:
        if not self.is_headless and sys.platform != "win32":
            for number in (signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, self.exit)
            watch_terminal(lambda: self.call_later(self.exit), self.finish)

    async def on_event(self, event: events.Event) -> None:
        # Keys are handled here, one at a time. Sent through the widgets' queues, a burst of them could outrun the
        # dialog that the first one opens, and a reason would be read as commands.
        if isinstance(event, events.Key):
            printable = event.is_printable and event.key != "space"
            self.front.press(event.character or "" if printable else event.key)
        elif isinstance(event, events.Paste):
            self.front.paste(event.text)
        else:
            await super().on_event(event)

    def _fatal_error(self) -> None:
        """In place of Textual's traceback, which would print users' text."""
        self.unresolved = self._exception
        self._close_messages_no_wait()

    def finish(self) -> list[Exception]:
        """Finish the pending edits and stop everything else. Returns what the person has not been told."""
        self.background.stop()
        if not self.background.review.saving:
            self.opener.interrupt()
        unsaved = self.background.review.finish_edits()
        self.opener.interrupt()
        for lane in self.background.lanes:
            lane.wait(seconds=1)
        self.opener.close()
        return unsaved


def run(sources: Sequence[str], options: Mapping[str, object], author: str | None) -> int:
    """Open the screens on a review folder or on result paths. Returns the exit code."""
    app = PairsightApp(sources, options, author)
    try:
        app.run()
    finally:
        problems = [f"An edit was not saved. {in_words(error)}" for error in app.finish()]
    problems += [in_words(app.unresolved)] if app.unresolved else []
    with suppress(OSError):  # the terminal may have hung up
        for line in (*app.opener.whereabouts(), *problems):
            print(visible(line), file=sys.stderr)
    return 2 if problems else 0
