"""Users' text stays text: everything from a file or a keyboard reaches the terminal through here."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.style import StyleType
    from rich.text import Text

# Control characters but the newline and tab, lone surrogates, line separators and the marks that reorder text.
_HIDDEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str, *, keep_tabs: bool = False) -> str:
    """Spell out every character that a terminal would act on instead of showing."""
    shown = _HIDDEN.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))
    return shown if keep_tabs else shown.expandtabs(4)


def one_line(text: str) -> str:
    return visible(text).replace("\n", "\\n")


def safe(text: str, style: "StyleType" = "") -> "Text":
    """Text that no widget reads as markup."""
    from rich.text import Text

    return Text(visible(text), style=style)
