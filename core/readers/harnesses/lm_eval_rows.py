"""lm-eval's rows as JSON Lines with one row for each execution. Most files are that already, and stay in place.

Each filter scores the same execution again: it is no repeat.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import filterfalse
from pathlib import Path
from typing import Any

import duckdb
import msgspec

from pairsight.core.errors import PairsightError
from pairsight.core.readers import limits
from pairsight.core.readers.formats.json_rows import objects
from pairsight.core.readers.formats.table import Workbench
from pairsight.core.readers.harnesses.documents import decode
from pairsight.core.readers.harnesses.fields import QUESTION, Score, compact, dig, entries, score
from pairsight.core.readers.harnesses.parts import grouped
from pairsight.core.readers.harnesses.records import Records
from pairsight.core.readers.sql import Parameters

HASHES = ("doc_hash", "prompt_hash", "target_hash")
WHOLE_ITEM = "@item"  # added to a row that has neither a hash of its item nor a question
KEPT = ("doc_id", "doc", "doc_hash", "resps")
NOT_METRICS = frozenset((*KEPT, *HASHES, WHOLE_ITEM, "target", "arguments", "filtered_resps", "filter", "metrics"))
EXAMPLES = 300
SHORT_ROW_BYTES = 20_000

Row = dict[str, Any]


@dataclass
class Samples:
    """One task's rows. `survey` fills in the rest."""

    records: Records
    copy: Path | None = None
    ids: list[str] = field(default_factory=list)
    filters: list[str] = field(default_factory=list)
    examples: list[Row] = field(default_factory=list)  # of every set of keys that a row or its item has
    joined: list[list[str]] | None = None  # for each row of a copy, the positions of the rows that it was made from


def metrics(row: Row) -> dict[str, Score]:
    """Corpus metrics (BLEU, F1, word perplexity) log their ingredients in a list, which is no score."""
    names = filterfalse(NOT_METRICS.__contains__, row)
    return {name: score(row[name]) for name in names if not isinstance(row[name], (list, dict))}


def question(row: Row) -> str | None:
    """Which of the item's fields asks the question."""
    doc = entries(row.get("doc"))
    name = next(filter(QUESTION.fullmatch, doc), None)
    return name if name and isinstance(doc[name], str) else None


def survey(tasks: Sequence[Samples], bench: Workbench) -> None:
    # What DuckDB refuses, the copy mends, or else names the record that is at fault.
    with suppress(duckdb.Error, UnicodeError):
        _look_over([task for task in tasks if task.records.is_plain_lines], bench)
    for task in tasks:
        if not _has_a_row_each(task):
            _copy(task, bench)


def _look_over(tasks: Sequence[Samples], bench: Workbench) -> None:
    if not tasks:
        return
    parameters = Parameters()
    rows = objects([task.records.path for task in tasks], limits.USUAL_RECORD_BYTES, parameters)
    # Examples are chosen by their text, so that the order of the rows does not matter.
    query = f"""
        SELECT file_index, coalesce(found[2], ''), list(found[1]), min(row),
               min(row, {EXAMPLES // len(tasks) + 1}) FILTER (strlen(row) < {SHORT_ROW_BYTES})
        FROM (SELECT file_index, json::VARCHAR AS row, json_keys(json, ['$', '$.doc']) AS keys,
                     json_extract_string(json, ['/doc_id', '/filter']) AS found FROM {rows})
        GROUP BY file_index, keys, found[2] ORDER BY file_index, min(row)"""

    def run() -> list[Any]:
        with bench.engine.cursor() as cursor:
            return cursor.execute(query, parameters).fetchall()

    for index, name, ids, first, short in bench.engine.together(run)[0]:
        task = tasks[index]
        task.ids += ids
        task.filters += [name] * (name not in task.filters)
        task.examples += (entries(decode(row.encode(), object, task.records.path)) for row in short or [first])


def _has_a_row_each(task: Samples) -> bool:
    distinct: set[str | None] = set(task.ids)
    plain = len(task.filters) == 1 and len(distinct) == len(task.ids) and None not in distinct
    return plain and all(map(_shows_its_item, task.examples))


def _shows_its_item(row: Row) -> bool:
    return bool(row.get("doc_hash") or question(row))


def _copy(task: Samples, bench: Workbench) -> None:
    """Write a row for each execution, with its scores under all the filters."""
    executions = _joined(task.records, bench)
    _separate_unnamed_filters(executions)
    filters = task.filters = list(dict.fromkeys(name for each in executions for name in each.scores))
    task.copy, task.joined = bench.scratch.path(), [each.positions for each in executions]
    with task.copy.open("wb") as stream:
        for each in executions:
            for name, scores in each.scores.items():
                each.row |= scores if len(filters) == 1 else {f"{key},{name}": value for key, value in scores.items()}
            stream.write(msgspec.json.encode(each.row) + b"\n")
    task.ids = [str(each.row["doc_id"]) for each in executions]
    rows = [executions[index].row for index in sorted(range(len(executions)), key=task.ids.__getitem__)]
    shapes = {(*row, None, *entries(row["doc"])): row for row in rows}
    task.examples = [*rows[:EXAMPLES], *shapes.values()]


class _Joined(msgspec.Struct, gc=False):
    row: Row
    positions: list[str]
    scores: dict[str, dict[str, Score]]  # by filter


def _joined(records: Records, bench: Workbench) -> list[_Joined]:
    executions: list[_Joined] = []
    latest: dict[str, _Joined] = {}
    for position, row in records.each(Row):
        bench.engine.check()
        if row.get("doc_id") is None:
            raise PairsightError(
                "has no doc_id, so its case is unknown",
                file=records.path,
                record=position,
                hint="Use the samples file as lm-eval wrote it, or run the task again with --log_samples.",
            )
        case, name = str(row["doc_id"]), str(row.get("filter", ""))
        if (execution := latest.get(case)) is None or name in execution.scores:
            kept = {key: row.get(key) for key in KEPT}
            if not _shows_its_item(row):
                kept[WHOLE_ITEM] = compact(entries(row.get("doc")))
            executions.append(execution := _Joined(kept, [], {}))
            latest[case] = execution
        execution.positions.append(position)
        execution.scores[name] = metrics(row)
    return executions


def _separate_unnamed_filters(executions: list[_Joined]) -> None:
    """Before rows named their filter, each filter wrote the whole task again, with the same responses."""
    by_case = grouped(executions, lambda each: str(each.row["doc_id"]))
    if len(by_case) == len(executions) or any(list(each.scores) != [""] for each in executions):
        return
    # Anything else is several runs in one file, which the loader refuses.
    if len(set(map(len, by_case.values()))) == 1 and all(map(_same_response, by_case.values())):
        for first, *others in by_case.values():
            first.scores = {f"#{number}": each.scores[""] for number, each in enumerate((first, *others), 1)}
        executions[:] = (first for first, *_ in by_case.values())


def _same_response(executions: Iterable[_Joined]) -> bool:
    responses = (dig(each.row, "resps", 0, 0) for each in executions)
    return len({response if isinstance(response, str) else None for response in responses}) == 1
