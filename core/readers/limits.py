"""The most that the readers take on. Real files stay far below; past these, they refuse rather than exhaust memory."""

from pairsight.core.errors import PairsightError

MEGABYTE = 1 << 20

RECORD_BYTES = 64 * MEGABYTE
USUAL_RECORD_BYTES = 4 * MEGABYTE  # tried first, since DuckDB sizes each thread's buffers by it
NESTING = 128  # DuckDB's own limit for JSON
COLUMNS = 5_000
DOCUMENT_BYTES = 512 * MEGABYTE  # one JSON object around the rows, which has to be parsed whole
LOG_BYTES = 2048 * MEGABYTE  # a harness's JSON file or archive member, of which only the fields in use are parsed
SHEET_CELLS = 50_000_000
FREE_EXPANSION_BYTES = 512 * MEGABYTE
EXPANSION_RATIO = 200


def expansion(packed_bytes: int) -> int:
    """The most that a compressed file of this size may unpack to."""
    return max(FREE_EXPANSION_BYTES, EXPANSION_RATIO * packed_bytes)


def long_record(file: object, record: str | None = None) -> PairsightError:
    cause = f"A record is over the limit of {RECORD_BYTES // MEGABYTE} MB."
    return PairsightError(cause, file=file, record=record, hint="Shorten its longest text.")


def deep_nesting(file: object, record: str | None = None) -> PairsightError:
    cause = f"The JSON is nested deeper than the limit of {NESTING} levels."
    return PairsightError(cause, file=file, record=record, hint="Remove the nested field, or save it as text.")
