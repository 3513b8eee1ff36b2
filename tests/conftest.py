import json
from typing import NamedTuple

import pytest
from click.testing import CliRunner

from pairsight.core import compare
from tests.runs import pair


class Done(NamedTuple):
    code: int
    out: str
    error: str

    @property
    def json(self):
        assert self.out, self.error
        return json.loads(self.out)


@pytest.fixture
def cli():
    """Run the command in this process."""
    from pairsight.tui.cli import pairsight

    def run(*words):
        done = CliRunner().invoke(pairsight, [str(word) for word in words], prog_name="pairsight")
        assert "fault in pairsight" not in done.stderr
        return Done(done.exit_code, done.stdout, done.stderr)

    return run


@pytest.fixture
def compared(tmp_path):
    """Compare two lists of rows."""
    return lambda baseline, candidate, **options: compare(*pair(tmp_path, baseline, candidate), **options)
