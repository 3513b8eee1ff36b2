"""Writes docs/commands.md from the commands themselves: python -m tests.command_reference"""

from pathlib import Path

import click

from pairsight.core.plan import OPTIONS, SECTIONS
from pairsight.tui.cli import COMMANDS, pairsight
from pairsight.tui.cli.options import PlanOption

PAGE = Path(__file__).resolve().parents[1] / "docs" / "commands.md"
INTRODUCTION = """\
# Commands

SOURCE is `BASELINE CANDIDATE`, one path that holds several runs, or a review folder. A path is a file, a folder or a
quoted glob. Exclusions apply only when SOURCE is the review folder. With no command, `pairsight SOURCE` is `review`.
`compare` and `review` also take several candidates, as more paths or with more `--candidate` options.

Exit 2 always means "could not run", with one message on stderr. Each command's `--help` ends with an example.

For shell completion, add this to `~/.bashrc`; for zsh or fish, use `zsh_source` or `fish_source`:

```bash
eval "$(_PAIRSIGHT_COMPLETE=bash_source pairsight)"
```
"""


def table(options, context):
    records = [option.get_help_record(context) for option in options]
    cells = [[cell.replace("|", "\\|") for cell in record] for record in records if record]
    lines = [f"| `{name}` | {text} |" for name, text in cells]
    return ["| Option | Meaning |", "|---|---|", *lines, ""] if lines else []


def reference():
    lines, context = [INTRODUCTION], click.Context(pairsight)
    for name in COMMANDS:
        command = pairsight.get_command(context, name)
        options = [each for each in command.params if isinstance(each, click.Option)]
        planned = any(isinstance(each, PlanOption) for each in options)
        usage = " ".join(["pairsight", name, *command.collect_usage_pieces(context)[1:]])
        summary = " ".join(command.help.replace("\b", "").split())
        lines += [f"## {name}", "", f"`{usage}`", "", summary + " Takes the plan's options." * planned, ""]
        lines += table([each for each in options if not isinstance(each, PlanOption)], context)

    by_name = {each.name: each for each in pairsight.get_command(context, "compare").params}
    lines += ["## The plan's options", "", "Each is also a key of `plan.yaml` and a keyword of `compare()`.", ""]
    for section in SECTIONS:
        chosen = [by_name[name] for name, option in OPTIONS.items() if option.section == section]
        lines += [f"### {section}", "", *table(chosen, context)]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
