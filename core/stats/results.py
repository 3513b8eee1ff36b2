"""The intervals that the statistics return."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]


@dataclass(frozen=True)
class Interval:
    """An estimate and its interval. The estimate is NaN when there is nothing to estimate; ends may be infinite."""

    estimate: float
    low: float
    high: float
    p: float | None
    method: str
    units: int
    df: float | None


@dataclass(frozen=True)
class Intervals:
    """One interval per slice. An empty slice has a NaN estimate, and one under two units a NaN `df`."""

    estimate: Floats
    low: Floats
    high: Floats
    p: Floats
    units: Ints
    df: Floats

    def at(self, index: int, method: str) -> Interval:
        df = float(self.df[index])
        return Interval(
            float(self.estimate[index]),
            float(self.low[index]),
            float(self.high[index]),
            float(self.p[index]),
            method,
            int(self.units[index]),
            None if np.isnan(df) else df,
        )


@dataclass(frozen=True)
class PairedEstimate:
    """A figure for each run, candidate minus baseline, and candidate over baseline where both are positive."""

    baseline: Interval
    candidate: Interval
    difference: Interval
    ratio: Interval | None
