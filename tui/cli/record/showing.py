"""Printing what an edit does, and sections that hold people's own sentences."""

import shutil
import sys
from typing import TYPE_CHECKING

from pairsight.core.wording.section import Section
from pairsight.tui.cli.printing import paragraph, print_section

if TYPE_CHECKING:
    from pairsight.core.review import Effect, Review


def print_effect(effect: "Effect") -> None:
    for line in effect.lines:
        flagged = line in effect.flags
        paragraph(f"Flag: {line}" if flagged else line, style="yellow" * flagged)


def print_saved(review: "Review") -> None:
    from pairsight.core.record.journal import short_id

    entry = review.last_entry()
    paragraph(f"Saved as {short_id(entry.id)}. {entry.text}")


def print_fitted(section: Section) -> None:
    """A table too wide for the terminal becomes a sentence a row, so that no reason is broken across columns."""
    width = sum(max(map(len, column)) + 2 for column in zip(section.header, *section.rows, strict=True))
    if sys.stdout.isatty() and width > shutil.get_terminal_size().columns:
        cells = (zip(section.header, row, strict=True) for row in section.rows)
        rows = (" · ".join(f"{name}: {cell}" if name else cell for name, cell in row if cell) for row in cells)
        section = Section(section.title, (*(f"- {row}" for row in rows), *section.lines))
    print_section(section)
