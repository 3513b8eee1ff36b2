"""The benchmark's inputs. Each is written on first use and kept, until its shape or its writer changes."""

import hashlib
import inspect
import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from tests.bench.speed import executions
from tests.bench.speed.executions import RUNS, Shape

ROOT = Path(__file__).resolve().parents[3]
KEPT = ROOT / ".bench"
READ_BYTES = 1 << 20


@dataclass(frozen=True)
class Input:
    name: str
    shape: Shape
    write: Callable
    suffix: str = ""
    options: tuple[str, ...] = ()  # what pairsight needs to be told about these files
    both_runs_in_one: bool = False
    plain_scores: bool = True  # whether the files hold the generator's pass or fail scores

    def divided(self, factor: int, dimensions: tuple[str, ...] = ("cases",)) -> "Input":
        return replace(self, name=f"{self.name}-by-{factor}", shape=self.shape.divided(factor, dimensions))

    @property
    def folder(self) -> Path:
        return KEPT / self.name

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(self.folder / (name + self.suffix) for name in (("runs",) if self.both_runs_in_one else RUNS))

    @property
    def arguments(self) -> tuple[str, ...]:
        return (*map(str, self.paths), *self.options)

    @property
    def megabytes(self) -> float:
        return sum(path.stat().st_size for path in self._files()) / 1e6

    @property
    def difference(self) -> float | None:
        """The right answer, from the generator and not from the files."""
        return self._note()["difference"] if self.plain_scores else None

    def make(self) -> None:
        if self._note().get("recipe") == self._recipe():
            return
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        databases = [executions.connect(self.shape, run) for run in RUNS]
        for database, path in zip(databases, self.paths, strict=False):
            self.write(database, self.shape, path)
        means = [database.execute("SELECT avg(score) FROM executions").fetchall()[0][0] for database in databases]
        self._note_path.write_text(json.dumps({"recipe": self._recipe(), "difference": means[1] - means[0]}))

    def warm(self) -> None:
        """Read every byte, so that whoever is timed first does not pay for the disk."""
        for path in self._files():
            with path.open("rb") as stream:
                while stream.read(READ_BYTES):
                    pass

    def _files(self) -> list[Path]:
        return [path for path in self.folder.rglob("*") if path.is_file() and path != self._note_path]

    @property
    def _note_path(self) -> Path:
        """Written last, so that an interrupted input is written again."""
        return self.folder / ".written"

    def _note(self) -> dict:
        return json.loads(self._note_path.read_text()) if self._note_path.exists() else {}

    def _recipe(self) -> str:
        writer = inspect.getsource(inspect.getmodule(self.write))
        return hashlib.sha256(f"{self.shape}{executions.query(self.shape, RUNS[0])}{writer}".encode()).hexdigest()
