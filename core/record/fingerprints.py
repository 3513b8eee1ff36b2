"""SHA-256 of files. It takes seconds for large results, so it is done only when a decision rests on it."""

import hashlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

from pairsight.core.errors import PairsightError
from pairsight.core.record.events import Pairs
from pairsight.core.record.paths import located, stored


def fingerprints(files: Iterable[Path], folder: Path) -> Pairs:
    """Each file as the review in `folder` names it, with its SHA-256."""
    paths = {stored(file, folder): file for file in files}
    with ThreadPoolExecutor() as pool:
        return tuple(sorted(zip(paths, pool.map(sha256, paths.values()), strict=True)))


def file_changes(recorded: Pairs, folder: Path) -> list[str]:
    """Which of these files are no longer as recorded, in words."""
    places = {name: Path(located(name, folder)) for name, _ in recorded}
    now = tuple((name, sha256(place)) for name, place in places.items() if place.is_file())
    return differences(recorded, now)


def differences(then: Pairs, now: Pairs) -> list[str]:
    old, new = dict(then), dict(now)
    return [
        f"Result file {name} {'is gone' if name not in new else 'has changed' if name in old else 'is new'}."
        for name in old | new
        if old.get(name) != new.get(name)
    ]


def sha256(path: Path) -> str:
    try:
        status = path.stat()
        return _sha256(path.absolute(), (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    except OSError as error:
        raise PairsightError(f"This file cannot be read: {error.strerror}.", file=path) from None


@lru_cache(maxsize=4096)
def _sha256(path: Path, version: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
