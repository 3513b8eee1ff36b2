"""A titled piece of a report, which the terminal, Markdown and HTML each draw in their own way."""

from msgspec import Struct


class Section(Struct, frozen=True):
    title: str
    lines: tuple[str, ...] = ()
    header: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
