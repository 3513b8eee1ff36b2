"""From one or two sources to paired runs: the steps, in order."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pairsight.core.errors import AmbiguityError, PairsightError
from pairsight.core.plan import Plan
from pairsight.core.readers import coding, duplicates, executions, groups, identity, runs, scores, selection, slices
from pairsight.core.readers.columns import HASH_SCHEME, ROW, Columns
from pairsight.core.readers.engine import Engine
from pairsight.core.readers.formats.table import Field
from pairsight.core.readers.rows import RunRows
from pairsight.core.readers.source import Source
from pairsight.core.readers.store import FileStore
from pairsight.core.results import BOTH, Results, Role, Run

READING = frozenset(
    """baseline candidate run encoding case repeat score candidate_score group weight slice field truth prediction
    critical repeats""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Description:
    """`results` is the source's only run, or the one picked. `problem` says why there is none, or no full mapping."""

    format: str
    files: tuple[Path, ...]
    records: int
    runs: tuple[str, ...]
    fields: tuple[str, ...]
    mapping: dict[str, str]
    results: Results | None = None
    problem: PairsightError | None = None


def load(sources: Sequence[object], plan: Plan, engine: Engine | None = None) -> Results:
    """Read two runs from one or two sources, each a file, a folder, a glob, a DataFrame or an Arrow table."""
    if len(sources) not in (1, 2) or len(plan.candidate) > 1:
        raise PairsightError(
            "A comparison has two runs.", hint="Give a baseline and a candidate, or one path with both."
        )
    engine = engine or Engine()
    with engine.task():
        if len(sources) == 1:
            return _results(selection.from_one(_open(sources[0], "results", plan, engine), plan), plan)
        first = _open(sources[0], "baseline", plan, engine)
        second = first if _is_same(*sources) else _open(sources[1], "candidate", plan, engine)
        return _results(selection.from_two([first, second], plan), plan)


def load_one(source: object, plan: Plan, engine: Engine | None = None) -> Results:
    """A single run, which `plan.baseline` picks, as both the baseline and the candidate."""
    engine = engine or Engine()
    with engine.task():
        return _one(_open(source, "results", plan, engine), plan, plan.baseline)


def describe(source: object, plan: Plan, engine: Engine | None = None) -> Description:
    """What a source holds. A question that a comparison would put to the user is returned, not raised."""
    engine = engine or Engine()
    with engine.task():
        columns = _open(source, "results", plan, engine)
        opened = columns.source
        found = selection.run_names(columns, plan)
        results, problem = None, None
        try:
            results = _one(columns, plan, plan.baseline)
        except AmbiguityError as question:
            problem = question
        mapping = dict(results.baseline.mapping) if results else _likely_mapping(columns, plan, found)
        files = [file for facts in opened.log.runs.values() for file in facts.files] if opened.log else []
        run = selection.whole(columns, plan, "baseline", None)
        return Description(
            format=", ".join(sorted({table.format for table in opened.tables})),
            files=tuple(sorted(set(files or (table.file for table in opened.tables)))),
            records=int(columns.starts[-1]),
            runs=(results.baseline.name,) if results and not plan.baseline else tuple(found),
            fields=tuple(dict.fromkeys([*(scores.choices(run) if opened.log else ()), *run.fields])),
            mapping=mapping,
            results=results,
            problem=problem,
        )


def _likely_mapping(columns: Columns, plan: Plan, found: Sequence[str]) -> dict[str, str]:
    """The mapping of the first run; or, if that too raises a question, the fields that each role might take."""
    name = plan.baseline or next(iter(found), None)
    try:
        return dict(_one(columns, plan, name).baseline.mapping)
    except PairsightError:
        columns.source.engine.check()
        run = selection.whole(columns, plan, "baseline", name)
        roles = ("case", "repeat", "score", "group", "run", "status", "latency", "cost", "input", "expected", "output")
        return {role: " or ".join(run.shown([field]) for field in run.roles[role]) for role in roles if run.roles[role]}


def _open(source: object, frame_name: str, plan: Plan, engine: Engine) -> Columns:
    return Columns(Source(source, frame_name, plan.encoding, engine))


def _is_same(first: object, second: object) -> bool:
    if isinstance(first, str | os.PathLike) and isinstance(second, str | os.PathLike):
        return Path(first) == Path(second)
    return first is second


def _one(columns: Columns, plan: Plan, name: str | None) -> Results:
    run = selection.whole(columns, plan, "baseline", name)
    if name is None and not run.roles["score"] and len(found := selection.run_names(columns, plan)) > 1:
        cause = f"Any of {len(found)} runs or columns could be meant. If they are scores of one run, use --score."
        raise AmbiguityError(cause, option="baseline", choices=found, file=columns.source.path)
    return _results([selection.pick(run, name, among_files=True)], plan)


def _settled(found: Sequence[RunRows], plan: Plan) -> list[RunRows]:
    """Given their case fields: the runs with one row for each execution, and a score."""
    for run in found:
        selection.require_one_run(run)
    found = [scores.one_row_each(run) for run in found]
    scores.choose(found, plan)
    for run in found:
        identity.require_no_restart(run)
        duplicates.check(run, found, plan)
    return found


def _results(found: Sequence[RunRows], plan: Plan) -> Results:
    found = _settled(identity.identified(found), plan)
    identity.require_pairs(found[0], found[-1])
    cases = coding.shared([run.cases for run in found])
    pairing = groups.Pairing(found, [each.codes for each in cases], cases[0].labels)
    case_groups, findings = groups.groups(pairing)
    weights = groups.weights(pairing)
    store = FileStore(_Reruns(found, pairing.ids, plan).read)
    handles = store.add(found, pairing.cases)
    built = [executions.build(*each) for each in zip(found, pairing.cases, handles, strict=True)]
    if ROW in found[0].case_fields:
        groups.require_same_truth(pairing, built)
    sliced = slices.slices(pairing, plan)
    finished = [runs.finish(*each) for each in zip(found, runs.distinct_names(found), built, handles, strict=True)]
    for run in found:
        findings += [*run.findings, *(facts.findings if (facts := runs.facts(run)) else ())]
    for run in found:
        run.columns.release()
    return Results(
        baseline=finished[0],
        candidate=finished[-1],
        case_ids=pairing.ids,
        store=store,
        groups=case_groups,
        weights=weights,
        slices=sliced,
        score_is_resource=not plan.truth and scores.is_resource(found[0]),
        score_choices=tuple(filter(set(scores.choices(found[-1])).__contains__, scores.choices(found[0]))),
        group_choices=slices.group_choices(pairing, sliced),
        hash_scheme=HASH_SCHEME,
        findings=tuple(dict.fromkeys(findings)),
    )


class _Reruns:
    """Reads a rerun the way that its run was read."""

    def __init__(self, found: Sequence[RunRows], case_ids: Sequence[str], plan: Plan) -> None:
        self._engine = found[0].source.engine
        self._case_ids = case_ids
        self._plan = plan
        self._originals: dict[Role, tuple[str, tuple[Field, ...], str]] = {
            side: (run.name, run.case_fields, "" if run.wide else scores.name(run))
            for side, run in zip(BOTH, (found[0], found[-1]), strict=True)
        }

    def read(self, store: FileStore, side: Role, path: Path) -> Run:
        name, case_fields, score = self._originals[side]
        if ROW in case_fields:
            raise PairsightError("Cases that are paired by position cannot be rerun.", file=path, hint="Give them ids.")
        with self._engine.task():
            columns = _open(path, "rerun", self._plan, self._engine)
            plan = self._plan
            known = name in selection.run_names(columns, replace(plan, baseline=name or None))
            run = selection.whole(columns, plan, side, name if known else None)
            if score and score in scores.choices(run):
                plan = replace(plan, score=score, candidate_score=None)
                run = selection.whole(columns, plan, side, name if known else None)
            run = selection.pick(run, name if known else None)
            same_fields = all(map(run.has, case_fields))
            (run,) = _settled(
                [replace(run, case_fields=case_fields)] if same_fields else identity.identified([run]), plan
            )
            places = {case: index for index, case in enumerate(self._case_ids)}
            cases = coding.mapped(run.cases, lambda case: places.get(case, -1), np.int64)
            if len(unknown := np.flatnonzero(cases < 0)):
                cause = f"Case {run.case_at(unknown[0])} is in neither run."
                raise run.fault(unknown[0], cause, "A rerun holds only cases of the comparison.")
            (handle,) = store.add([run], [cases])
            return runs.finish(run, run.name or columns.source.name, executions.build(run, cases, handle), handle)
