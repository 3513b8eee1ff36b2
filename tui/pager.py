"""Handing long text to the person's pager."""

import os
import subprocess

from textual.app import App, SuspendNotSupported

from pairsight.core.errors import PairsightError
from pairsight.tui.text import visible

_NOT_FOUND = 127


def page(app: App[None], text: str) -> None:
    command = os.environ.get("PAGER") or "less"
    # With -F, which many people set, less would return at once from a short text and the app would cover it.
    environment = os.environ | {"LESS": os.environ.get("LESS", "") + " -+F"}
    failure = ""
    try:
        with app.suspend():
            # Nothing may be raised in here: the app would be left suspended.
            try:
                ran = subprocess.run(command, shell=True, input=visible(text).encode(), env=environment, check=False)
                failure = "it was not found" * (ran.returncode == _NOT_FOUND)
            except OSError as error:
                failure = str(error)
            except KeyboardInterrupt:
                pass
    except SuspendNotSupported:
        failure = "this terminal cannot be handed over"
    if failure:
        raise PairsightError(f"Cannot run the pager {command}: {failure}.", hint="Set PAGER to one that is installed.")
