"""A run's rows as the arrays that the analysis takes, in an order that does not depend on the files'."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pairsight.core.readers import cells, coding, numbers, scores
from pairsight.core.readers.rows import RunRows, side_by_side
from pairsight.core.results import ERROR, OK, TIMEOUT, Coded, Executions, Floats, Hashes, Ints

MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, the usual multiplier for mixing bits


def build(runs: Sequence[RunRows], cases: Sequence[Ints], first_handles: Sequence[int]) -> list[Executions]:
    """`cases` index the comparison's ids, which are sorted as each run's own are."""
    columns = side_by_side(runs, _columns, cases, first_handles)
    for run in runs:
        run.columns.release(but="text")  # so that each column is freed once its sorted copy is made
    return side_by_side(runs, _ordered, columns)


def _columns(run: RunRows, cases: Ints, first_handle: int) -> dict[str, Any]:
    score = scores.values(run)
    truth, prediction = _labels(run, "truth"), _labels(run, "prediction")
    item = {role: hashes for role in ("input", "expected", "hash") if (hashes := _hashes(run, role)) is not None}
    if truth and prediction:
        _refuse_repeated_header(run, truth, prediction)
        item["expected"] = coding.mapped(truth, cells.digest, np.uint64)
    time, cached = run.use("time"), run.use("cached")
    unordered = Executions(
        row=run.rows + first_handle,
        case=cases,
        repeat=run.repeats or Coded(coding.constant(0, len(cases)), ["1"]),
        score=score,
        status=_status(run, np.isnan(score) if prediction is None else prediction.codes < 0),
        latency=_amounts(run, "latency"),
        cost=_amounts(run, "cost"),
        tokens=_tokens(run),
        retries=_amounts(run, "retries"),
        time=run.pick(run.columns.times(time)) if time else None,
        cached=coding.mapped(run.text(cached), lambda text: cells.number(text) == 1, np.bool_) if cached else None,
        output=_hashes(run, "output"),
        item=item,
        grader=_text(run, "grader"),
        model=_text(run, "model"),
        truth=truth,
        prediction=prediction,
        other_scores=scores.others(run),
    )
    return vars(unordered)


def _ordered(run: RunRows, columns: dict[str, Any]) -> Executions:
    return _reordered(columns, run.order) if run.repeats or not run.collides else _numbered(columns)


def _numbered(columns: dict[str, Any]) -> Executions:
    """Number each case's rows by their time, and then by a hash of their content."""
    content = np.zeros(len(columns["case"]), dtype=np.uint64)
    for values in _arrays(columns | {"row": columns["case"]}):
        bits = (
            np.nan_to_num(values, nan=np.inf).view(np.uint64)
            if values.dtype == np.float64
            else values.astype(np.uint64)
        )
        content = (content ^ bits) * MIXER
        content ^= content >> np.uint64(29)
    times = () if columns["time"] is None else (columns["time"],)
    ordered = _reordered(columns, np.lexsort((content, *times, columns["case"])))
    places = np.arange(len(content)) - np.searchsorted(ordered.case, ordered.case)
    return replace(ordered, repeat=Coded(places, [str(place + 1) for place in range(int(places.max()) + 1)]))


def _arrays(columns: dict[str, Any]) -> Iterator[NDArray[Any]]:
    for column in columns.values():
        if isinstance(column, Mapping):
            yield from (column[name] for name in sorted(column))
        elif column is not None:
            yield column.codes if isinstance(column, Coded) else column


def _reordered(columns: dict[str, Any], order: Ints) -> Executions:
    """Takes the columns away from the caller."""

    def reorder(column: Any) -> Any:
        if isinstance(column, Mapping):
            return {name: values[order] for name, values in column.items()}
        if isinstance(column, Coded):
            return column if coding.is_constant(column.codes) else Coded(column.codes[order], column.labels)
        return None if column is None else column[order]

    if (order[1:] > order[:-1]).all():
        return Executions(**columns)
    return Executions(**{name: reorder(columns.pop(name)) for name in list(columns)})


def _status(run: RunRows, unscored: NDArray[np.bool_]) -> NDArray[np.int8]:
    """The worst that any field says. A timeout outranks an error, being the more exact."""
    meanings = {
        "error": cells.status_of_error,
        "status": cells.status_of_word,
        "timed_out": lambda text: TIMEOUT if cells.number(text) == 1 else OK,
        "verdict": lambda text: cells.NOT_SCORED.get(cells.word(text), OK),
    }
    status = np.zeros(len(run.rows), dtype=np.int8)
    for role, meaning in meanings.items():
        for field in run.present(role):
            found = coding.mapped(run.text(field), meaning, np.int8)
            if role == "status" and (field,) != run.used.get("score"):
                # Failed with a score is a wrong answer; failed without one is an execution that did not finish.
                failed = coding.mapped(
                    run.text(field), lambda text: cells.word(text) in ("failed", "failure"), np.bool_
                )
                found[failed & unscored] = ERROR
            if role == "error" and found.any():
                found[coding.mapped(run.text(field), cells.tells_wrong_answer, np.bool_) & ~unscored] = OK
            np.maximum(status, found, out=status)
            if role in ("error", "status") or found.any():
                run.used[role] = (*run.used.get(role, ()), field)
    if "score" in run.used and (worded := numbers.status_in_scores(run, run.used["score"][0])) is not None:
        np.maximum(status, worded * run.measures.graded if run.measures else worded, out=status)
    return status


def _amounts(run: RunRows, role: str) -> Floats | None:
    field = run.use(role)
    values = numbers.amounts(run, field, role) if field else None
    return None if values is None or np.isnan(values).all() else values


def _tokens(run: RunRows) -> Floats | None:
    total = _amounts(run, "tokens")
    parts = run.present("tokens_in") + run.present("tokens_out")
    if total is not None or "tokens" in run.roles.named or len(parts) < 2:
        return total
    run.used["tokens"] = tuple(parts)
    return numbers.amounts(run, parts[0], "tokens") + numbers.amounts(run, parts[1], "tokens")


def _hashes(run: RunRows, role: str) -> Hashes | None:
    field = run.use(role)
    return run.pick(run.columns.hashes("digest" if role == "output" else "item", field)) if field else None


def _text(run: RunRows, role: str) -> Coded | None:
    field = run.use(role)
    return run.text(field) if field else None


def _refuse_repeated_header(run: RunRows, truth: Coded, prediction: Coded) -> None:
    """Files joined end to end. Among scores, the header would be an unknown value; among labels, it would pass."""
    is_header = [
        coding.mapped(column, run.shown(run.roles[role]).__eq__, np.bool_)
        for role, column in (("truth", truth), ("prediction", prediction))
    ]
    if len(headers := np.flatnonzero(is_header[0] & is_header[1])):
        raise run.fault(headers[0], "The header is repeated among the rows.", "Remove it.")


def _labels(run: RunRows, role: str) -> Coded | None:
    if not run.roles[role]:
        return None
    run.require_known(run.roles[role], role)
    run.used[role] = tuple(run.roles[role])
    text = run.joined(run.roles[role])
    mark = cells.decimal_marks(text.labels, cells.number)
    labels = [label.replace(",", ".") for label in text.labels] if mark == [","] else text.labels
    return coding.relabel(text, list(map(cells.label, labels)))
