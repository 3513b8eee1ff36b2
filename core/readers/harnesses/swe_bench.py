"""SWE-bench reports, which hold lists of instance ids and no rows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pairsight.core.detail import Detail
from pairsight.core.errors import PairsightError
from pairsight.core.finding import Finding
from pairsight.core.readers.harnesses.conversation import paragraphs, readable
from pairsight.core.readers.harnesses.documents import folder_name, load, stem
from pairsight.core.readers.harnesses.fields import dig, items
from pairsight.core.readers.harnesses.parts import Part, assemble, grouped, overlap
from pairsight.core.readers.log import Execution, Log


class Outcome(NamedTuple):
    resolved: float | None
    status: Literal["ok", "error", "timeout"]
    meaning: str


RESOLVED = Outcome(1.0, "ok", "Resolved: the patch passed the tests")
UNRESOLVED = Outcome(0.0, "ok", "Not resolved")
NO_PATCH = Outcome(0.0, "ok", "No patch was produced")
FAILED = Outcome(0.0, "error", "The patch could not be evaluated")

# An instance takes the outcome of the first list that holds it. Names without `_ids` are the older layout.
LISTS = {
    "resolved_ids": RESOLVED,
    "resolved": RESOLVED,
    "error_ids": FAILED,
    "infra_failure_ids": Outcome(0.0, "error", "The test environment failed"),
    "empty_patch_ids": NO_PATCH,
    "unresolved_ids": UNRESOLVED,
    "pending_ids": Outcome(None, "ok", "Not evaluated yet"),
    "failed_ids": FAILED,
    "completed_ids": UNRESOLVED,
    "test_timeout": Outcome(0.0, "timeout", "The tests timed out"),
    "install_fail": FAILED,
    "reset_failed": FAILED,
    "test_errored": FAILED,
    "no_logs": FAILED,
    "no_generation": NO_PATCH,
    "no_apply": Outcome(0.0, "ok", "The patch did not apply"),
    "generated": UNRESOLVED,
}


def read(files: Sequence[Path]) -> Log:
    reports = {path: load(path, dict[str, Any]) for path in files}
    parts = [_part(path, report) for path, report in reports.items()]
    # Reports with no instance in common are the pieces of one run.
    models = grouped(parts, lambda part: part.aliases[0] or str(part.files[0].parent))
    for pieces in models.values() if overlap(parts) else [parts]:
        if len(pieces) > 1 and not overlap(pieces):
            shared = {piece.aliases[0] for piece in pieces}
            name = (shared.pop() if len(shared) == 1 else "") or folder_name(pieces[0].files[0].parent)
            for piece in pieces:
                piece.name = name
    evaluated = {each.case for part in parts for each in part.executions}
    for part, report in zip(parts, reports.values(), strict=True):
        if left := tuple(sorted(set(map(str, items(report.get("submitted_ids")))) - evaluated)):
            message = f"{len(left):,} of the submitted instances have no outcome in the report, and are not counted."
            part.findings = (Finding("unfinished-run", "warning", message, left),)
    return assemble("SWE-bench", parts, default_score="resolved", benchmark_slice="repository")


def _part(path: Path, report: dict[str, Any]) -> Part:
    if not report.keys() & {"generated", "unresolved_ids", "completed_ids"}:
        raise PairsightError(
            "lists the resolved SWE-bench instances but not the unresolved ones, so the cases are unknown",
            file=path,
            hint="Use the report that `swebench.harness.run_evaluation` writes, or a table with a row per instance.",
        )
    outcomes: dict[str, Outcome] = {}
    for name, outcome in LISTS.items():
        for instance in items(report.get(name)):
            outcomes.setdefault(str(instance), outcome)

    def detail(instance: str) -> Detail:
        outcome = outcomes[instance]
        return Detail(
            str(path),
            instance,
            raw=readable({"listed in": [name for name, ids in report.items() if instance in items(ids)]}),
            input=instance,
            explanation=paragraphs(outcome.meaning, dig(report, "failure_reasons", instance)),
            error="" if outcome.status == "ok" else outcome.meaning,
        )

    executions = [
        Execution(
            run="",
            case=instance,
            file=str(path),
            position=instance,
            scores={"resolved": outcome.resolved},
            status=outcome.status,
            metadata={"repository": instance.rpartition("-")[0] or instance},
        )
        for instance, outcome in outcomes.items()
    ]
    model, _, run_id = stem(path).rpartition(".")  # the harness names a report MODEL.RUN_ID.json
    total = report.get("total_instances")
    return Part(
        _submission(path) if stem(path) == "results" else stem(path),
        (path,),
        executions,
        {str(path): detail},
        configuration={"harness": "SWE-bench"},
        cases=total if isinstance(total, int) else None,
        aliases=(model, run_id),
    )


def _submission(path: Path) -> str:
    """The leaderboard keeps each report as SUBMISSION/results/results.json."""
    folder = path.resolve().parent
    return folder.parent.name if folder.name == "results" else folder.name
