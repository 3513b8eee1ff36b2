"""Writing plan.yaml: a new one with every option explained, or a person's own with a few values changed."""

import re
from collections.abc import Iterable
from pathlib import Path

import yaml
from yaml import MappingNode, Node, ScalarNode

from pairsight.core.errors import PairsightError
from pairsight.core.plan import DEFAULTS, OPTIONS, SECTIONS, Plan, as_typed
from pairsight.core.record.event_file import quoted
from pairsight.core.record.events import TypedPlan
from pairsight.core.record.plan_file import entries, parse_plan

_PREFACE = """\
# The plan of this review. To set a rule, remove the # before its key and give it a value.
# Every later change of a value shows as an amendment in the log and the statement. Comments are free to change.

# The baseline's results and the candidate's, or one path that holds both. Relative to this folder."""


def new_plan(typed: TypedPlan) -> str:
    lines = [_PREFACE, "results:", *(f"  - {quoted(source)}" for source in typed["results"])]
    for section in SECTIONS:
        lines += ["", f"# ---- {section} ".ljust(80, "-")]
        for name, option in OPTIONS.items():
            if option.section == section:
                lines += ["", f"# {_explained(name)}", _entry(name, typed)]
    return "\n".join(lines) + "\n"


def rewritten(text: str, path: Path, plan: Plan, names: Iterable[str]) -> str:
    """The text with these keys set as in `plan`, and all its comments kept."""
    typed = plan.typed()
    text = text.removesuffix("\n") + "\n"
    for name in names:
        if found := entries(text, path).get(name):
            text = _replaced(text, *found, _entry(name, typed))
        elif name in typed:
            example = re.search(rf"^{re.escape(_entry(name, {}))}$", text, re.MULTILINE)
            start, end = (example.start(), example.end() + 1) if example else (len(text), len(text))
            text = f"{text[:start]}{_entry(name, typed)}\n{text[end:]}"
    try:
        faithful = parse_plan(text, path)[1] == plan
    except PairsightError:
        faithful = False
    if not faithful:
        raise PairsightError("The plan's layout is too unusual to change safely.", file=path, hint="Edit it by hand.")
    return text


def _explained(name: str) -> str:
    option, default = OPTIONS[name], DEFAULTS[name]
    choices = f" One of: {', '.join(option.choices)}." if option.choices else ""
    return option.help + choices + ("" if default in (None, ()) else f" Default: {as_typed(default)}.")


def _entry(name: str, typed: TypedPlan) -> str:
    """The key's line: its value if it is set, and otherwise an example, commented out."""
    option = OPTIONS[name]
    if name in typed:
        return f"{name}: {_written(typed[name])}"
    if "=" in option.metavar:
        key, value = option.example.split("=", 1)
        return f"# {name}: {{{_written(key)}: {_written(value)}}}"
    example = option.example or (option.choices[0] if DEFAULTS[name] is None else as_typed(DEFAULTS[name]))
    return f"# {name}: {_written([example] if option.many else example)}"


def _written(value: str | list[str]) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_written, value))}]"
    # Bare only where any other YAML reader would see the same text.
    bare = re.fullmatch(r"[A-Za-z][\w.-]*|[0-9]+(\.[0-9]+)?", value) and as_typed(yaml.safe_load(value)) == value
    return value if bare else quoted(value)


def _replaced(text: str, key: Node, value: Node, entry: str) -> str:
    start, end = key.start_mark.index, max(_end(text, value), text.index(":", key.end_mark.index) + 1)
    between = list(text[start:end])
    for scalar in _scalars(value):
        for index in range(max(start, scalar.start_mark.index), min(end, scalar.end_mark.index)):
            between[index - start] = "\n"
    comments = "".join(f"{comment}\n" for comment in re.findall("#.*", "".join(between)))
    return text[:start] + comments + entry + text[end:]


def _end(text: str, node: Node) -> int:
    """Where a value's last character is. YAML's own mark for a block lies past the comments that follow it."""
    if isinstance(node, ScalarNode) or getattr(node, "flow_style", False):
        return len(text[: node.end_mark.index].rstrip())
    return _end(text, _children(node)[-1])


def _children(node: Node) -> list[Node]:
    return [part for pair in node.value for part in pair] if isinstance(node, MappingNode) else list(node.value)


def _scalars(node: Node) -> list[Node]:
    return [node] if isinstance(node, ScalarNode) else [leaf for child in _children(node) for leaf in _scalars(child)]
