"""A source's fields as arrays. One parallel scan reads all that is expected; any other field costs another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import duckdb
import numpy as np
from numpy.typing import NDArray

from pairsight.core.errors import PairsightError
from pairsight.core.readers import bundles, coding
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

_DIGEST = "CASE WHEN {0}::VARCHAR <> '' THEN hash({0}::VARCHAR) ELSE 0 END"
# Plain ASCII, the usual case, skips the cleaning. Composing accents is slow, so it waits for a sign of need.
_ITEM = r"""
    CASE WHEN {0}::VARCHAR >= '!' AND strlen({0}::VARCHAR) = length({0}::VARCHAR)
              AND NOT contains({0}::VARCHAR, e'\r') AND {0}::VARCHAR NOT IN ('True', 'TRUE', 'False', 'FALSE')
              AND NOT (suffix({0}::VARCHAR, ' ') OR suffix({0}::VARCHAR, e'\n') OR suffix({0}::VARCHAR, e'\t')
                       OR suffix({0}::VARCHAR, '.0'))
         THEN hash({0}::VARCHAR)
         ELSE list_transform(
             [replace(replace(replace({0}::VARCHAR, chr(160), ' '), e'\r\n', e'\n'), e'\r', e'\n')
                  .ltrim(e' \t\n').regexp_replace('\s+$', '')],
             lambda bare: CASE
                 WHEN bare IS NULL OR bare = '' THEN 0
                 WHEN bare IN ('True', 'TRUE', 'False', 'FALSE') THEN hash(lower(bare))
                 WHEN suffix(bare, '.0') AND regexp_full_match(bare, '-?\d+\.0') THEN hash(bare[:-3])
                 WHEN strlen(bare) > length(bare) AND regexp_matches(bare, '[\pM\x{{1100}}-\x{{11FF}}]')
                 THEN hash(nfc_normalize(bare))
                 ELSE hash(bare) END)[1]
    END"""
# A bare number is Unix time, in seconds or milliseconds. One that is too small for that is not a time.
_TIME = """
    CASE WHEN try_cast({0} AS DOUBLE) BETWEEN 1e8 AND 1e11 THEN try_cast({0} AS DOUBLE)
         WHEN try_cast({0} AS DOUBLE) BETWEEN 1e11 AND 1e14 THEN try_cast({0} AS DOUBLE) / 1000
         WHEN regexp_matches({0}::VARCHAR, '^ *[0-9]{{4}}[-/]')
         THEN coalesce(epoch(try_cast({0}::VARCHAR AS TIMESTAMPTZ)), 'NaN')
         ELSE 'NaN' END"""
# Each read fills a column of values (v), a column of text (t), or both.
_TEMPLATES: dict[Kind, dict[str, str]] = {
    "text": {"t": "{0}::VARCHAR"},
    "number": {
        "v": "coalesce(try_cast({0} AS DOUBLE), 'NaN')",
        "t": "CASE WHEN try_cast({0} AS DOUBLE) IS NULL THEN {0}::VARCHAR END",
    },
    "time": {"v": _TIME},
    "digest": {"v": _DIGEST},
    "item": {"v": _ITEM},
}
FEW_ROWS = 5_000  # up to here, coding text in Python is quicker than the queries that do it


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
                return np.asarray(self._read[kind, field] != 0)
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
        if read[1] in (FILE, ROW):
            hint = "Use @file and @row with --case, --repeat, --group or --run."
            raise PairsightError(f"{read[1][0]} holds no values to read.", file=self.source.path, hint=hint)
        self.fetch([read])
        return self._read[read]

    def _scan(self, cursor: Cursor, reads: Sequence[Read], watched: Sequence[Field], bundling: bool = True) -> bool:
        if any(kind == "time" for kind, _ in reads):
            cursor.execute("SET TimeZone = 'UTC'")
        cursor.execute("SET enable_progress_bar_print = false; SET enable_progress_bar = true")
        plain = {index: field for index, (kind, field) in enumerate(reads) if kind == "text"}
        together = bundles.bundled(plain, self.source.sample) if bundling else []
        self._fill(cursor, reads, watched, together)
        cursor.execute("SET enable_progress_bar = false")
        stored = _stored(reads, together)
        arrays = _arrays(cursor, ["place", "watched", *(name for name in stored if name[0] == "v")])
        self._starts = np.searchsorted(arrays["place"], np.arange(len(self.source.tables) + 1))
        texts = [*(name for name in stored if name[0] == "t"), *(f"b{bundle[0]}" for bundle in together)]
        coded = _coded(cursor, texts, len(arrays["place"]))
        for bundle in together:
            if (apart := bundles.unbundled(coded.pop(f"b{bundle[0]}"), len(bundle))) is None:
                cursor.execute("DROP TABLE scanned")
                return self._scan(cursor, reads, watched, bundling=False)
            coded |= {f"t{index}": column for index, column in zip(bundle, apart, strict=True)}
        for index, read in enumerate(reads):
            words, found = coded.get(f"t{index}"), arrays.get(f"v{index}")
            words = words and coding.cleaned(words)
            if words and found is not None:
                self._read[read] = Numbers(found, words if words.labels else None)
            else:
                self._read[read] = words or found
        return bool(arrays["watched"].any())

    def _fill(self, cursor: Cursor, reads: Sequence[Read], watched: Sequence[Field], together: list[list[int]]) -> None:
        """The table is temporary, so it goes with the cursor. It keeps the files' order."""
        wanted = list(dict.fromkeys([field for _, field in reads] + list(watched)))
        as_text = {field for kind, field in reads if kind != "number"}.union(watched)
        numeric = {field for field in wanted if field not in as_text and self.source.seems_numeric(field)}
        for part in self.source.parts():
            parameters = Parameters()
            scan = part.scan(wanted, parameters, numeric)
            values = dict(zip(wanted, scan.values, strict=True))
            selected = [
                f"{template.format(values[field])} AS {name}"
                for name, (template, field) in _stored(reads, together).items()
            ]
            for bundle in together:
                selected.append(f"{bundles.expression([values[reads[index][1]] for index in bundle])} AS b{bundle[0]}")
            seen = " OR ".join(f"{values[field]} IS NOT NULL" for field in watched) or "false"
            query = f"""
                {"INSERT INTO scanned" if part.first else "CREATE TEMP TABLE scanned AS"}
                SELECT (file_index + {part.first})::INTEGER AS place, {seen} AS watched, {", ".join(selected)}
                FROM {scan.source}"""
            self.source.engine.check()
            cursor.execute(query, parameters)


def _stored(reads: Sequence[Read], together: list[list[int]]) -> dict[str, tuple[str, Field]]:
    """The columns of the reads that are in no bundle, each with its template and field."""
    bundled = {index for bundle in together for index in bundle}
    return {
        f"{letter}{index}": (template, field)
        for index, (kind, field) in enumerate(reads)
        for letter, template in _TEMPLATES[kind].items()
        if index not in bundled
    }


def _arrays(cursor: Cursor, expressions: Sequence[str], table: str = "scanned") -> dict[str, NDArray[Any]]:
    found = cursor.execute(f"SELECT {', '.join(expressions)} FROM {table}").fetchnumpy()
    return {name: np.asarray(values) for name, values in found.items()}


def _coded(cursor: Cursor, columns: Sequence[str], rows: int) -> dict[str, Coded]:
    if not columns:
        return {}
    if rows <= FEW_ROWS:
        found = _arrays(cursor, [f"coalesce({column}, '') AS {column}" for column in columns])
        return {name: coding.from_texts(texts.tolist()) for name, texts in found.items()}
    filled = _arrays(cursor, [f"count({column}) AS {column}" for column in columns])
    nothing = Coded(np.broadcast_to(np.int64(-1), rows), [])
    return {column: _enumerated(cursor, column) if filled[column][0] else nothing for column in columns}


def _enumerated(cursor: Cursor, column: str, digest: str = "hash") -> Coded:
    """Rows are matched to the distinct labels by a hash, which is exact as long as no two labels share one."""
    label = f"coalesce({column}, '')"
    distinct = f"(SELECT DISTINCT {label} AS label FROM scanned) ORDER BY label"
    found = _arrays(cursor, ["label", f"{digest}(label) AS digest"], distinct)
    order = np.argsort(found["digest"])
    known = found["digest"][order]
    if (known[1:] == known[:-1]).any():
        return _enumerated(cursor, column, "md5_number_lower")
    digests = _arrays(cursor, [f"{digest}({label}) AS digest"])["digest"]
    # A case's rows are mostly neighbours, so look each stretch up once.
    starts = np.flatnonzero(np.append(True, digests[1:] != digests[:-1]))
    codes = order[np.searchsorted(known, digests[starts])]
    return Coded(np.repeat(codes, np.diff(starts, append=len(digests))), found["label"].tolist())
