"""What git knows that the record does not: who is writing, and which events there once were. Git is optional."""

import getpass
from pathlib import Path

from pairsight.core.errors import PairsightError
from pairsight.core.record.paths import EVENTS


def author_name(given: str | None, folder: Path) -> str:
    if given is not None:
        name = given.strip()
    else:
        name = _ask(folder if folder.is_dir() else Path(), "config", "user.name").strip() or _login()
    if not name:
        raise PairsightError("An event needs an author.", hint="Add --author NAME, or set git's user.name.")
    return name


def committed_names(folder: Path, since: str) -> list[str]:
    """The names of the files that this branch's history has added to a folder's events, from a date on."""
    history = (
        "log",
        "--full-history",
        "--no-renames",
        "--diff-filter=A",
        "--name-only",
        "--format=",
        f"--since={since}",
    )
    return [line.rpartition("/")[2] for line in _ask(folder, *history, "--", EVENTS).splitlines()]


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return ""


def _ask(folder: Path, *arguments: str) -> str:
    import subprocess

    try:
        done = subprocess.run(["git", *arguments], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return ""
    return done.stdout.decode(errors="replace") if done.returncode == 0 else ""
