"""The docs say what the product does."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pairsight.core import compare
from tests import command_reference

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "sample_runs/README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), flags=re.M | re.S)


def having(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.stem
    )


@pytest.fixture
def run(tmp_path):
    shutil.copytree(ROOT / "sample_runs", tmp_path / "sample_runs")
    (tmp_path / "gitconfig").write_text("[user]\nname = engineer\nemail = engineer@example.com\n")
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig"),
    }
    return lambda *words: subprocess.run(
        words, cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )


@having("sh")
def test_every_command_shown_runs(page, run):
    script = "".join(blocks(page, "sh")).replace("\\\n", " ")
    script = re.sub(r"^(.*?)\s+# exits (\d).*$", r"code=0; \1 || code=$?; test $code = \2", script, flags=re.M)
    done = run("bash", "-exo", "pipefail", "-c", script)
    assert done.returncode == 0, done.stderr[-2000:]


@having("python")
def test_every_python_example_runs(page, run):
    done = run(sys.executable, "-c", "".join(blocks(page, "python")))
    assert done.returncode == 0, done.stderr[-2000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), flags=re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_command_reference_is_current():
    assert command_reference.PAGE.read_text("utf-8") == command_reference.reference(), "Run make docs."


def test_every_json_key_is_documented():
    documented = set(re.findall(r"`(\w+)`", (ROOT / "docs/json.md").read_text("utf-8")))
    report = compare(ROOT / "sample_runs/assistant").to_dict()
    assert {*report, *report["counts"], *report["baseline"], *report["slices"][0], *report["gate"]} <= documented
