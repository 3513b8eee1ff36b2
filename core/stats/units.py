"""Independent units: which cases belong together, what each unit weighs, and how much evidence they make."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pairsight.core.errors import PairsightError
from pairsight.core.stats.arguments import as_weights, check_choice, check_length
from pairsight.core.stats.results import Floats, Ints

WEIGHTINGS = ("cases", "groups")
LARGEST_DIRECT_CODE = 1 << 24


def encode(labels: ArrayLike, name: str = "groups") -> tuple[NDArray[Any], Ints]:
    """The distinct labels in order, and each item's position among them. Integer codes need no sort."""
    array = np.asarray(labels)
    if array.ndim != 1:
        raise PairsightError(f"{name} must be a flat list of labels")
    if array.dtype.kind in "iu" and array.size and array.min() >= 0 and array.max() < LARGEST_DIRECT_CODE:
        present = np.zeros(int(array.max()) + 1, dtype=bool)
        present[array] = True
        distinct = np.flatnonzero(present)
        if len(distinct) == len(present):
            return distinct, array.astype(np.intp, copy=False)
        position = np.empty(len(present), dtype=np.intp)
        position[distinct] = np.arange(len(distinct))
        return distinct, position[array]
    # numpy would turn a NaN among strings into the label "nan", so look at the items as given.
    items = np.asarray(labels, dtype=object) if isinstance(labels, list | tuple) else array
    try:
        if (items != items).any() or (items.dtype == object and any(label is None for label in items)):
            raise PairsightError(f"{name} has a missing label", hint="Give every case a group, or use no groups.")
        return np.unique(array, return_inverse=True)
    except TypeError as error:
        raise PairsightError(f"{name} must be labels of one kind, with none missing") from error


class Bins:
    """Items sorted into `count` bins. Without an index there is one bin, and sums are several times faster."""

    def __init__(self, items: int, index: Ints | None = None, count: int = 1) -> None:
        self.items, self.index, self.count = items, index, count

    @cached_property
    def sizes(self) -> Ints:
        return np.array([self.items]) if self.index is None else np.bincount(self.index, minlength=self.count)

    def sum(self, values: NDArray[Any], factors: Floats | None = None) -> Floats:
        if self.index is None:
            # einsum needs no temporary array, and starts no BLAS threads.
            return np.array([values.sum() if factors is None else np.einsum("i,i", values, factors)], dtype=np.float64)
        products = values if factors is None else values * factors
        return np.bincount(self.index, products, self.count).astype(np.float64, copy=False)

    def max(self, values: Floats) -> Floats:
        """The largest of values that are not negative."""
        if self.index is None:
            return np.array([values.max(initial=0.0)])
        largest = np.zeros(self.count)
        np.maximum.at(largest, self.index, values)
        return largest

    def per_item(self, per_bin: Floats) -> Floats:
        """Each item's value from its bin, or one value that broadcasts."""
        return per_bin if self.index is None else per_bin[self.index]


def divide(numerator: ArrayLike, denominator: ArrayLike, otherwise: float = 0.0) -> Floats:
    """The quotient, or `otherwise` where the denominator is zero."""
    quotient = np.full(np.broadcast(numerator, denominator).shape, otherwise)
    np.divide(numerator, denominator, out=quotient, where=np.not_equal(denominator, 0))
    return quotient


class Units:
    """The units of one set of cases, or of many slices at once. The letters are those of docs/statistics.md.

    With groups weighted equally, traffic weights act only within each group.
    """

    def __init__(
        self,
        cases: int,
        groups: ArrayLike | None = None,
        weighting: str = "cases",
        weights: ArrayLike | None = None,
        slices: Bins | None = None,
    ) -> None:
        check_choice(weighting, "weighting", WEIGHTINGS)
        self.traffic = as_weights(weights, cases)
        self.case_slices = self.unit_slices = slices or Bins(cases)
        self.members: Bins | None = None
        self.labels: NDArray[Any] | None = None
        if groups is None:
            self.mass = np.ones(cases) if self.traffic is None else self.traffic
        else:
            self.members = self._gather(groups)
            self.mass = self.members.sizes.astype(float) if self.traffic is None else self.members.sum(self.traffic)
        self.count = self.unit_slices.sizes
        self.votes = np.ones_like(self.mass) if groups is not None and weighting == "groups" else self.mass
        self.share = self.votes / self.unit_slices.per_item(self.unit_slices.sum(self.votes))  # w
        self.unit_concentration = self.unit_slices.sum(self.share, self.share)  # W

    def _gather(self, groups: ArrayLike) -> Bins:
        self.labels, codes = encode(groups)
        slices, count = self.case_slices, len(self.labels)
        check_length(slices.items, groups=codes)
        if slices.index is None:
            self.unit_slices = Bins(count)
        else:
            # A group that spans several slices is one unit in each.
            pairs, codes = encode(slices.index * count + codes)
            self.unit_slices = Bins(len(pairs), pairs // max(count, 1), slices.count)
        return Bins(len(codes), codes, self.unit_slices.items)

    @property
    def case_unit(self) -> Ints:
        """Each case's unit, counted from 0."""
        index = None if self.members is None else self.members.index
        return np.arange(self.case_slices.items) if index is None else index

    @cached_property
    def case_concentration(self) -> Floats:
        """v: the sum of the cases' squared shares."""
        if self.members is None:
            return self.unit_concentration
        return self.unit_slices.sum(self.share, self.share / self.sizes)

    @cached_property
    def sizes(self) -> Floats:
        """n: each unit's cases, or Kish's effective number of them under traffic weights."""
        if self.members is None:
            return np.ones_like(self.mass)
        return self.mass if self.traffic is None else self.mass**2 / self.members.sum(self.traffic, self.traffic)

    @cached_property
    def leverage(self) -> Floats:
        """w / sqrt(1 - w): what turns a unit's deviation into its CR2 residual."""
        return self.share / np.sqrt(np.maximum(1 - self.share, 1e-15))

    @cached_property
    def df(self) -> Floats:
        """Bell-McCaffrey degrees of freedom; NaN under two units."""
        if self.members is None and self.traffic is None:
            return np.where(self.count > 1, self.count - 1.0, np.nan)
        # (sum u)^2 - sum u^2 cancels to nothing when one unit dominates, so that unit is summed apart.
        u = self.leverage**2
        minor = np.where(self.share > 0.6, 0.0, u)
        total = self.unit_slices.sum
        rest = total(minor)
        cross = rest**2 - total(minor, minor) + 2 * rest * total(u - minor)
        df = np.clip(divide(1.0, self.unit_concentration + cross), 1, self.count - 1)
        return np.where(self.count > 1, df, np.nan)

    def means(self, values: NDArray[Any]) -> Floats:
        """y: each unit's mean of its cases' values."""
        return values if self.members is None else self.members.sum(values, self.traffic) / self.mass

    def average(self, unit_means: Floats) -> Floats:
        """m: each slice's mean; NaN for an empty one. Dividing last keeps 3 of 100 at exactly 0.03."""
        return divide(self.unit_slices.sum(unit_means, self.votes), self.unit_slices.sum(self.votes), np.nan)

    def residuals(self, values: NDArray[Any]) -> tuple[Floats, Floats]:
        """m, and each unit's CR2 residual e. The squares of e sum to the variance of m."""
        means = self.means(values)
        mean = self.average(means)
        return mean, self.leverage * (means - self.unit_slices.per_item(mean))
