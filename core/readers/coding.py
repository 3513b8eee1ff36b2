"""Operations on coded text. Python works on the distinct values only, and numpy on the rows."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pairsight.core.errors import PairsightError
from pairsight.core.readers import cells
from pairsight.core.results import Coded, Ints

Value = TypeVar("Value", bound=np.generic)
SEPARATOR = "/"


def relabel(coded: Coded, labels: Sequence[str], order: Callable[[str], Any] | None = None) -> Coded:
    """Give each value a new label. Equal labels merge, and an empty one becomes no value."""
    if order is None and labels == coded.labels and "" not in labels[:1]:
        return coded
    distinct = sorted(set(labels) - {""}, key=order)
    return Coded(coded.codes if distinct == labels else _translate(coded.codes, labels, distinct), distinct)


def from_texts(texts: Sequence[str]) -> Coded:
    return relabel(Coded(np.arange(len(texts)), ()), texts)


def cleaned(coded: Coded) -> Coded:
    joined = "".join(coded.labels)
    plain = joined.isascii() and "\r" not in joined
    return relabel(coded, list(map(str.strip if plain else cells.clean, coded.labels)))


def without_point(coded: Coded) -> Coded:
    """A column of whole numbers that was saved as floats: 12.0 is the id 12."""
    if all(label.endswith(".0") and label[:-2].isdigit() for label in coded.labels):
        return relabel(coded, [label[:-2] for label in coded.labels])
    return coded


def take(coded: Coded, rows: Ints) -> Coded:
    """These rows, with only the values that they hold."""
    codes = coded.codes[rows]
    used = np.zeros(len(coded.labels) + 1, dtype=bool)
    used[codes] = True
    if used[:-1].all():
        return Coded(codes, coded.labels)
    places = np.cumsum(used) - 1
    places[-1] = -1
    return Coded(places[codes], [coded.labels[index] for index in np.flatnonzero(used[:-1]).tolist()])


def shared(columns: Sequence[Coded]) -> list[Coded]:
    """The same columns, indexing one list of labels."""
    if all(column.labels == columns[0].labels for column in columns):
        return list(columns)
    labels = sorted(set().union(*(column.labels for column in columns)))
    return [Coded(_translate(column.codes, column.labels, labels), labels) for column in columns]


def stacked(columns: Sequence[Coded]) -> Coded:
    columns = shared(columns)
    return Coded(np.concatenate([column.codes for column in columns]), columns[0].labels)


def joined(columns: Sequence[Coded]) -> Coded:
    """Several fields as one, such as algebra/17. It is empty where any of them is."""
    first, *rest = columns
    for second in rest:
        width = len(second.labels) + 1
        pairs, codes = np.unique(pair_keys(first.codes, second), return_inverse=True)
        parts = zip((pairs // width).tolist(), (pairs % width - 1).tolist(), strict=True)
        labels = [first.labels[a] + SEPARATOR + second.labels[b] if min(a, b) >= 0 else "" for a, b in parts]
        first = relabel(Coded(codes, ()), labels)
        if len(first.labels) < len(labels) - labels.count(""):
            cause = f"Different values of the fields give the same id once they are joined with {SEPARATOR}."
            raise PairsightError(cause, hint="Name the fields in another order.")
    return first


def pair_keys(keys: Ints, column: Coded) -> Ints:
    """One number for each distinct pair of a key and a value, in the same order as the pairs."""
    return keys * np.int64(len(column.labels) + 1) + column.codes + 1


def mapped(coded: Coded, meaning: Callable[[str], Any], dtype: type[Value]) -> NDArray[Value]:
    """Each row's meaning, worked out once for each distinct value."""
    return looked_up(np.array([*map(meaning, coded.labels), meaning("")], dtype=dtype), coded.codes)


def constant(code: int, rows: int) -> Ints:
    """Codes that are all the same, which take no memory."""
    return np.broadcast_to(np.int64(code), rows)


def is_constant(codes: NDArray[Any]) -> bool:
    return codes.strides == (0,) and len(codes) > 0


def looked_up(table: NDArray[Value], codes: Ints) -> NDArray[Value]:
    return np.full(len(codes), table[codes[0]]) if is_constant(codes) else table[codes]


def per_key(keys: Ints, values: NDArray[Value], count: int, empty: Any) -> tuple[NDArray[Value], Ints]:
    """One value for each key, and the rows whose own value is another."""
    chosen = np.full(count, empty, dtype=values.dtype)
    chosen[keys] = values
    return chosen, np.flatnonzero(chosen[keys] != values)


def varies_within(keys: Ints, values: NDArray[Any]) -> Ints:
    """Rows whose value differs from that of another row with the same key."""
    if keys.max() > 8 * len(keys):
        keys = np.unique(keys, return_inverse=True)[1]
    return per_key(keys, values, int(keys.max()) + 1, 0)[1]


def same_partition(first: Coded, second: Coded) -> bool:
    """Whether two fields are only different names for the same sets of rows."""
    return len(first.labels) == len(second.labels) and not len(varies_within(first.codes + 1, second.codes))


def _translate(codes: Ints, labels: Sequence[str], target: Sequence[str]) -> Ints:
    places = dict(zip(target, range(len(target)), strict=True))
    places[""] = -1
    if len(target) == 1 and "" not in labels and codes.min(initial=0) == 0:
        return constant(0, len(codes))
    return looked_up(np.array([*map(places.__getitem__, labels), -1], dtype=np.int64), codes)
