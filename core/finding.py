"""Something about the data that limits or blocks the conclusion."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["blocker", "warning", "note"]


@dataclass(frozen=True)
class Finding:
    """`message` says what was seen and what to do. A blocker vetoes the gate until the plan accepts its code."""

    code: str
    severity: Severity
    message: str
    cases: tuple[str, ...] = ()
