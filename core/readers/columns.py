"""A source's fields as arrays. One parallel scan reads all that is expected; any other field costs another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import duckdb
import numpy as np
from numpy.typing import NDArray

from pairsight.core.readers import coding
from pairsight.core.readers.engine import Cursor
from pairsight.core.readers.formats.table import Field
from pairsight.core.readers.source import Source
from pairsight.core.readers.sql import Parameters
from pairsight.core.results import Coded, Floats, Hashes, Ints

FILE: Field = ("@file",)
ROW: Field = ("@row",)
HASH_SCHEME = f"duckdb-{duckdb.__version__}/1"

# text: coded. number and time: floats. digest: a hash of the exact text. item: a hash of the text, however saved.
Kind = Literal["text", "number", "time", "digest", "item"]
Read = tuple[Kind, Field]

_TEXT = "{0}::VARCHAR"
_NUMBER = "try_cast({0} AS DOUBLE)"
_NOT_A_NUMBER = "CASE WHEN try_cast({0} AS DOUBLE) IS NULL THEN {0}::VARCHAR END"
_DIGEST = "CASE WHEN {0}::VARCHAR <> '' THEN hash({0}::VARCHAR) ELSE 0 END"
# Trimming is slow, so only text that might need it takes the second branch. The last one spells 5.0 and True one way.
_ITEM = r"""
    CASE WHEN strlen({0}::VARCHAR) > 24 AND {0}::VARCHAR >= '!' AND NOT contains({0}::VARCHAR, chr(13))
              AND NOT (suffix({0}::VARCHAR, ' ') OR suffix({0}::VARCHAR, chr(10)) OR suffix({0}::VARCHAR, chr(9)))
         THEN hash(nfc_normalize({0}::VARCHAR))
         ELSE coalesce(list_transform(
             [nfc_normalize(trim(replace(replace({0}::VARCHAR, e'\r\n', e'\n'), e'\r', e'\n'), e' \t\n'))],
             lambda bare: CASE WHEN bare IS NULL OR bare = '' THEN 0
                               WHEN strlen(bare) <= 5 AND lower(bare) IN ('true', 'false') THEN hash(lower(bare))
                               WHEN suffix(bare, '.0') AND regexp_full_match(bare, '-?\d{{1,18}}\.0') THEN hash(bare[:-3])
                               ELSE hash(bare) END)[1], 0)
    END"""
# A bare number is Unix time, in milliseconds if it is too large for seconds.
_TIME = """
    coalesce(try_cast({0} AS DOUBLE) / CASE WHEN try_cast({0} AS DOUBLE) > 1e11 THEN 1000 ELSE 1 END,
             epoch(try_cast({0}::VARCHAR AS TIMESTAMPTZ)), 'NaN')"""
_TEMPLATES: dict[Kind, tuple[str, ...]] = {
    "text": (_TEXT,),
    "number": (f"coalesce({_NUMBER}, 'NaN')", _NOT_A_NUMBER),
    "time": (_TIME,),
    "digest": (_DIGEST,),
    "item": (_ITEM,),
}


@dataclass(frozen=True)
class Numbers:
    """`words` holds the cells that are not plain numbers, if there are any."""

    values: Floats
    words: Coded | None


class Columns:
    """Every array has one entry for each record, in the order of the source's tables."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._starts: Ints | None = None
        self._read: dict[Read, Any] = {}

    @property
    def starts(self) -> Ints:
        """The first row of each table, and then the number of rows."""
        if self._starts is None:
            self.fetch([("digest", next(iter(self.source.sample)))])
        assert self._starts is not None
        return self._starts

    def table_of(self, rows: Ints) -> Ints:
        return np.searchsorted(self.starts, rows, side="right") - 1

    def place(self, row: int) -> tuple[str, str]:
        """The file that a row came from, and where in it."""
        if log := self.source.log:
            return log.executions[row].file, log.executions[row].position
        place = int(self.table_of(np.array([row]))[0])
        table = self.source.tables[place]
        sheet = f"sheet {table.sheet}, " if table.sheet else ""
        return str(table.file), f"{sheet}record {row - self.starts[place] + 1}"

    def text(self, field: Field) -> Coded:
        if field == FILE:
            places = np.repeat(np.arange(len(self.source.tables)), np.diff(self.starts))
            return coding.relabel(Coded(places, ()), [self.source.label(table) for table in self.source.tables])
        coded: Coded = self._get(("text", field))
        return coded

    def numbers(self, field: Field) -> Numbers:
        numbers: Numbers = self._get(("number", field))
        return numbers

    def times(self, field: Field) -> Floats:
        times: Floats = self._get(("time", field))
        return times

    def hashes(self, kind: Literal["digest", "item"], field: Field) -> Hashes:
        hashes: Hashes = self._get((kind, field))
        return hashes

    def filled(self, field: Field) -> NDArray[np.bool_]:
        """Which rows have a value, from whatever has been read already."""
        if ("number", field) in self._read:
            numbers = self.numbers(field)
            return ~np.isnan(numbers.values) | (numbers.words.codes >= 0 if numbers.words else False)
        if ("time", field) in self._read:
            return ~np.isnan(self.times(field))
        for kind in ("digest", "item"):
            if (kind, field) in self._read:
                return np.not_equal(self._read[kind, field], 0)
        return self.text(field).codes >= 0

    def fetch(self, reads: Iterable[Read], watched: Sequence[Field] = ()) -> bool:
        """Scan for whichever of these are not yet read. Says whether any record has one of the watched fields."""
        missing = [read for read in dict.fromkeys(reads) if read not in self._read and read[1] not in (FILE, ROW)]
        if not missing:
            return False
        found = self.source.query(lambda cursor: self._scan(cursor, missing, watched))
        self.source.require_unchanged()
        return found

    def release(self) -> None:
        self._read.clear()

    def _get(self, read: Read) -> Any:
        self.fetch([read])
        return self._read[read]

    def _scan(self, cursor: Cursor, reads: Sequence[Read], watched: Sequence[Field]) -> bool:
        table = self.source.engine.name()
        if any(kind == "time" for kind, _ in reads):
            cursor.execute("SET TimeZone = 'UTC'")
        cursor.execute("SET enable_progress_bar = true; SET enable_progress_bar_print = false")
        self._fill(cursor, table, reads, watched)
        cursor.execute("SET enable_progress_bar = false")
        counts = cursor.execute(f"SELECT place, count(*), bool_or(watched) FROM {table} GROUP BY place").fetchall()
        sizes = np.zeros(len(self.source.tables) + 1, dtype=np.int64)
        for place, count, _ in counts:
            sizes[place + 1] = count
        self._starts = np.cumsum(sizes)
        for index, read in enumerate(reads):
            self.source.engine.check()
            column = f"v{index}_0"
            if read[0] == "text":
                self._read[read] = _coded(cursor, table, column, int(self._starts[-1]))
            elif read[0] == "number":
                words = _coded(cursor, table, f"v{index}_1", int(self._starts[-1]))
                self._read[read] = Numbers(_array(cursor, table, column), words if words.labels else None)
            else:
                self._read[read] = _array(cursor, table, column)
        return any(found for *_, found in counts)

    def _fill(self, cursor: Cursor, table: str, reads: Sequence[Read], watched: Sequence[Field]) -> None:
        """The table is temporary, so it goes with the cursor. It keeps the files' order."""
        wanted = list(dict.fromkeys([field for _, field in reads] + list(watched)))
        for part in self.source.parts():
            parameters = Parameters()
            scan = part.scan(wanted, parameters)
            values = dict(zip(wanted, scan.values, strict=True))
            selected = [
                f"{template.format(values[field])} AS v{index}_{place}"
                for index, (kind, field) in enumerate(reads)
                for place, template in enumerate(_TEMPLATES[kind])
            ]
            seen = " OR ".join(f"{values[field]} IS NOT NULL" for field in watched) or "false"
            query = f"""
                {f"INSERT INTO {table}" if part.first else f"CREATE TEMP TABLE {table} AS"}
                SELECT (file_index + {part.first})::INTEGER AS place, {seen} AS watched, {", ".join(selected)}
                FROM {scan.source}"""
            cursor.execute(query, parameters)


def _array(cursor: Cursor, table: str, expression: str) -> NDArray[Any]:
    return np.asarray(cursor.execute(f"SELECT {expression} AS found FROM {table}").fetchnumpy()["found"])


def _coded(cursor: Cursor, table: str, column: str, rows: int) -> Coded:
    distinct = f"SELECT DISTINCT coalesce({column}, '') AS label FROM {table} ORDER BY label"
    cursor.execute(f"CREATE TEMP TABLE {column}_labels AS {distinct}")
    labels = _array(cursor, f"{column}_labels", "label").tolist()
    if len(labels) < 2:
        return coding.cleaned(Coded(np.zeros(rows, dtype=np.int64), labels))
    cursor.execute(f"CREATE TEMP TYPE {column}_code AS ENUM (FROM {column}_labels)")
    codes = _array(cursor, table, f"enum_code(coalesce({column}, '')::{column}_code)")
    return coding.cleaned(Coded(codes.astype(np.int64), labels))
