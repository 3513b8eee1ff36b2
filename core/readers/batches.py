"""The rows of a scan, streamed from DuckDB in Arrow batches. Only distinct texts ever become Python strings."""

from collections.abc import Iterable, Iterator
from typing import Any

import duckdb
import numpy as np
from arro3.compute import dictionary_encode, is_not_null
from arro3.compute import filter as kept
from arro3.core import Array, ChunkedArray, DataType, RecordBatch, RecordBatchReader
from arro3.core import dictionary_dictionary as labels_of
from arro3.core import dictionary_indices as codes_of
from numpy.typing import NDArray

from pairsight.core.readers import coding
from pairsight.core.readers.engine import Cursor
from pairsight.core.readers.sql import Parameters
from pairsight.core.results import Coded

SPARE_ROWS = 1 << 20  # room that is never written to takes no memory
STREAM_FAULT = "C Data interface error: "


def gather(cursor: Cursor, queries: Iterable[tuple[str, Parameters]]) -> dict[str, Any]:
    """Each column by its name: text as Coded, and numbers, which may hold no NULL, as an array."""
    columns: dict[str, _Numbers | _Text] = {}
    for query, parameters in queries:
        reader = RecordBatchReader.from_arrow(cursor.sql(query, params=parameters))
        kinds = dict(zip(reader.schema.names, reader.schema.types, strict=True))
        columns = columns or {name: _column(kind) for name, kind in kinds.items()}
        for batch in _batches(reader):
            for column, values in zip(columns.values(), batch.columns, strict=True):
                column.add(values)
    return {name: columns.pop(name).whole() for name in list(columns)}


def _batches(reader: RecordBatchReader) -> Iterator[RecordBatch]:
    try:
        yield from reader
    except Exception as error:
        # Arrow passes on only the words of an error that DuckDB meets after the first rows.
        if not str(error).startswith(STREAM_FAULT):
            raise
        raise duckdb.Error(str(error).removeprefix(STREAM_FAULT)) from None


def _column(kind: DataType) -> "_Numbers | _Text":
    return _Text(kind) if DataType.is_large_string(kind) else _Numbers(kind)


class _Numbers:
    def __init__(self, kind: DataType) -> None:
        self._room = np.empty(0, Array([], kind).to_numpy().dtype)
        self._rows = 0

    def add(self, values: Array) -> None:
        filled, self._rows = self._room[: self._rows], self._rows + len(values)
        if self._rows > len(self._room):
            spare = max(self._rows // 2, min(5 * self._rows, SPARE_ROWS))
            self._room = np.empty(self._rows + spare, filled.dtype)
            self._room[: len(filled)] = filled
        self._room[len(filled) : self._rows] = values.to_numpy()

    def whole(self) -> NDArray[Any]:
        self._room.resize(self._rows, refcheck=False)
        return self._room


class _Text:
    """Each batch is coded by itself, and the batches' labels are merged at the end."""

    def __init__(self, kind: DataType) -> None:
        self._rows = 0
        self._labels = [Array([], kind)]
        self._codes: list[tuple[NDArray[Any] | slice, NDArray[Any]]] = []  # with the rows that they are for

    def add(self, texts: Array) -> None:
        first, self._rows = self._rows, self._rows + len(texts)
        rows: NDArray[Any] | slice = slice(first, self._rows)
        if texts.null_count == len(texts):
            return
        if texts.null_count:
            filled = is_not_null(texts)
            rows, texts = first + np.flatnonzero(filled.to_numpy()), kept(texts, filled)
        coded = dictionary_encode(texts)
        self._labels.append(labels := labels_of(coded))
        codes = codes_of(coded).to_numpy()
        self._codes.append((rows, codes.astype(np.min_scalar_type(len(labels)))))

    def whole(self) -> Coded:
        merged = dictionary_encode(ChunkedArray(self._labels).combine_chunks())
        labels = labels_of(merged).to_numpy()
        complete = self._rows == sum(len(codes) for _, codes in self._codes)
        if not len(labels) or (complete and len(labels) == 1):
            return Coded(coding.constant(len(labels) - 1, self._rows), labels.tolist())
        order = np.argsort(labels, kind="stable")
        ranks = np.empty(len(labels), dtype=np.int64)
        ranks[order] = np.arange(len(labels))
        translations = np.split(ranks[codes_of(merged).to_numpy()], np.cumsum(list(map(len, self._labels[1:]))))
        found = np.empty(self._rows, dtype=np.int64) if complete else np.full(self._rows, -1, dtype=np.int64)
        for (rows, codes), translation in zip(self._codes, translations, strict=False):
            found[rows] = translation.take(codes)
        return Coded(found, labels[order].tolist())
