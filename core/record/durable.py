"""Writing a file so that a crash or a full disk leaves either all of it or none."""

import os
from contextlib import suppress
from pathlib import Path

from pairsight.core.errors import PairsightError


def write_whole(path: Path, content: bytes) -> None:
    # Readers pass over names that start with a dot, so a draft left by a kill is harmless.
    draft = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        new_folder = not path.parent.is_dir()
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise unsaved(path.parent, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()
    _sync(path.parent)
    if new_folder:
        _sync(path.parent.parent)


def unsaved(place: Path, error: OSError) -> PairsightError:
    hint = "Check that the folder can be written to and that the disk has room, then try again."
    return PairsightError(f"Not saved: {error.strerror}.", file=place, hint=hint)


def _sync(folder: Path) -> None:
    """Make a new name survive a power cut. Windows and some network file systems cannot sync a folder."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
