"""What a pane asks of its screen."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Query:
    """Which cases the list shows. `only` narrows it to some ids, which `title` names."""

    subset: str = "disagreements"
    where: str = ""
    sort: str = "worst"
    only: tuple[str, ...] | None = None
    title: str = ""


@dataclass(frozen=True)
class ShowCases:
    query: Query
    at: str | None = None


@dataclass(frozen=True)
class Run:
    command: str


@dataclass(frozen=True)
class Explain:
    topic: str


@dataclass(frozen=True)
class ShowRepeat:
    role: str
    position: int


@dataclass(frozen=True)
class Moved:
    """A list's cursor is on another row."""

    pane: str


@dataclass(frozen=True)
class NeedInputs:
    """These cases are in view, and the list does not have their inputs yet."""

    cases: tuple[int, ...]


@dataclass(frozen=True)
class Press:
    """A click that stands for a dialog's key."""

    key: str


@dataclass(frozen=True)
class Choose:
    """A click on one of a dialog's choices."""

    index: int
    row: str = ""


Intent = ShowCases | Run | Explain | ShowRepeat | Moved | NeedInputs | Press | Choose
