"""Writers of the logs that agent and coding harnesses leave."""

from collections import defaultdict

from tests.bench.speed.executions import records
from tests.bench.speed.sample_logs import MOMENT, conversation, write_json, write_json_lines


def tau_bench(database, shape, path):
    episodes = [
        {
            "task_id": row.number,
            "trial": row.repeat - 1,
            "reward": float(row.score),
            "info": {"task": {"instruction": row.question, "actions": [], "outputs": []}, "user_cost": row.cost_usd},
            "traj": conversation(row),
        }
        for row in records(database)
    ]
    write_json(path, episodes)


def tau2_bench(database, shape, path):
    rows = records(database)
    info = {
        "num_trials": shape.repeats,
        "max_steps": 200,
        "agent_info": {"implementation": "llm_agent", "llm": rows[0].model},
        "user_info": {"implementation": "user_simulator", "llm": "imaginary-user"},
        "environment_info": {"domain_name": "shop", "policy": "Be helpful."},
    }
    tasks = {row.case_id: {"id": row.case_id, "user_scenario": {"instructions": row.question}} for row in rows}
    simulations = [
        {
            "id": _trial_name(row),
            "task_id": row.case_id,
            "trial": row.repeat - 1,
            "start_time": MOMENT,
            "duration": row.latency_ms / 1000,
            "termination_reason": "user_stop",
            "agent_cost": row.cost_usd,
            "reward_info": {"reward": float(row.score)},
            "messages": conversation(row),
        }
        for row in rows
    ]
    write_json(path, {"timestamp": MOMENT, "info": info, "tasks": list(tasks.values()), "simulations": simulations})


def swe_bench(database, shape, path):
    scores = {f"owner__{row.topic}-{row.number}": row.score for row in records(database)}
    lists = {
        "submitted": list(scores),
        "completed": list(scores),
        "resolved": [name for name, score in scores.items() if score],
        "unresolved": [name for name, score in scores.items() if not score],
        "empty_patch": [],
        "error": [],
    }
    counts = {f"{name}_instances": len(ids) for name, ids in lists.items()}
    ids = {f"{name}_ids": ids for name, ids in lists.items()}
    write_json(path, {"total_instances": len(scores), **counts, **ids, "incomplete_ids": [], "schema_version": 2})


def terminal_bench(database, shape, path):
    trials = [
        {
            "id": _trial_name(row),
            "trial_name": _trial_name(row),
            "task_id": row.case_id,
            "instruction": row.question,
            "is_resolved": bool(row.score),
            "failure_mode": "unset",
            "parser_results": {"test_output": ("failed", "passed")[row.score]},
            "trial_started_at": MOMENT,
            "trial_ended_at": MOMENT,
        }
        for row in records(database)
    ]
    resolved = sum(trial["is_resolved"] for trial in trials)
    totals = {"n_resolved": resolved, "n_unresolved": len(trials) - resolved, "accuracy": resolved / len(trials)}
    write_json(path / "results.json", {"id": path.name, "results": trials, **totals})


def harbor(database, shape, path):
    for row in records(database):
        trial = {
            "id": _trial_name(row),
            "trial_name": _trial_name(row),
            "task_name": row.case_id,
            "trial_uri": f"file:///jobs/{row.run}/{_trial_name(row)}",
            "task_checksum": row.expected,
            "agent_info": {"name": "agent", "version": "1", "model_info": {"name": row.model}},
            "agent_result": {"n_input_tokens": 60, "n_output_tokens": 100, "cost_usd": row.cost_usd},
            "verifier_result": {"rewards": {"reward": float(row.score)}},
            "exception_info": None,
            "started_at": MOMENT,
            "finished_at": MOMENT,
        }
        write_json(path / _trial_name(row) / "result.json", trial)


def evalplus(database, shape, path):
    tasks = defaultdict(list)
    for row in records(database):
        status = ("fail", "pass")[row.score]
        sample = {"task_id": row.case_id, "solution": row.output, "base_status": status, "plus_status": status}
        tasks[row.case_id].append(sample | {"base_fail_tests": [], "plus_fail_tests": []})
    write_json(path, {"date": MOMENT, "hash": "0" * 32, "eval": tasks})


def human_eval(database, shape, path):
    results = ("failed: ", "passed")
    samples = (
        {"task_id": row.case_id, "completion": row.output, "result": results[row.score], "passed": bool(row.score)}
        for row in records(database)
    )
    write_json_lines(path, samples)


def _trial_name(row):
    return f"{row.case_id}__{row.run}-{row.repeat}"
