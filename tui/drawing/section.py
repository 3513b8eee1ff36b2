"""A section of the shared wording, as lines."""

from pairsight.core.wording.section import Section
from pairsight.tui.drawing.blocks import BLANK, rule, sentences, table
from pairsight.tui.drawing.line import Line, Link


def section_body(section: Section, width: int) -> list[Line]:
    text = sentences(section.lines, width)
    if not section.rows:
        return text
    rows = [line for row in table(section.header, section.rows, width) for line in row]
    return [*text, *[BLANK] * bool(text), *rows]


def section_lines(section: Section, width: int, link: Link | None = None) -> list[Line]:
    return [rule(section.title, width, link), *section_body(section, width), BLANK]
