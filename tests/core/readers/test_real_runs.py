import json

import numpy as np
import pytest

from tests.core.readers.reading import read, scores
from tests.runs import REAL_RUNS, needs_real_runs

pytestmark = needs_real_runs
PAIRS = json.loads((REAL_RUNS / "expected.json").read_text()) if REAL_RUNS.is_dir() else []
TABLES = [pair for pair in PAIRS if pair["name"].startswith(("tables", "eval-arena", "human-eval"))]


@pytest.mark.parametrize("pair", TABLES, ids=[pair["name"] for pair in TABLES])
def test_published_tables_give_the_known_means(pair):
    words = pair["arguments"]
    paths = next((place for place, word in enumerate(words) if word.startswith("--")), len(words))
    options = {name[2:]: value for name, value in zip(words[paths::2], words[paths + 1 :: 2], strict=True)}
    results = read(*(REAL_RUNS / path for path in words[:paths]), **options)
    assert len(results.case_ids) == pair["cases"]
    for role in ("baseline", "candidate"):
        means = [sum(found) / len(found) for found in scores(results, role).values()]
        assert np.mean(means) == pytest.approx(pair[f"{role}_mean"])
