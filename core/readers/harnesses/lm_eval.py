"""lm-evaluation-harness `--log_samples` files. Each filter scores the same execution again: it is no repeat."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import filterfalse, islice
from pathlib import Path
from typing import Any

import msgspec

from pairsight.core.detail import Detail, Turn
from pairsight.core.errors import PairsightError
from pairsight.core.readers.harnesses.conversation import outline, paragraphs, prompt_turns, readable
from pairsight.core.readers.harnesses.documents import decode, load
from pairsight.core.readers.harnesses.fields import QUESTION, Score, compact, dig, entries, items, labels, number, score
from pairsight.core.readers.harnesses.lm_eval_tasks import RESULTS, SampleFile, parts_of
from pairsight.core.readers.harnesses.parts import assemble
from pairsight.core.readers.harnesses.recognition import recognise
from pairsight.core.readers.harnesses.records import Records
from pairsight.core.readers.log import Execution, Log

COMPANIONS = ("results*.json",)
HASHES = ("doc_hash", "prompt_hash", "target_hash")
NOT_METRICS = frozenset(
    ("doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics", *HASHES)
)

Row = dict[str, Any]


def read(files: Sequence[Path]) -> Log:
    samples = [path for path in files if not recognise(path, RESULTS)]
    found = [_read_file(path) for path in samples] or [each for path in files for each in _embedded(path)]
    if not found:
        raise PairsightError(
            "holds only lm-eval's totals, not its cases",
            file=files[0],
            hint="Name the folder with the samples_*.jsonl files, which lm-eval writes when given --log_samples.",
        )
    return assemble("lm-evaluation-harness", parts_of(found))


def _read_file(path: Path) -> SampleFile:
    records = Records(path)
    return _read_rows(records, records.each(Row), {})


def _embedded(path: Path) -> Iterator[SampleFile]:
    """What `simple_evaluate` returns, saved whole: the results, with each task's rows under `samples`."""
    results = load(path, dict[str, msgspec.Raw])
    tasks = decode(results.pop("samples", b"{}"), dict[str, list[msgspec.Raw]], path)
    records = Records(path, [row for listed in tasks.values() for row in listed])
    listed_rows, other_rows = records.each(Row), dict[str, list[str]]()
    settings = {name: decode(value, object, path) for name, value in results.items()}
    for task, listed in tasks.items():
        yield replace(_read_rows(records, islice(listed_rows, len(listed)), other_rows), task=task, results=settings)


def _read_rows(records: Records, listed: Iterable[tuple[str, Row]], rows: dict[str, list[str]]) -> SampleFile:
    """`rows` takes, for each execution's position, the positions of its rows under further filters."""
    path, file = records.path, str(records.path)
    executions: list[Execution] = []
    latest: dict[str, Execution] = {}
    scored: dict[str, dict[str, dict[str, Score]]] = {}  # by filter, then by the execution's position
    hashes: list[Any] = []
    question: str | None = None
    for position, row in listed:
        if row.get("doc_id") is None:
            raise PairsightError(
                "has no doc_id, so its case is unknown",
                file=path,
                record=position,
                hint="Use the samples file as lm-eval wrote it, or run the task again with --log_samples.",
            )
        case, doc = str(row["doc_id"]), entries(row.get("doc"))
        hashes += map(row.get, HASHES)
        under_filter = scored.setdefault(str(row.get("filter", "")), {})
        execution = latest.get(case)
        if execution is None or execution.position in under_filter:
            if question is None:
                question = next((name for name in doc if QUESTION.fullmatch(name)), "")
            execution = latest[case] = _execution(row, doc, question, case, file, position)
            executions.append(execution)
        else:
            rows.setdefault(execution.position, []).append(position)
        under_filter[execution.position] = _metrics(row)
    if len(executions) > len(latest):
        _separate_unnamed_filters(executions, scored)
    for name, by_position in scored.items():
        for execution in executions:
            metrics = by_position.get(execution.position, {})
            if len(scored) == 1:
                execution.scores = metrics
            else:
                execution.scores.update({f"{metric},{name}": value for metric, value in metrics.items()})
    return SampleFile(path, executions, partial(_detail, records, rows), list(scored), hashes)


def _execution(row: Row, doc: Row, question: str, case: str, file: str, position: str) -> Execution:
    """With a hash of the whole item, the target is left out: it changes with the prompt's format."""
    item_hash, asked, response = row.get("doc_hash"), doc.get(question), dig(row, "resps", 0, 0)
    return Execution(
        run="",
        case=case,
        file=file,
        position=position,
        scores={},
        repeat="1",
        hash=str(item_hash) if item_hash else None,
        input=asked if isinstance(asked, str) else None if item_hash else compact(doc),
        output=response if isinstance(response, str) else None,
        metadata=labels(doc),
    )


def _metrics(row: Row) -> dict[str, Score]:
    """Corpus metrics (BLEU, F1, word perplexity) log their ingredients in a list, which is no score."""
    names = filterfalse(NOT_METRICS.__contains__, row)
    return {name: score(row[name]) for name in names if not isinstance(row[name], (list, dict))}


def _separate_unnamed_filters(executions: list[Execution], scored: dict[str, dict[str, dict[str, Score]]]) -> None:
    """Before rows named their filter, each filter wrote the whole task again, with the same responses."""
    if list(scored) != [""]:
        return
    first: dict[str, Execution] = {}
    passes: dict[str, int] = {}
    separated: dict[str, dict[str, dict[str, Score]]] = {}
    for execution in executions:
        original = first.setdefault(execution.case, execution)
        if execution.output != original.output:
            return  # several runs in one file, which the loader refuses
        passes[execution.case] = passes.get(execution.case, 0) + 1
        separated.setdefault(f"#{passes[execution.case]}", {})[original.position] = scored[""][execution.position]
    if len(set(passes.values())) == 1:
        executions[:] = first.values()
        scored.clear()
        scored.update(separated)


def _detail(records: Records, other_rows: dict[str, list[str]], position: str) -> Detail:
    rows = [records.at(each) for each in (position, *other_rows.get(position, ()))]
    row = rows[0]
    arguments = row.get("arguments")
    requests = [list(entries(each).values()) for each in entries(arguments).values()] or items(arguments)
    prompt = dig(requests, 0, 0)
    responses = items(row.get("resps"))
    generated = isinstance(dig(responses, 0, 0), str) and not isinstance(dig(requests, 0, 1), str | None)
    if generated:
        output = paragraphs(*(text for response in responses for text in items(response)))
    else:
        output = _likelihoods(requests, responses)
    return Detail(
        str(records.path),
        position,
        raw=paragraphs(*rows),
        input=outline(row.get("doc")),
        expected=readable(row.get("target")),
        output=output,
        explanation=paragraphs(*(_explanation(each, generated) for each in rows)),
        turns=(*prompt_turns(dig(prompt, 0) or prompt), Turn("assistant", output)),
    )


def _likelihoods(requests: list[Any], responses: list[Any]) -> str:
    """Each choice with its log-likelihood. In some tasks the choices differ in the context, not the continuation."""
    values = [number(dig(response, 0, 0) or dig(response, 0)) for response in responses]
    same_ending = len(requests) > 1 and len({str(dig(request, 1)) for request in requests}) == 1
    best = max((value for value in values if value is not None), default=None)
    lines = []
    for index, value in enumerate(values):
        context = str(dig(requests, index, 0))[-60:].rpartition("\n")[2] if same_ending else ""
        choice = " ".join(f"{context} {dig(requests, index, 1) or ''}".split())
        notes = f"log-likelihood {value}" + (", the highest" if value == best and len(values) > 1 else "")
        lines.append(f"{choice} ({notes})".strip())
    return "\n".join(lines)


def _explanation(row: Row, generated: bool) -> str:
    kept = ", ".join(map(compact, items(row.get("filtered_resps"))))
    extraction = f"Filter {row.get('filter', '(unnamed)')} gave: {kept}\n" if generated else ""
    return extraction + outline(_metrics(row))
