"""The real program on a real pseudo-terminal."""

import os
import re
import select
import struct
import subprocess
import sys

import pytest

from pairsight.core.opening import open_review
from tests import runs
from tests.tui.driving import PATIENCE

pty, fcntl, termios = (pytest.importorskip(name) for name in ("pty", "fcntl", "termios"))
PAIRSIGHT = (sys.executable, "-c", "from pairsight.tui.cli import main; main()")
STYLING = re.compile(r"\x1b\[[0-9;]*m")


def hostile(name):
    return f"{name}\x1b]0;owned\x07\x1b[5i\x9b5i\u202e[/INST][@click=app.quit]x[/]"


def spelled_out(name):
    return name + r"\x1b]0;owned\x07\x1b[5i\x9b5i\u202e[/INST][@click=app.quit]x[/]"


class Terminal:
    def __init__(self, *arguments, pager="cat"):
        self.keyboard, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 240, 0, 0))
        command = [*PAIRSIGHT, *arguments]
        environment = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
        environment |= {"TERM": "xterm-256color", "PAGER": pager, "PYTHONUTF8": "1"}
        self.process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
        os.close(theirs)
        self.received, self._read_up_to = b"", 0

    def expect(self, words, after=""):
        """Wait for the words to be shown after these keys or, with none, after the last words expected."""
        if after:
            self._read_up_to = len(self._shown)
            os.write(self.keyboard, after.encode())
        while (found := self._shown.find(words, self._read_up_to)) < 0:
            assert select.select([self.keyboard], [], [], PATIENCE)[0], f"Never saw {words}"
            self.received += os.read(self.keyboard, 1 << 16)
        self._read_up_to = found

    @property
    def _shown(self):
        return STYLING.sub("", self.received.decode(errors="ignore"))


def test_escape_sequences_and_markup_reach_the_terminal_only_as_visible_text(here):
    text = {"case_id": lambda case: hostile(f"id{case}"), "input": hostile("input"), "run": hostile("run")}
    baseline = runs.rows([1] * 6, output=hostile("old"), topic=lambda case: hostile(f"topic{case % 2}"), **text)
    candidate = [row | {"score": 0, "output": hostile("new"), "run": "other"} for row in baseline]
    files = runs.pair(here, baseline, candidate)
    review = here / "review"
    subprocess.run([*PAIRSIGHT, "init", review, *files], check=True)
    with open_review([str(review)], author=hostile("author")) as record:
        record.exclude(record.target(cases=[hostile("id5")]), "harness-bug", hostile("reason"))

    terminal = Terminal(str(review), "--author", "reviewer")
    try:
        terminal.expect("Disagreements")
        terminal.expect(spelled_out("new"), after="\r")
        terminal.expect("---- raw record", after="o")
        terminal.expect("Disagreements")
        terminal.expect("Seen: " + spelled_out("id0"), after="m")
        terminal.expect("Gate", after="1")
        terminal.expect(spelled_out("topic0"), after="4")
        terminal.expect("Log, newest first", after="5")
        terminal.expect(spelled_out("reason"), after="j")
        terminal.expect("\x1b[?1049l", after="q")
        assert terminal.process.wait(PATIENCE) == 0
    finally:
        terminal.process.kill()
        os.close(terminal.keyboard)
    for sequence in ("\x1b]0;owned", "owned\x07", "\x1b[5i", "\x9b", "\u202e"):
        assert sequence not in terminal.received.decode(errors="replace")


@pytest.mark.parametrize("in_pager", [False, True])
def test_the_app_leaves_when_its_terminal_is_closed_without_a_signal(sample, in_pager):
    terminal = Terminal(str(sample), "--author", "reviewer", pager="cat; cat <&2")
    try:
        terminal.expect("Disagreements")
        terminal.expect("Seen", after="m")
        if in_pager:
            terminal.expect("Repeats", after="g\r")
            terminal.expect("---- raw record", after="o")
        os.close(terminal.keyboard)
        terminal.process.wait(PATIENCE)
    finally:
        terminal.process.kill()
    with open_review([str(sample)]) as review:
        assert review.state.seen == {"e-bike-03"}


def test_the_demo_starts_from_a_recorded_plan(here):
    subprocess.run([*PAIRSIGHT, "demo", "kept"], check=True, capture_output=True)
    with open_review(["kept"]) as review:
        assert not review.notices
