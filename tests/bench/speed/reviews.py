"""Review folders in a known state, and the jobs that run commands on them."""

import shutil
import subprocess
from functools import cache, partial
from pathlib import Path

from tests.bench.speed.inputs import Input
from tests.bench.speed.product import PAIRSIGHT
from tests.bench.speed.timing import Failure, Job

AUTHOR = "benchmark"
WHY = ("--reason", "to time it", "--author", AUTHOR)
EXCLUDE = ("--rule", "invalid-fixture", *WHY)
APPROVE = ("--action", "collect-more", *WHY)


def command(source: Input, name: str, *arguments: str) -> Job:
    """The command on a fresh copy of an approved review in which case-0 is excluded."""
    folder = _beside(source, "review")

    def before():
        shutil.rmtree(folder, ignore_errors=True)
        if name != "init":
            shutil.copytree(_approved(source), folder)

    return Job(f"{name} on {source.name}", (PAIRSIGHT, name, str(folder), *arguments), source, before=before)


def opening(source: Input, events: int) -> Job:
    folder = _beside(source, f"{events}-events")
    before = partial(_fill, source, folder, events)
    return Job(f"review with {events} events", (PAIRSIGHT, "compare", str(folder), "--json"), source, before=before)


def _beside(source: Input, name: str) -> Path:
    """Reviews stand at one depth, so that the relative paths in a copied plan still hold."""
    return source.folder.parent / "reviews" / f"{source.name}-{name}"


def _run(*arguments: object) -> None:
    process = subprocess.run([PAIRSIGHT, *map(str, arguments)], capture_output=True, text=True)
    if process.returncode:
        raise Failure(f"could not prepare the review: {process.stderr[-400:]}")


def _start(source: Input, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    _run("init", folder, *source.arguments, "--author", AUTHOR)


@cache
def _approved(source: Input) -> Path:
    folder = _beside(source, "approved")
    _start(source, folder)
    _run("exclude", folder, "case-0", *EXCLUDE)
    _run("approve", folder, *APPROVE)
    return folder


@cache
def _fill(source: Input, folder: Path, events: int) -> None:
    """One event a case: six in ten mark it seen, two label it, one adds a note and one excludes it."""
    from pairsight.core.record.events import AddNote, Exclude, MarkSeen, SetLabel
    from pairsight.core.record.folder import Record

    _start(source, folder)
    if not events:
        return
    cases = [f"case-{number % source.shape.cases}" for number in range(events)]
    digests = _label_digests(source, cases)
    kinds = [
        *[lambda case: MarkSeen((case,), True)] * 6,
        *[lambda case: SetLabel("noise", ((case, digests[case]),))] * 2,
        lambda case: AddNote((case,), "Worth a second look."),
        lambda case: Exclude("invalid-fixture", "The expected answer is wrong.", (case,)),
    ]
    drafts = [kinds[number % len(kinds)](case) for number, case in enumerate(cases)]
    Record.read(folder).extended(AUTHOR, *drafts).written()


def _label_digests(source: Input, cases: list[str]) -> dict[str, str]:
    """What a label must hold so as not to have lapsed, taken from one real label on all the cases."""
    from pairsight.core.record.events import SetLabel
    from pairsight.core.record.folder import Record
    from pairsight.core.review import Review

    folder = _beside(source, "labelled")
    _start(source, folder)
    review = Review.open([str(folder)], author=AUTHOR)
    review.label(cases, "noise")
    review.close()
    return dict(Record.read(folder).journal.every(SetLabel)[0].digests)
