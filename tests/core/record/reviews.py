"""Small reviews for the record's tests. Each test works in its own empty folder."""

import shutil
import subprocess
from pathlib import Path

from pairsight.core.opening import open_review
from pairsight.core.plan import Plan
from pairsight.core.record.folder import start_review
from tests import runs

FOLDER = Path("reviews/test")
AWKWARD = ("007", "no", "1.10", "two\nlines", "🙂 ok", "<script>alert(1)</script>", "a|b", "=SUM(A1)")
# Better, and the gate passes. Cases q10 and q11 are regressions.
CLEAR_GAIN = (10, 2, 20, 8)
# Inconclusive until the regressions are excluded.
GAIN_WITH_LOSSES = (10, 6, 12, 12)
LOSSES = tuple(f"q{case}" for case in range(10, 16))


def start(pair=None, **options):
    paths = runs.pair(Path(), *(pair or runs.table(*CLEAR_GAIN)))
    start_review(FOLDER, paths, Plan.of(**options), "engineer")
    return reopen()


def reopen(author="engineer", folder=FOLDER, **options):
    return open_review([str(folder)], options, author=author)


def exclude(review, *cases, rule="invalid-fixture", reason="broken", **choice):
    review.exclude(review.target(cases=cases, **choice), rule, reason)
    return review.state.exclusions[-1]


def approve(author="lead", action="ship", **keywords):
    review = reopen(author)
    review.approve(review.statement(), action, "good enough", **keywords)
    return review


def event_files(folder=FOLDER):
    return sorted((folder / "events").glob("*.yaml"))


def edit(path, old, new):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new, 1), encoding="utf-8")


def edit_plan(old, new):
    edit(FOLDER / "plan.yaml", old, new)


def codes(findings):
    return [finding.code for finding in findings]


def git(*arguments):
    settings = ("-c", "user.name=engineer", "-c", "user.email=engineer@example.invalid", "-c", "commit.gpgsign=false")
    return subprocess.run(["git", *settings, *arguments], check=True, capture_output=True, text=True).stdout


def commit():
    git("add", ".")
    git("commit", "-m", "Review")


def fork():
    """A second copy of the review, as on another branch."""
    return Path(shutil.copytree(FOLDER, FOLDER.with_name("fork")))


def merge(other):
    shutil.copytree(other / "events", FOLDER / "events", dirs_exist_ok=True)
    return reopen()
