"""Past a few thousand rows, text is coded in DuckDB and no longer in Python. The answers must be the same."""

import random

import pytest

from pairsight.core.readers import columns
from tests.runs import rows


@pytest.mark.parametrize("odd_topic", ["plain", " padded ", "holds\x1fthe separator", None])
def test_both_ways_of_coding_text_agree(compared, monkeypatch, odd_topic):
    draw = random.Random(1)
    fields = {
        "topic": lambda case: odd_topic if case >= 190 else "ab"[case % 2],
        "difficulty": lambda case: ("easy", "hard", "héros")[case % 3],
        "group": lambda case: f"g{case // 4}",
        "status": "ok",
    }
    runs = [rows([[draw.randint(0, 1) for _ in range(3)] for _ in range(200)], **fields) for _ in range(2)]
    in_python = compared(*runs)
    monkeypatch.setattr(columns, "FEW_ROWS", 0)
    assert compared(*(draw.sample(run, len(run)) for run in runs)).to_dict() == in_python.to_dict()
    topics = {each.value: each.cases for each in in_python.slices if each.field == "topic"}
    assert topics == {"a": 95, "b": 95} | ({odd_topic.strip(): 10} if odd_topic else {})
