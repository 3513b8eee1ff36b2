"""Writers of the logs that question-answering harnesses leave: Inspect, lm-eval, promptfoo, DeepEval and HELM."""

import csv
import json
import zipfile
from hashlib import sha256

from tests.bench.speed.executions import records

MOMENT = "2026-03-09T09:00:00+00:00"
TURNS = 4
LM_EVAL_TASKS = 10
LM_EVAL_DATE = "2026-03-09T09-00-00.000000"
FEW_SHOTS = 3


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def write_json_lines(path, values):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(value) + "\n" for value in values))


def conversation(row):
    turn = [{"role": "user", "content": row.question}, {"role": "assistant", "content": row.output}]
    return turn * TURNS


def inspect_eval(database, shape, path):
    rows = records(database)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for row in rows:
            archive.writestr(f"samples/{row.case_id}_epoch_{row.repeat}.json", json.dumps(_inspect_sample(row)))
        archive.writestr("summaries.json", json.dumps([_inspect_summary(row) | {"completed": True} for row in rows]))
        archive.writestr("header.json", json.dumps(_inspect_header(rows, shape)))


def inspect_json(database, shape, path):
    rows = records(database)
    write_json(path, _inspect_header(rows, shape) | {"samples": [_inspect_sample(row) for row in rows]})


def _inspect_header(rows, shape):
    ids = list(dict.fromkeys(row.case_id for row in rows))
    return {
        "version": 2,
        "status": "success",
        "eval": {
            "created": MOMENT,
            "task": "questions",
            "dataset": {"name": "questions", "samples": shape.cases, "sample_ids": ids},
            "model": f"mockllm/{rows[0].model}",
            "config": {"epochs": shape.repeats},
            "scorers": [{"name": "match"}],
        },
        "results": {"total_samples": len(rows), "completed_samples": len(rows), "scores": []},
        "stats": {"started_at": MOMENT, "completed_at": MOMENT},
    }


def _inspect_summary(row):
    return {
        "id": row.case_id,
        "epoch": row.repeat,
        "input": row.question,
        "target": row.expected,
        "metadata": {"topic": row.topic, "difficulty": row.difficulty},
        "scores": {"match": {"value": "IC"[row.score], "answer": row.output[:40]}},
        "model_usage": {row.model: {"input_tokens": 60, "output_tokens": 100, "total_tokens": 160}},
        "total_time": row.latency_ms / 1000,
    }


def _inspect_sample(row):
    messages = conversation(row)
    output = {"model": row.model, "choices": [{"message": messages[-1], "stop_reason": "stop"}]}
    call = {"event": "model", "timestamp": MOMENT, "working_start": 0, "model": row.model, "output": output}
    request = {"tools": [], "tool_choice": "none", "config": {}}
    events = [call | request | {"input": messages[: 2 * turn + 1]} for turn in range(TURNS)]
    return _inspect_summary(row) | {"messages": messages, "output": output, "events": events}


def lm_eval(database, shape, path, filters=("none",)):
    rows = records(database)
    tasks = {f"task{number}": rows[number::LM_EVAL_TASKS] for number in range(LM_EVAL_TASKS)}
    for task, members in tasks.items():
        samples = (_lm_eval_sample(*each) | {"filter": name} for name in filters for each in enumerate(members))
        write_json_lines(path / f"samples_{task}_{LM_EVAL_DATE}.jsonl", samples)
    summary = {
        "results": {
            task: {"exact_match,none": sum(row.score for row in members) / len(members)}
            for task, members in tasks.items()
        },
        "configs": {task: {"task": task, "output_type": "generate_until"} for task in tasks},
        "versions": dict.fromkeys(tasks, 1),
        "n-samples": {task: {"original": len(members), "effective": len(members)} for task, members in tasks.items()},
        "config": {"model": "dummy"},
        "model_name": rows[0].model,
    }
    write_json(path / f"results_{LM_EVAL_DATE}.json", summary)


def lm_eval_filters(database, shape, path):
    lm_eval(database, shape, path, ("none", "flexible"))


def _lm_eval_sample(doc_id, row):
    prompt = f"Question: {row.question}\nAnswer: {row.expected}\n\n" * FEW_SHOTS + f"Question: {row.question}\nAnswer:"
    hashed = {"doc_hash": row.question, "prompt_hash": prompt, "target_hash": row.expected}
    return {
        "doc_id": doc_id,
        "doc": {"question": row.question, "answer": row.expected, "topic": row.topic},
        "target": row.expected,
        "arguments": {"gen_args_0": {"arg_0": prompt, "arg_1": {"until": ["\n\n"]}}},
        "resps": [[row.output]],
        "filtered_resps": [row.output],
        "filter": "none",
        "metrics": ["exact_match"],
        **{name: sha256(text.encode()).hexdigest() for name, text in hashed.items()},
        "exact_match": float(row.score),
    }


def promptfoo_json(database, shape, path):
    rows = records(database)
    prompts = [{"id": "p", "raw": "{{question}}", "label": "{{question}}", "provider": rows[0].model}]
    results = {"version": 3, "timestamp": MOMENT, "prompts": prompts, "results": list(_promptfoo_results(rows))}
    write_json(path, {"evalId": f"eval-{rows[0].run}", "results": results | {"stats": {}}, "config": {}})


def promptfoo_jsonl(database, shape, path):
    write_json_lines(path, _promptfoo_results(records(database)))


def promptfoo_csv(database, shape, path):
    rows = records(database)
    with path.open("w", newline="") as stream:
        table = csv.writer(stream)
        table.writerow(["question", f"[{rows[0].model}] {{{{question}}}}"])
        table.writerows([row.question, f"[{('FAIL', 'PASS')[row.score]}] {row.output}"] for row in rows)


def _promptfoo_results(rows):
    for position, row in enumerate(rows):
        variables = {"question": row.question}
        yield {
            "id": f"{row.run}-{position}",
            "testIdx": position,
            "promptIdx": 0,
            "promptId": "p",
            "provider": {"id": row.model, "label": ""},
            "prompt": {"raw": row.question, "label": "{{question}}"},
            "vars": variables,
            "testCase": {"vars": variables, "assert": [{"type": "contains", "value": row.expected}]},
            "response": {"output": row.output, "tokenUsage": {"total": 160}},
            "gradingResult": {"pass": bool(row.score), "score": row.score, "reason": "Checked for the answer"},
            "success": bool(row.score),
            "score": row.score,
            "failureReason": 1 - row.score,
            "namedScores": {},
            "latencyMs": row.latency_ms,
            "cost": row.cost_usd,
        }


def deepeval(database, shape, path):
    def test(row):
        metric = {"name": "Correctness", "score": row.score, "threshold": 0.5, "success": bool(row.score)}
        texts = {"input": row.question, "actualOutput": row.output, "expectedOutput": row.expected}
        return {"name": row.case_id, "success": bool(row.score), "metricsData": [metric], **texts}

    write_json(path, {"testCases": list(map(test, records(database)))})


def helm(database, shape, path):
    rows = records(database)
    adapter = {"model": rows[0].model, "method": "generation", "num_train_trials": shape.repeats}
    write_json(path / "run_spec.json", {"name": f"questions:model={rows[0].model}", "adapter_spec": adapter})
    write_json(path / "per_instance_stats.json", [_helm_stats(row) for row in rows])
    states = [_helm_request(row) for row in rows]
    write_json(path / "scenario_state.json", {"adapter_spec": adapter, "request_states": states})


def _helm_stats(row):
    values = {"exact_match": row.score, "inference_runtime": row.latency_ms / 1000, "num_output_tokens": 100}
    stats = [
        {"name": {"name": name, "split": "test"}, "count": 1, "sum": value, "mean": value}
        for name, value in values.items()
    ]
    return {"instance_id": row.case_id, "train_trial_index": row.repeat - 1, "stats": stats}


def _helm_request(row):
    references = [{"output": {"text": row.expected}, "tags": ["correct"]}]
    return {
        "instance": {"id": row.case_id, "input": {"text": row.question}, "references": references, "split": "test"},
        "train_trial_index": row.repeat - 1,
        "request": {"model": row.model, "prompt": row.question},
        "result": {"success": True, "completions": [{"text": row.output}], "request_time": row.latency_ms / 1000},
    }
