"""Table formats, recognised by their content."""

import codecs
from pathlib import Path

from pairsight.core.errors import PairsightError
from pairsight.core.readers.formats import compressed, delimited, json_rows, parquet, workbook
from pairsight.core.readers.formats.table import NotATable, Table, Workbench

HEAD_BYTES = 4096


def open_tables(file: Path, bench: Workbench) -> list[Table]:
    """The file's table, or one for each sheet of a workbook."""
    try:
        path = compressed.unpacked(file, _head(file), bench)
        head = _head(path)
        if not head:
            raise PairsightError("The file is empty.", file=file, hint="Check that the run finished and was saved.")
        if head.startswith(parquet.MAGIC):
            return [parquet.open_table(file, path, bench)]
        if head.startswith(workbook.MAGIC):
            return workbook.open_tables(file, path, bench)
        if head.removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"```", b"//")):
            raise NotATable(
                "The file starts with a code fence or a comment.", file=file, record="line 1", hint="Remove it."
            )
        if json_rows.begins(head.removeprefix(codecs.BOM_UTF8)):
            return [json_rows.open_table(file, path, bench)]
        return [delimited.open_table(file, path, bench)]
    except OSError as error:
        cause = f"The file cannot be read: {error.strerror or error}."
        raise PairsightError(cause, file=file, hint="Check its permissions, and the free space in TMPDIR.") from None


def _head(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(HEAD_BYTES)
