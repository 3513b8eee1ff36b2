"""Populations made from public result files, when they are beside the repository."""

import csv
import json
from pathlib import Path

import numpy as np

from tests.bench.coverage.population import Population

FOLDER = Path(__file__).resolve().parents[4] / "shared" / "real-runs"
CRUX = "eval-arena/cruxeval-output/cruxeval_output.jsonl"
HUMANEVAL = "eval-arena/humaneval-plus/humaneval+.jsonl"
ARENA_PAIRS = [
    ("CRUXEval, GPT-4o with reasoning", CRUX, "gpt-4o", "gpt-4o+cot"),
    ("CRUXEval, Code Llama 13B to 34B", CRUX, "codellama-13b", "codellama-34b"),
    ("HumanEval+, Sonnet to Opus", HUMANEVAL, "claude-3-sonnet-20240229", "claude-3-opus-20240229"),
    ("HumanEval+, GPT-3.5 to Llama 3", HUMANEVAL, "gpt-3.5-turbo", "meta-llama-3-70b-instruct"),
]


def ungrouped() -> list[Population]:
    populations = [Population("real runs", "MMLU", mmlu_subjects().differences)]
    for name, file, baseline, candidate in ARENA_PAIRS:
        rows = [json.loads(line) for line in (FOLDER / file).read_text(encoding="utf-8").splitlines()]
        scores = {(row["model"], row["example_id"]): row["pass1"] for row in rows}
        changes = [scores[candidate, case] - score for (run, case), score in scores.items() if run == baseline]
        populations.append(Population("real runs", name, np.array(changes, dtype=float)))
    return populations


def mmlu_subjects() -> Population:
    subjects = []
    for path in sorted((FOLDER / "tables" / "wide-mmlu-folder").glob("*.csv")):
        with path.open(newline="", encoding="utf-8") as file:
            _, *rows = csv.reader(file)
        subjects.append([(candidate == "True") - (baseline == "True") for _, baseline, candidate in rows])
    sizes = np.array([len(subject) for subject in subjects])
    return Population("MMLU subjects", "MMLU subjects as groups", np.concatenate(subjects).astype(float), sizes)
