import pytest

from pairsight.core.errors import PairsightError
from tests.core.readers.harnesses.logs import codes, detail, execution, only_run, outcomes, read, save
from tests.runs import write


def report(resolved=(), unresolved=(), **lists):
    ids = {"resolved_ids": resolved, "unresolved_ids": unresolved} | lists
    return {"total_instances": 500, "submitted_ids": [each for listed in ids.values() for each in listed]} | ids


def test_swe_bench_counts_empty_patches_and_errors_but_not_what_was_never_submitted(tmp_path):
    document = report(["a__b-1"], ["a__b-2"], empty_patch_ids=["c-d__e-3"], error_ids=["a__b-4"])
    log = read(save(tmp_path / "m.run.json", document | {"incomplete_ids": ["a__b-5"]}))
    assert outcomes(log, "resolved") == {
        ("a__b-1", None): 1,
        ("a__b-2", None): 0,
        ("c-d__e-3", None): 0,
        ("a__b-4", None): (0, "error"),
    }
    assert execution(log, "c-d__e-3").metadata == {log.benchmark_slice: "c-d__e"}
    assert (only_run(log).cases, detail(log, "c-d__e-3").explanation) == (500, "No patch was produced")


def test_swe_bench_joins_split_reports_by_model(tmp_path):
    for model in ("old", "new"):
        for batch in "12":
            save(tmp_path / f"{model}.b{batch}.json", report([f"r-{batch}"]) | {"submitted_ids": ["r-1", "r-2"]})
    log = read(tmp_path)
    assert sorted((each.run, each.case) for each in log.executions) == [
        (model, case) for model in ("new", "old") for case in ("r-1", "r-2")
    ]
    assert codes(log) == []
    assert codes(read(tmp_path / "old.b1.json")) == ["unfinished-run"]


def test_swe_bench_older_layout(tmp_path):
    lists = {"no_generation": ["r-1"], "generated": ["r-2", "r-3", "r-4"], "test_timeout": ["r-3"], "resolved": ["r-2"]}
    log = read(save(tmp_path / "agent" / "results" / "results.json", lists))
    assert {case: value for (case, _), value in outcomes(log, "resolved", "agent").items()} == {
        "r-1": 0,
        "r-2": 1,
        "r-3": (0, "timeout"),
        "r-4": 0,
    }


def test_swe_bench_refuses_a_list_of_successes_alone(tmp_path):
    with pytest.raises(PairsightError, match="not the unresolved"):
        read(save(tmp_path / "results.json", {"no_generation": [], "no_logs": [], "resolved": ["r-1"]}))


def test_evalplus_plus_needs_both_sets_of_tests(tmp_path):
    statuses = [("pass", "pass"), ("pass", "fail"), ("fail", "pass"), ("pass", "timeout"), ("pass", "odd")]
    samples = [{"solution": "def f(): ...", "base_status": base, "plus_status": plus} for base, plus in statuses]
    log = read(save(tmp_path / "m_eval_results.json", {"date": "", "hash": "h", "eval": {"Mbpp/2": samples}}))
    assert list(outcomes(log, log.default_score, "m").values()) == [1, 0, 0, (0, "timeout"), "odd"]
    assert [each.scores["base"] for each in log.executions] == [1, 1, 0, 1, 1]
    assert detail(log, "Mbpp/2").output == "def f(): ..."


def test_evalplus_older_layout_without_plus_tests(tmp_path):
    task = {"nfiles": 2, "base": [["success", [1]], ["failed", [0]]], "plus": []}
    log = read(save(tmp_path / "eval_results.json", {"date": "", "hash": "h", "eval": {"t": task}}))
    assert outcomes(log, log.default_score) == {("t", "1"): 1, ("t", "2"): 0}


def test_human_eval_keeps_extra_columns_and_tells_models_apart(tmp_path):
    shared = {"task_id": "HumanEval/0", "completion": "pass", "style": 0.5, "topic": "lists"}
    rows = [
        shared | {"result": "passed", "passed": True, "model": "a"},
        shared | {"result": "timed out", "passed": False, "model": "b"},
    ]
    log = read(write(tmp_path / "samples.jsonl_results.jsonl", rows))
    assert [(each.run, each.status, each.scores) for each in log.executions] == [
        ("a", "ok", {"passed": 1, "style": 0.5}),
        ("b", "timeout", {"passed": 0, "style": 0.5}),
    ]
    assert (log.default_score, log.executions[0].metadata["topic"]) == ("passed", "lists")
