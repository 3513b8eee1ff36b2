"""The logs of evaluation harnesses, recognised by their content."""

from collections.abc import Sequence
from pathlib import Path

from pairsight.core.readers.log import Log


def read(files: Sequence[Path]) -> Log | None:
    """Everything that these files hold, or None when no harness wrote them."""
    return None
