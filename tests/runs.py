"""The one builder of result files for tests."""

import json
from pathlib import Path

import pytest

REAL_RUNS = Path(__file__).resolve().parents[2] / "shared" / "real-runs"
needs_real_runs = pytest.mark.skipif(
    not REAL_RUNS.is_dir(), reason="the public result files are not beside the checkout"
)


def rows(scores, **fields):
    """One row per score. A list of scores is a case's repeats; a field is a value or a function of the case number."""
    return [
        {
            "case_id": f"q{case}",
            **({"repeat": repeat} if isinstance(outcome, list) else {}),
            "score": score,
            **{name: value(case) if callable(value) else value for name, value in fields.items()},
        }
        for case, outcome in enumerate(scores)
        for repeat, score in enumerate(outcome if isinstance(outcome, list) else [outcome], 1)
    ]


def table(both, baseline_only, candidate_only, neither, **fields):
    """The rows of two runs with this 2x2 table."""
    baseline = [1] * (both + baseline_only) + [0] * (candidate_only + neither)
    candidate = [1] * both + [0] * baseline_only + [1] * candidate_only + [0] * neither
    return rows(baseline, **fields), rows(candidate, **fields)


def write(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return str(path)


def pair(folder, baseline, candidate):
    """Write two runs, and return their paths."""
    return write(folder / "a.jsonl", baseline), write(folder / "b.jsonl", candidate)
