import json

from click.testing import CliRunner

from pairsight.tui.cli.describe import describe
from tests.runs import rows, write


def printed(*arguments):
    return CliRunner().invoke(describe, arguments, catch_exceptions=False).output


def test_a_single_run_gets_its_score_and_pass_hat_k(tmp_path):
    path = write(tmp_path / "a.jsonl", rows([[1, 1], [1, 0], [0, 0], [1, 1], [1, 0]]))
    found = json.loads(printed(path, "--json"))
    assert found["mapping"] == {"case": "case_id", "repeat": "repeat", "score": "score"}
    assert found["run"]["low"] < found["run"]["mean"] == 0.6 < found["run"]["high"]
    assert "pass^2 40.0%" in printed(path)


def test_several_runs_are_listed_until_one_is_picked(tmp_path):
    path = write(tmp_path / "a.jsonl", rows([1, 0], model="x") + rows([1, 1], model="y"))
    found = json.loads(printed(path, "--json"))
    assert (found["runs"], found["run"], found["question"]["option"]) == (["x", "y"], None, "baseline")
    assert found["mapping"]["run"] == "model"
    assert json.loads(printed(path, "--json", "--baseline", "y"))["run"]["mean"] == 1


def test_several_scores_are_not_listed_as_runs(tmp_path):
    path = write(tmp_path / "a.jsonl", [{"question": "Why?", "precision": 1, "recall": 0.5}])
    found = json.loads(printed(path, "--json"))
    assert (found["runs"], found["question"]["choices"]) == ([], ["precision", "recall"])
