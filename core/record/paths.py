"""Where a review is, and how its plan and events name files: relative to it, so that a repository can move."""

import glob
import os
import re
from pathlib import Path

from pairsight.core.errors import PairsightError

PLAN_FILE = "plan.yaml"
EVENTS = "events"
REVIEWS = Path("reviews")


def review_folder(path: str | Path) -> Path | None:
    """The review that this path names, as its folder or its plan."""
    path = Path(path)
    folder = path.parent if path.name == PLAN_FILE else path
    return folder if os.path.isfile(folder / PLAN_FILE) else None  # noqa: PTH113 (a long glob makes is_file raise)


def require_review(path: str | Path) -> Path:
    if (folder := review_folder(path)) is None:
        hint = "Start one with: pairsight init REVIEW BASELINE CANDIDATE"
        raise PairsightError(f"This is not a review: it has no {PLAN_FILE}.", file=path, hint=hint)
    return folder


def stored(path: str | Path, folder: Path) -> str:
    """A path as the review in `folder` writes it. A link that is the file itself is kept, as data tools make those."""
    given = Path(os.path.abspath(path))  # noqa: PTH100
    try:
        ways = [os.path.relpath(way, folder.resolve()) for way in (given, given.parent.resolve() / given.name)]
    except ValueError:  # another drive
        return given.as_posix()
    return Path(min(ways, key=lambda way: Path(way).parts.count(".."))).as_posix()


def located(path: str, folder: Path) -> str:
    """A stored path as it can be opened from here."""
    place = os.path.normpath(folder.resolve() / path)
    if Path(place).is_relative_to(Path.cwd()):
        return os.path.relpath(place)
    if re.search(r"[*?[]", path) and not os.path.lexists(place):
        return os.path.normpath(Path(glob.escape(str(folder.resolve()))) / path)
    return place


def holds_results(place: str) -> bool:
    if os.path.isdir(place):  # noqa: PTH112
        return any(file.is_file() and not file.name.startswith(".") for file in Path(place).rglob("*"))
    return os.path.exists(place) or any(glob.iglob(place, recursive=True))  # noqa: PTH110, PTH207


def folder_name(baseline: str, candidate: str) -> str:
    names = (re.sub(r"[^\w.]+", "-", name).strip("-.")[-40:].lstrip("-.") or "run" for name in (baseline, candidate))
    return "-vs-".join(names)
