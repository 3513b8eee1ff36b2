"""Rows come from DuckDB in batches, which must add up to the same columns however they fall."""

import json
import random

import duckdb
import pytest

from pairsight.core import PairsightError, compare
from pairsight.core.readers import batches
from pairsight.core.readers.engine import Engine
from pairsight.core.readers.sql import Parameters
from tests.runs import rows

SEVERAL_BATCHES = 300_000


def gathered(*queries):
    with Engine() as engine, engine.cursor() as cursor:
        return batches.gather(cursor, [(query, Parameters()) for query in queries])


def texts(coded):
    return [coded.labels[code] if code >= 0 else None for code in coded.codes.tolist()]


@pytest.mark.parametrize(
    "text",
    [
        "'case-' || i // 3",
        "'é' || hash(i) % 70000",
        "'same'",
        "NULL::VARCHAR",
        "CASE WHEN i % 7 = 0 THEN 'only' END",
        "CASE WHEN i > 299990 THEN 'late' || i % 2 END",
        "CASE WHEN i < 200000 THEN 'early' END",
        "(i % 256)::VARCHAR",
    ],
)
def test_batches_add_up_to_the_rows_of_the_queries(text):
    query = f"SELECT i / 2 AS half, hash(i) AS digest, {text} AS text FROM range({{}}) t(i)"
    queries = [query.format(size) for size in (0, SEVERAL_BATCHES, 5)]
    halves, digests, words = zip(*(row for query in queries for row in duckdb.execute(query).fetchall()), strict=True)
    found = gathered(*queries)
    assert found["half"].tolist() == list(halves) and found["digest"].tolist() == list(digests)
    assert texts(found["text"]) == list(words)
    assert found["text"].labels == sorted(set(words) - {None})


def test_a_query_with_no_rows_still_has_its_columns():
    found = gathered("SELECT 1.5::DOUBLE AS number, 'a' AS text WHERE false")
    assert found["number"].tolist() == [] and texts(found["text"]) == []


def long_run(path, last_line):
    lines = (json.dumps({"case_id": case, "score": case % 2}) for case in range(SEVERAL_BATCHES))
    path.write_text("\n".join([*lines, last_line]) + "\n")
    return path


def test_damage_after_the_first_batches_is_named_and_never_ends_the_rows_early(tmp_path):
    path = long_run(tmp_path / "a.jsonl", '{"case_id": "cut')
    with pytest.raises(PairsightError, match=f"line {SEVERAL_BATCHES + 1}"):
        compare(path, long_run(tmp_path / "b.jsonl", ""))


def test_a_word_among_numbers_after_the_first_batches_is_read(tmp_path):
    paths = [
        long_run(tmp_path / f"{word}.jsonl", json.dumps({"case_id": "last", "score": word}))
        for word in ("fail", "pass")
    ]
    found = compare(*paths)
    assert (found.counts.cases, found.table.candidate_only) == (SEVERAL_BATCHES + 1, 1)


@pytest.mark.parametrize("odd_topic", ["plain", " padded ", "holds\x1fthe separator", None])
def test_fields_with_few_values_stay_apart(compared, odd_topic):
    draw = random.Random(1)
    fields = {
        "topic": lambda case: odd_topic if case >= 190 else "ab"[case % 2],
        "difficulty": lambda case: ("easy", "hard", "héros")[case % 3],
        "group": lambda case: f"g{case // 4}",
        "status": "ok",
    }
    runs = [rows([[draw.randint(0, 1) for _ in range(3)] for _ in range(200)], **fields) for _ in range(2)]
    in_order = compared(*runs)
    assert compared(*(draw.sample(run, len(run)) for run in runs)).to_dict() == in_order.to_dict()
    topics = {each.value: each.cases for each in in_order.slices if each.field == "topic"}
    assert topics == {"a": 95, "b": 95} | ({odd_topic.strip(): 10} if odd_topic else {})
