"""A finite population of units. Its mean is known exactly, so samples drawn from it show true coverage."""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np


def seeded(*names: object) -> np.random.Generator:
    """Each design has its own stream, so adding one leaves the others' figures alone."""
    return np.random.default_rng(zlib.crc32(repr(names).encode()))


@dataclass(frozen=True)
class Population:
    family: str
    name: str
    differences: np.ndarray
    sizes: np.ndarray | None = None
    weights: np.ndarray | None = None
    weighting: str = "cases"
    score_range: float | None = 1.0

    @cached_property
    def truth(self) -> float:
        weights = 1 / np.repeat(self.sizes, self.sizes) if self.weighting == "groups" else self.weights
        return round(float(np.average(self.differences, weights=weights)), 12)

    @cached_property
    def plain_table(self) -> bool:
        simple = self.sizes is None and self.weights is None and self.score_range == 1
        return simple and bool(np.isin(self.differences, (-1, 0, 1)).all())

    def mirrored(self) -> "Population":
        """The same units and their opposites: a true difference of exactly zero."""
        sizes, weights = (None if column is None else np.tile(column, 2) for column in (self.sizes, self.weights))
        differences = np.concatenate([self.differences, -self.differences])
        return replace(self, name=f"{self.name}, no change", differences=differences, sizes=sizes, weights=weights)

    def draw(self, rng: np.random.Generator, units: int) -> tuple[np.ndarray, np.ndarray]:
        """The cases of `units` units drawn with replacement, and the draw that each came from."""
        if self.sizes is None:
            return rng.integers(len(self.differences), size=units), np.arange(units)
        picked = rng.integers(len(self.sizes), size=units)
        sizes = self.sizes[picked]
        draw = np.repeat(np.arange(units), sizes)
        return (np.cumsum(self.sizes)[picked] - np.cumsum(sizes))[draw] + np.arange(len(draw)), draw

    def arguments(self, cases: np.ndarray, draw: np.ndarray) -> dict:
        """A sample, as keywords of `paired_interval`."""
        return {
            "differences": self.differences[cases],
            "groups": None if self.sizes is None else draw,
            "score_range": self.score_range,
            "weighting": self.weighting,
            "weights": None if self.weights is None else self.weights[cases],
        }
