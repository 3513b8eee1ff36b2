"""pairsight demo"""

import shutil
import tempfile
from importlib.resources import files
from pathlib import Path

import click

from pairsight.tui.cli.options import author_option, command
from pairsight.tui.cli.review import show


@command(example="pairsight demo\npairsight demo my-sample")
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
@author_option
def demo(folder: Path | None, author: str | None) -> int:
    """Open a sample review of synthetic results.

    It is a throwaway copy, unless you name a new FOLDER to keep it in.
    """
    from pairsight.core.record.folder import Record

    with tempfile.TemporaryDirectory(prefix="pairsight-") as scratch:
        folder = folder or Path(scratch, "sample")
        if not (folder / "plan.yaml").exists():
            shutil.copytree(str(files("pairsight.sample_runs") / "assistant"), folder, copy_function=shutil.copyfile)
            Record.read(folder).amended({}, "sample")
        return show([str(folder)], {}, author)
