"""Which files a path stands for, and whether they are still what was read."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from pairsight.core.errors import PairsightError

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".gz", ".zst"})
# In a folder these are never results, and a log or a note that grows beside the results is no change to them.
PROSE_SUFFIXES = frozenset({".md", ".log", ".yaml", ".yml", ".toml", ".html", ".py", ".ipynb", ".sh", ".png", ".pdf"})

Stamp = tuple[int, int, int] | None


class Listing(Struct, frozen=True):
    """A path's files as they stood at one moment. `root` is the folder that holds them all."""

    pattern: str
    root: Path
    files: tuple[Path, ...]
    single: bool
    stamps: dict[Path, Stamp]

    @property
    def name(self) -> str:
        return without_suffixes(self.files[0].name) if self.single else self.root.resolve().name

    def label(self, file: Path) -> str:
        """What `@file` stands for: the path below the root, without its suffixes."""
        return without_suffixes(file.relative_to(self.root).as_posix())

    def changed(self) -> list[Path]:
        now = _stamps(_expand(self.pattern), self.single)
        return sorted(file for file in now.keys() | self.stamps.keys() if now.get(file) != self.stamps.get(file))

    def require_unchanged(self, files: Iterable[Path] | None = None) -> None:
        changed = self.changed() if files is None else [file for file in files if self._differs(file)]
        if changed:
            raise PairsightError(
                "The file has changed since reading began; it may still be being written.",
                file=changed[0],
                hint="Wait until the run has finished, then read it again.",
            )

    def _differs(self, file: Path) -> bool:
        return file in self.stamps and stamp(file) != self.stamps[file]


def list_files(pattern: str) -> Listing:
    path = Path(pattern)
    files = _expand(pattern)
    if not files:
        raise PairsightError(_why_none(pattern), file=pattern or "''", hint="Give a result file, a folder or a glob.")
    single = files == [path]
    root = path if os.path.isdir(path) else Path(os.path.commonpath([file.parent for file in files]))  # noqa: PTH112
    return Listing(pattern, root, tuple(files), single, _stamps(files, single))


def without_suffixes(name: str) -> str:
    stem, suffix = os.path.splitext(name)  # noqa: PTH122
    return without_suffixes(stem) if suffix.lower() in TABLE_SUFFIXES else name


def _expand(pattern: str) -> list[Path]:
    # A name that exists is taken as it is, so that run[1].jsonl never reads run1.jsonl.
    found = [pattern] if os.path.lexists(pattern) else glob.glob(pattern, recursive=True) if pattern else []  # noqa: PTH207
    files: set[Path] = set()
    for name in found:
        if os.path.isfile(name):  # noqa: PTH113
            files.add(Path(name))
        for folder, folders, names in os.walk(name, onerror=_refuse_unreadable):
            folders[:] = filter(_is_visible, folders)
            files.update(file for entry in filter(_is_visible, names) if (file := Path(folder, entry)).is_file())
    return sorted(files)


def _refuse_unreadable(error: OSError) -> None:
    if isinstance(error, PermissionError):
        raise PairsightError("The folder cannot be read.", file=error.filename, hint="Check its permissions.")


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$", "__MACOSX", "__pycache__"))


def _why_none(pattern: str) -> str:
    if os.path.isdir(pattern):  # noqa: PTH112
        return "The folder holds no files."
    if os.path.exists(pattern):  # noqa: PTH110
        return "This is a pipe or a device, and results are read more than once."
    return "No file matches." if glob.has_magic(pattern) else "No such file or folder."


def _stamps(files: Iterable[Path], single: bool) -> dict[Path, Stamp]:
    return {file: stamp(file) for file in files if single or file.suffix.lower() not in PROSE_SUFFIXES}


def stamp(file: Path) -> Stamp:
    try:
        facts = file.stat()
    except OSError:
        return None
    return facts.st_size, facts.st_mtime_ns, facts.st_ino
