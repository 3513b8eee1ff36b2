"""The one rule for characters that would act, or hide, instead of showing."""

import re

_HIDDEN = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f"  # control characters, but for the newline and tab
    r"\u061c\u200e\u200f\u2028-\u202e\u2066-\u206f"  # line separators and the marks that reorder text
    r"\xad\u180e\u200b\u2060-\u2064\ufeff\ufff9-\ufffb\U000e0001-\U000e007f"  # invisible; emoji need the joiners
    r"\ud800-\udfff]"  # lone surrogates
)


def visible(text: str, *, keep_tabs: bool = False) -> str:
    """Spell out every such character."""
    shown = _HIDDEN.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))
    return shown if keep_tabs else shown.expandtabs(4)
