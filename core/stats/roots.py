"""Bisection, since importing scipy.optimize would slow every start."""

from collections.abc import Callable


def boundary(holds: Callable[[float], bool], inside: float, outside: float, steps: int = 60) -> float:
    """The last point at which `holds` is true, on the way from `inside` to `outside`. Neither end is evaluated."""
    for _ in range(steps):
        middle = (inside + outside) / 2
        if holds(middle):
            inside = middle
        else:
            outside = middle
    return inside
