"""What a source holds, for someone who has yet to choose its runs or fields."""

from dataclasses import dataclass
from pathlib import Path

from pairsight.core.errors import AmbiguityError, PairsightError
from pairsight.core.plan import Plan
from pairsight.core.readers import load, scores, selection
from pairsight.core.readers.columns import Columns
from pairsight.core.readers.engine import Engine
from pairsight.core.results import Results

MAIN_ROLES = ("case", "repeat", "score", "group", "run", "status", "latency", "cost", "input", "expected", "output")


@dataclass(frozen=True)
class Description:
    """`results` is the source's only run, or the one picked. Without it, `question` says what is to be settled."""

    format: str
    files: tuple[Path, ...]
    records: int
    runs: tuple[str, ...]
    fields: tuple[str, ...]
    mapping: dict[str, str]
    results: Results | None
    question: AmbiguityError | None


def describe(source: object, plan: Plan, engine: Engine | None = None) -> Description:
    """A question that a comparison would put to the user is returned, not raised."""
    engine = engine or Engine()
    with engine.task():
        columns = load.open_source(source, "results", plan, engine)
        log = columns.source.log
        names = selection.run_names(columns, plan)
        run = selection.whole(columns, plan, "baseline", None)
        tables = [table for place, table in enumerate(columns.source.tables) if place not in columns.source.companions]
        fields = [*(scores.choices(run) if log else ()), *run.fields]
        results, question = None, None
        try:
            results = load.single_run(columns, plan, plan.baseline)
        except AmbiguityError as asked:
            question = asked
            names = [] if asked.option == "score" and not log and asked.choices[0] in names else names
        files = (
            [file for facts in log.runs.values() for file in facts.files] if log else [table.file for table in tables]
        )
        return Description(
            format=", ".join(sorted({table.format for table in tables})),
            files=tuple(sorted(set(files))),
            records=len(run.rows),
            runs=(results.baseline.name,) if results and not plan.baseline else tuple(names),
            fields=tuple(dict.fromkeys(fields)),
            mapping=dict(results.baseline.mapping) if results else _likely_mapping(columns, plan, names),
            results=results,
            question=question,
        )


def _likely_mapping(columns: Columns, plan: Plan, names: list[str]) -> dict[str, str]:
    """The mapping of the first run; or, if that too raises a question, the fields that each role might take."""
    name = plan.baseline if plan.baseline in names else next(iter(names), None)
    try:
        return dict(load.single_run(columns, plan, name).baseline.mapping)
    except PairsightError:
        columns.source.engine.check()
        run = selection.whole(columns, plan, "baseline", name)
        return {
            role: " or ".join(run.shown([field]) for field in found)
            for role in MAIN_ROLES
            if (found := run.roles[role])
        }
