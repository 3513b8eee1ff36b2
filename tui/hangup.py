"""Leaving when the terminal has gone. SIGHUP reaches only some processes, and Textual alone would spin on the dead
input, or block for ever on the dead output."""

import os
import select
import time
from collections.abc import Callable
from threading import Thread

_INPUT, _OUTPUTS = 0, (1, 2)
_GRACE = 5  # seconds in which the app may leave in the ordinary way


def watch_terminal(leave: Callable[[], object], finish: Callable[[], object]) -> None:
    """Both are called from another thread: `finish` only if the process outlives `leave`, just before it is ended."""

    def watch() -> None:
        terminal = select.poll()
        terminal.register(_INPUT, select.POLLHUP)
        if not any(events & select.POLLHUP for _, events in terminal.poll()):
            return  # this system cannot poll a terminal
        nowhere = os.open(os.devnull, os.O_WRONLY)
        for output in _OUTPUTS:
            os.dup2(nowhere, output)
        leave()
        time.sleep(_GRACE)
        try:
            finish()
        finally:
            os._exit(1)

    Thread(target=watch, name="terminal", daemon=True).start()
