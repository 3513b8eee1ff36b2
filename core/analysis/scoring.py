"""What is being scored: the score's bounds and direction, and each execution's value."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pairsight.core.analysis.classifier import Classifier
from pairsight.core.analysis.scale import Scale
from pairsight.core.errors import AmbiguityError, PairsightError
from pairsight.core.plan import Plan
from pairsight.core.results import Executions, Floats, Ints, Results
from pairsight.core.stats import pass_at_k, pass_hat_k

HARMS = frozenset({"hallucination", "toxicity", "error", "loss", "perplexity", "wer", "cer", "mae", "mse", "rmse"})
NEGATIONS = frozenset({"no", "non", "not", "free", "detection", "accuracy"})


@dataclass(frozen=True)
class Scoring:
    scale: Scale  # of the headline figure
    case_scale: Scale  # of one execution or case
    scores: tuple[Floats, Floats]  # per execution; NaN where none was recorded
    pass_metric: str | None = None  # such as pass@3
    classifier: Classifier | None = None

    @property
    def is_mean(self) -> bool:
        """Whether the headline figure is the mean of the cases' values."""
        return self.classifier is None or self.classifier.metric == "accuracy"

    @property
    def can_fill(self) -> bool:
        """Whether an execution with no score has a worst and a best value."""
        return self.case_scale.bounds is not None and (self.classifier is None or self.classifier.can_fill)

    def failure(self, run: Executions) -> Floats | float | None:
        """What an error with no score is worth. F1 and the like cannot count a failure without its true label."""
        bad = self.case_scale.bad
        if bad is None or not self.can_fill:
            return None
        if self.classifier is None or self.is_mean:
            return bad
        return np.where(np.isnan(self.classifier.truth[run.case]), np.nan, bad)

    @property
    def fewest_repeats(self) -> int:
        return int(self.pass_metric[5:]) if self.pass_metric else 1

    def case_values(self, total: Floats, scored: Ints) -> Floats:
        """Each case's one vote, from the sum and number of its scores. NaN with too few."""
        values = np.full(len(total), np.nan)
        enough = scored >= self.fewest_repeats
        if self.pass_metric is None:
            np.divide(total, scored, out=values, where=enough)
        else:
            chance = pass_at_k if "@" in self.pass_metric else pass_hat_k
            values[enough] = chance(np.rint(total[enough]).astype(np.int64), scored[enough], self.fewest_repeats)
        return values


def scoring_of(results: Results, plan: Plan, runs: tuple[Executions, Executions]) -> Scoring:
    classifier = Classifier(plan, runs, results.case_ids) if plan.truth else None
    if classifier:
        scoring = Scoring(classifier.scale, classifier.case_scale, classifier.scores, classifier=classifier)
    else:
        for run in runs:
            _check_range(results, plan, run)
        scores = runs[0].score, runs[1].score
        names = dict.fromkeys(run.mapping.get("score", "score") for run in (results.baseline, results.candidate))
        scale = scale_of(" / ".join(names), scores, plan.range, unbounded=results.score_is_resource)
        scale = replace(scale, lower_is_better=plan.lower_is_better or results.score_is_resource)
        scoring = Scoring(scale, scale, scores)
        if plan.score is None and is_named_as_harm(scale, results):
            cause = f"{scale.name} is named as if lower were better. If so, add --lower-is-better; if not, name it."
            raise AmbiguityError(cause, option="score", choices=list(names))
    if isinstance(plan.metric, str) and plan.metric.startswith("pass"):
        scale = scoring.case_scale
        if not (scale.binary and scale.is_share) or scale.lower_is_better:
            raise PairsightError(f"{plan.metric} needs scores that are pass or fail, and {scale.name} is not.")
        scoring = replace(scoring, scale=replace(scale, name=plan.metric), pass_metric=plan.metric)
    _check_margins(plan, scoring.scale)
    return scoring


def is_named_as_harm(scale: Scale, results: Results) -> bool:
    """Whether a score that counts as higher-is-better has a name such as toxicity_score."""
    words = set(re.findall("[a-z]+", scale.name.lower()))
    is_column_of_run = results.baseline.name in scale.name.split(" / ")
    return bool(words & HARMS) and not (words & NEGATIONS or scale.lower_is_better or is_column_of_run)


def scale_of(
    name: str, scores: Sequence[Floats], bounds: tuple[float, float] | None, *, unbounded: bool = False
) -> Scale:
    low = min(float(np.fmin.reduce(run, initial=np.inf)) for run in scores)
    high = max(float(np.fmax.reduce(run, initial=-np.inf)) for run in scores)
    if bounds is None and not unbounded and low >= 0 and high <= 1:
        bounds = (0.0, 1.0)
    binary = bounds is not None and not any(((run > bounds[0]) & (run < bounds[1])).any() for run in scores)
    return Scale(name, bounds, binary=binary, spread=max(high - low, 0.0))


def _check_range(results: Results, plan: Plan, run: Executions) -> None:
    if plan.range is None:
        return
    low, high = plan.range
    outside = np.flatnonzero((run.score < low) | (run.score > high))
    if len(outside):
        first = outside[0]
        detail = results.store.details([int(run.row[first])])[0]
        raise PairsightError(
            f"case {results.case_ids[run.case[first]]} scores {run.score[first]:g}, outside --range {low:g}:{high:g}.",
            file=detail.file,
            record=detail.position,
            hint="Widen the range. If the value stands for a failed grading, leave it empty and record the error.",
        )


def _check_margins(plan: Plan, scale: Scale) -> None:
    for option, size in (("--margin", plan.margin), ("--min-gain", plan.min_gain)):
        if size and scale.width is not None and size >= scale.width:
            raise PairsightError(
                f"{option} {size:g} is as wide as the score's whole range, {scale.width:g}.",
                hint="It is in score units: 0.02 is two points.",
            )
