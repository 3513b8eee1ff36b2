"""Reading plan.yaml. Every value is read as text, so that YAML cannot turn `no`, `007` or `1:5` into something else."""

from pathlib import Path

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from pairsight.core.errors import PairsightError
from pairsight.core.plan import OPTIONS, Plan, parse_option
from pairsight.core.values import suggestion

KEYS = ("results", *OPTIONS)


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise PairsightError(f"The plan cannot be read: {error.strerror}.", file=path) from None
    except UnicodeError:
        raise PairsightError("The plan is not UTF-8 text.", file=path, hint="Save it as UTF-8.") from None


def parse_plan(text: str, path: Path) -> tuple[tuple[str, ...], Plan]:
    """The result paths as written, and the rules."""
    sources: tuple[str, ...] = ()
    options: dict[str, object] = {}
    for name, (key, node) in entries(text, path).items():
        try:
            if name == "results":
                sources = tuple(map(_text, node.value if isinstance(node, SequenceNode) else [node]))
            else:
                options[name] = _value(node)
                parse_option(name, options[name])
        except PairsightError as error:
            raise PairsightError(error.cause, file=path, record=error.record or _line(key), hint=error.hint) from None
    if len(sources) not in (1, 2) or not all(sources):
        hint = 'For example: results: ["../../baseline.jsonl", "../../candidate.jsonl"]'
        raise PairsightError("The plan needs one or two result paths.", file=path, hint=hint)
    try:
        return sources, Plan.of(**options)
    except PairsightError as error:
        raise PairsightError(error.cause, file=path, hint=f"{error.hint} Each option is a key of the plan.") from None


def entries(text: str, path: Path) -> dict[str, tuple[Node, Node]]:
    """Each key of the plan, with the nodes that say where it and its value are."""
    found: dict[str, tuple[Node, Node]] = {}
    for key, value in _compose(text, path):
        name = str(key.value).replace("-", "_")
        if name not in KEYS:
            cause = f"{key.value!r} is not a key of the plan."
            raise PairsightError(cause, file=path, record=_line(key), hint=suggestion(name, KEYS))
        if name in found:
            cause = f"{name} is already set on {_line(found[name][0])}."
            raise PairsightError(cause, file=path, record=_line(key), hint="Keep one of them.")
        found[name] = key, value
    return found


def _compose(text: str, path: Path) -> list[tuple[Node, Node]]:
    try:
        root = yaml.compose(text, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise PairsightError(
            f"The plan is not valid YAML: {getattr(error, 'problem', None) or 'it cannot be parsed'}.",
            file=path,
            record=mark and f"line {mark.line + 1}",
            hint="Write one `key: value` a line, and put quotes round a value that has a colon or starts with a sign.",
        ) from None
    if root is not None and not isinstance(root, MappingNode):
        raise PairsightError("The plan must be `key: value` lines.", file=path, record=_line(root))
    return list(root.value) if root else []


def _value(node: Node) -> object:
    if isinstance(node, ScalarNode):
        return node.value or None
    items = node.value if isinstance(node, SequenceNode) else [node]
    return [part for item in items for part in (_pairs(item) if isinstance(item, MappingNode) else [_text(item)])]


def _pairs(node: MappingNode) -> list[tuple[str, str]]:
    """`topic: safety` is topic=safety, and `topic: [safety, legal]` is both."""
    pairs: dict[str, list[Node]] = {}
    for key, value in node.value:
        if (name := _text(key)) in pairs:
            raise PairsightError(f"{name!r} is given twice.", record=_line(key), hint=f"List both: {name}: [a, b]")
        pairs[name] = value.value if isinstance(value, SequenceNode) else [value]
    return [(name, _text(item)) for name, items in pairs.items() for item in items]


def _text(node: Node) -> str:
    if not isinstance(node, ScalarNode):
        raise PairsightError("Expected one value here, not a list or a mapping.", record=_line(node))
    return str(node.value)


def _line(node: Node) -> str:
    return f"line {node.start_mark.line + 1}"
