"""The built-in metrics that are not plain means, each in a form that is cheap to resample."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from pairsight.core.stats.results import Floats, Ints
from pairsight.core.stats.units import divide, encode


class Metric(ABC):
    """One run's metric over cases with the given weights and units."""

    bounds: ClassVar[tuple[float, float]] = (0.0, 1.0)

    def __init__(self, truth: Floats, prediction: Floats, weights: Floats, case_unit: Ints) -> None:
        self.truth, self.prediction, self.weights, self.case_unit = truth, prediction, weights, case_unit
        self.unit_count = int(case_unit.max(initial=-1)) + 1

    @abstractmethod
    def of_counts(self, counts: Floats) -> Floats:
        """The metric for each row of `counts`, which says how often each unit is drawn. NaN where undefined."""

    @abstractmethod
    def as_mean(self) -> tuple[Floats, Floats]:
        """A value and a weight for each case, whose weighted mean is the metric: the evidence that it rests on."""

    def value(self) -> float:
        return float(self.of_counts(np.ones((1, self.unit_count)))[0]) if self.unit_count else np.nan


class RatioMetric(Metric):
    """A function of two sums over units."""

    def table(self) -> Floats:
        values, weights = self.terms()
        return np.column_stack([np.bincount(self.case_unit, column) for column in (values * weights, weights)])

    @abstractmethod
    def terms(self) -> tuple[Floats, Floats]:
        """Each case's value and weight."""

    def of_sums(self, sums: Floats) -> Floats:
        return divide(sums[:, 0], sums[:, 1], np.nan)

    def of_counts(self, counts: Floats) -> Floats:
        return self.of_sums(counts @ self.table())

    def as_mean(self) -> tuple[Floats, Floats]:
        return self.terms()

    def _correct(self) -> Floats:
        return np.equal(self.truth, self.prediction).astype(np.float64)


class Precision(RatioMetric):
    def terms(self) -> tuple[Floats, Floats]:
        return self._correct(), self.weights * self.prediction


class Recall(RatioMetric):
    def terms(self) -> tuple[Floats, Floats]:
        return self._correct(), self.weights * self.truth


class F1(RatioMetric):
    def terms(self) -> tuple[Floats, Floats]:
        return self._correct(), self.weights * (self.truth + self.prediction)


class MeanAbsoluteError(RatioMetric):
    bounds = (0.0, np.inf)

    def terms(self) -> tuple[Floats, Floats]:
        return np.abs(self.prediction - self.truth), self.weights


class RootMeanSquaredError(RatioMetric):
    bounds = (0.0, np.inf)

    def terms(self) -> tuple[Floats, Floats]:
        return (self.prediction - self.truth) ** 2, self.weights

    def of_sums(self, sums: Floats) -> Floats:
        return np.sqrt(super().of_sums(sums))

    def as_mean(self) -> tuple[Floats, Floats]:
        # Linearised: the root moves half as fast as the mean square.
        value = self.value()
        return (divide(self.terms()[0], value) + value) / 2, self.weights


class MacroF1(Metric):
    """The mean F1 over the classes that occur in the truth or in this run's predictions, as in scikit-learn."""

    def __init__(self, truth: Floats, prediction: Floats, weights: Floats, case_unit: Ints) -> None:
        super().__init__(truth, prediction, weights, case_unit)
        labels, codes = encode(np.concatenate([truth, prediction]).astype(np.intp))
        self.classes = len(labels)
        self.actual, self.predicted = codes[: len(truth)], codes[len(truth) :]
        self.correct = (self.actual == self.predicted).astype(np.float64)

    def _by_class(self, classes: Ints, weights: Floats) -> Floats:
        cells = classes + self.classes * np.arange(len(weights))[:, None]
        totals = np.bincount(cells.ravel(), weights.ravel(), len(weights) * self.classes)
        return totals.reshape(len(weights), self.classes).astype(np.float64, copy=False)

    def _mentions(self, weights: Floats) -> Floats:
        return self._by_class(self.actual, weights) + self._by_class(self.predicted, weights)

    def of_counts(self, counts: Floats) -> Floats:
        weights = counts.take(self.case_unit, axis=1) * self.weights
        mentions = self._mentions(weights)
        scores = divide(2 * self._by_class(self.actual, weights * self.correct), mentions)
        return divide(scores.sum(axis=1), np.count_nonzero(mentions, axis=1), np.nan)

    def as_mean(self) -> tuple[Floats, Floats]:
        mentions = self._mentions(self.weights[None])[0]
        return self.correct, self.weights * (1 / mentions[self.actual] + 1 / mentions[self.predicted])


class AreaUnderCurve(Metric):
    """The chance that a positive outscores a negative, ties counting half. Cases are sorted once, not per resample."""

    def __init__(self, truth: Floats, prediction: Floats, weights: Floats, case_unit: Ints) -> None:
        super().__init__(truth, prediction, weights, case_unit)
        # The rarer class is placed among the commoner one, since it is the one that limits the evidence.
        rare = truth == (1 if 2 * truth.sum() <= len(truth) else 0)
        scores = np.where(truth == rare, prediction, -prediction)
        order = np.argsort(scores, kind="stable")
        self.rare, self.common = order[rare[order]], order[~rare[order]]
        self.below = np.searchsorted(scores[self.common], scores[self.rare], "left")
        self.up_to = np.searchsorted(scores[self.common], scores[self.rare], "right")
        self.has_ties = bool((self.below != self.up_to).any())
        self.rare_units, self.common_units = case_unit[self.rare], case_unit[self.common]
        self.rare_weights, self.common_weights = weights[self.rare], weights[self.common]

    def _outscored(self, counts: Floats) -> tuple[Floats, Floats]:
        """The weight of the common class that each rare case beats, and all of its weight."""
        running = np.zeros((len(counts), len(self.common) + 1))
        np.cumsum(counts.take(self.common_units, axis=1) * self.common_weights, axis=1, out=running[:, 1:])
        beaten = running.take(self.below, axis=1)
        return (beaten + running.take(self.up_to, axis=1)) / 2 if self.has_ties else beaten, running[:, -1]

    def of_counts(self, counts: Floats) -> Floats:
        beaten, common_total = self._outscored(counts)
        rare = counts.take(self.rare_units, axis=1) * self.rare_weights
        return divide(np.einsum("ij,ij->i", beaten, rare), rare.sum(axis=1) * common_total, np.nan)

    def as_mean(self) -> tuple[Floats, Floats]:
        beaten, common_total = self._outscored(np.ones((1, self.unit_count)))
        placements, weights = np.zeros((2, len(self.truth)))
        placements[self.rare], weights[self.rare] = divide(beaten[0], common_total), self.rare_weights
        return placements, weights


METRICS: dict[str, type[Metric]] = {
    "precision": Precision,
    "recall": Recall,
    "f1": F1,
    "macro-f1": MacroF1,
    "auc": AreaUnderCurve,
    "mae": MeanAbsoluteError,
    "rmse": RootMeanSquaredError,
}
