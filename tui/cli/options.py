"""What the commands share: the plan's options, and help that ends with an example."""

import functools
from collections.abc import Callable
from typing import Any

import click

from pairsight.core.plan import DEFAULTS, OPTIONS, SECTIONS, as_typed

Function = Callable[..., Any]
# For commands that print no interval: resampling a large AUC in full takes many seconds.
FEWEST_RESAMPLES = {"resamples": 100}


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """The command's own options first, then the plan's under their headings."""
        sections: dict[str, list[tuple[str, str]]] = {name: [] for name in ("Options", *SECTIONS)}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (entry := parameter.get_help_record(ctx)):
                planned = isinstance(parameter, PlanOption) and parameter.name
                sections[OPTIONS[planned].section if planned else "Options"].append(entry)
        for name, entries in sections.items():
            if entries:
                with formatter.section(name):
                    formatter.write_dl(entries, col_max=24)


class PlanOption(click.Option):
    pass


def command(name: str | None = None, *, example: str, **settings: Any) -> Callable[[Function], click.Command]:
    epilog = "\b\nExample:\n" + "\n".join(f"  {line}" for line in example.splitlines())
    return click.command(name, cls=Command, epilog=epilog, **settings)


def plan_options(function: Function) -> Function:
    """Add every rule of the plan as an option, and pass on those that were given as `options`."""

    @functools.wraps(function)
    def gathered(*args: Any, **given: Any) -> Any:
        chosen = {name: given.pop(name) for name in OPTIONS}
        options = {name: value for name, value in chosen.items() if value not in (None, False, ())}
        return function(*args, options=options, **given)

    for name, option in reversed(OPTIONS.items()):
        default = f" Default: {as_typed(DEFAULTS[name])}." if DEFAULTS[name] else ""
        kind: dict[str, Any] = {"metavar": option.metavar} if option.metavar else {"is_flag": True}
        if option.choices:
            kind["type"] = click.Choice(option.choices)
        flag = "--" + name.replace("_", "-")
        click.option(flag, name, cls=PlanOption, multiple=option.many, help=option.help + default, **kind)(gathered)
    return gathered


source_argument = click.argument(
    "sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(readable=False)
)
author_option = click.option("--author", metavar="NAME", help="Who records this. Default: git's user.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
