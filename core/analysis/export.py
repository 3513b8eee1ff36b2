"""A Comparison as plain JSON values."""

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from msgspec import Struct, structs

from pairsight.core.analysis.comparison import Comparison
from pairsight.core.values import Guardrail

SCHEMA = 1


def to_dict(comparison: Comparison) -> dict[str, Any]:
    """Holds no path, so the same results give the same object wherever they are."""
    report = {each.name: getattr(comparison, each.name) for each in fields(comparison) if each.name != "cases"}
    gate = comparison.gate
    report["plan"] = comparison.plan.typed()
    report["gate"] = {
        "passed": gate.passed,
        "reasons": [reason.message for reason in gate.reasons],
        "codes": [reason.code for reason in gate.reasons],
        "lifted": [reason.message for reason in gate.lifted],
    }
    plain: dict[str, Any] = as_plain({"schema": SCHEMA, "verdict": comparison.verdict, **report})
    for role in ("baseline", "candidate"):
        del plain[role]["files"]
    return plain


def as_plain(value: Any) -> Any:
    """NaN and the infinite end of an unbounded interval become null."""
    if isinstance(value, float):
        return float(value) + 0.0 if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Guardrail):
        return str(value)
    if is_dataclass(value):
        value = vars(value)
    elif isinstance(value, Struct):
        value = structs.asdict(value)
    if isinstance(value, Mapping):
        return {str(key): as_plain(item) for key, item in value.items()}
    return [as_plain(item) for item in value]
