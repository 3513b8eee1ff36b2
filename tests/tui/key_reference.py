"""docs/keys.md, from the table of commands."""

from pathlib import Path

from pairsight.tui.commands import GROUPS

DOCS = Path(__file__).resolve().parents[2] / "docs"
INTRO = """# Keys

`?` shows the keys of the pane that you are in, and `:` finds a command by name. The mouse works on tabs, rows, links,
choices and the footer. [The reviewer's guide](reviewer.md) shows the panes.

This page is written from `tui/commands.py` by `make screenshots`.
"""
TYPING = """
## While typing

| Keys | Action |
|---|---|
| `←` `→` `home` `end` `ctrl+a` `ctrl+e` | Move the caret |
| `ctrl+w` `ctrl+u` `ctrl+k` | Delete a word, to the start, to the end |
| `enter` `esc` | Accept, cancel |
"""


def key_reference() -> str:
    page = INTRO
    for title, commands in GROUPS.items():
        page += f"\n## {title}\n\n| Keys | Action | Where |\n|---|---|---|\n"
        for command in commands:
            page += f"| {' '.join(f'`{key}`' for key in command.shown_keys)} | {command.help} | {command.places} |\n"
    return page + TYPING
