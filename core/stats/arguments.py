"""Checks that turn a bad argument into a clear error before it can become a plausible number."""

import math
from collections.abc import Collection, Sized

import numpy as np
from numpy.typing import ArrayLike

from pairsight.core.errors import PairsightError
from pairsight.core.stats.results import Floats, Ints

# Averaging repeats leaves rounding errors; relative gaps under this one are not real.
ROUNDING = 1e-9


def as_floats(values: ArrayLike, name: str, *, allow_nan: bool = False) -> Floats:
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise PairsightError(f"{name} must be numbers") from error
    if array.ndim != 1:
        raise PairsightError(f"{name} must be a flat list of numbers, not an array of shape {array.shape}")
    usable = ~np.isinf(array) if allow_nan else np.isfinite(array)
    if not usable.all():
        position = int(np.argmin(usable))
        raise PairsightError(f"{name} must be finite, but item {position} is {array[position]}")
    return array


def as_counts(values: ArrayLike, name: str) -> Ints:
    array = np.asarray(values)
    if array.ndim != 1 or array.dtype.kind not in "iub":
        array = as_floats(values, name)
        if (array != np.floor(array)).any():
            raise PairsightError(f"{name} must be whole numbers")
    if array.size and array.min() < 0:
        raise PairsightError(f"{name} must not be negative")
    return array.astype(np.intp, copy=False)


def as_weights(weights: ArrayLike | None, cases: int) -> Floats | None:
    """Weights scaled to at most 1, so that their squares cannot overflow."""
    if weights is None:
        return None
    array = as_floats(weights, "weights")
    check_length(cases, weights=array)
    if (array <= 0).any():
        raise PairsightError("weights must be above zero", hint="Exclude a case instead of giving it no weight.")
    return array / array.max() if cases else array


def check_length(expected: int, **arrays: Sized) -> None:
    for name, array in arrays.items():
        if len(array) != expected:
            raise PairsightError(f"{name} has {len(array)} items where {expected} are needed")


def check_probability(value: float, name: str) -> None:
    if not 0 < value < 1:
        raise PairsightError(f"{name} must lie between 0 and 1, not {value}", hint="Write 95% as 0.95.")


def check_whole(value: int, name: str, *, least: int) -> None:
    if not isinstance(value, int | np.integer) or value < least:
        raise PairsightError(f"{name} must be a whole number of at least {least}, not {value}")


def check_choice(value: str, name: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise PairsightError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def check_score_range(score_range: float | None) -> None:
    if score_range is not None and not 0 < score_range < math.inf:
        raise PairsightError(f"score_range must be above zero, or None for unbounded scores, not {score_range}")


def check_within(values: Floats, name: str, low: float, high: float) -> None:
    slack = ROUNDING * (high - low)
    for extreme in (values.min(initial=low), values.max(initial=high)):
        if not low - slack <= extreme <= high + slack:
            raise PairsightError(
                f"{name} must lie within {low:g} to {high:g}, but one is {extreme:g}",
                hint="Give the score's true range, or None if it has no bounds.",
            )
