"""Two runs as the readers hand them to the analysis: narrow arrays, with long text left in the files."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from pairsight.core.detail import Detail
from pairsight.core.finding import Finding

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Hashes = NDArray[np.uint64]
Mask = NDArray[np.bool_]

Role = Literal["baseline", "candidate"]
BOTH: tuple[Role, Role] = ("baseline", "candidate")
OK, ERROR, TIMEOUT = 0, 1, 2
STATUS_NAMES = ("ok", "error", "timeout")


class Coded(Struct, frozen=True):
    """A text column as indexes into its sorted distinct values; -1 is empty."""

    codes: Ints
    labels: Sequence[str]


@dataclass(frozen=True)
class Executions:
    """One run's executions as parallel arrays, sorted by case and then repeat, whatever the files' order.

    An optional column is None when the run has no value for it at all. Within a column, NaN or 0 (a hash) is empty.
    """

    row: Ints  # the handle that Store.details takes
    case: Ints  # index into Results.case_ids
    repeat: Coded  # numbers sort as numbers; with no repeat field, "1", "2", ... in an order set by content
    score: Floats  # as recorded: the analysis decides what an error without a score is worth
    status: NDArray[np.int8]  # OK, ERROR or TIMEOUT
    latency: Floats | None = None  # seconds
    cost: Floats | None = None
    tokens: Floats | None = None
    retries: Floats | None = None
    time: Floats | None = None  # Unix seconds
    cached: Mask | None = None  # the harness says that it reused a stored answer
    output: Hashes | None = None
    item: Mapping[str, Hashes] = field(default_factory=dict)  # "input", "expected" or "hash"; never a rendered prompt
    grader: Coded | None = None
    model: Coded | None = None
    truth: Coded | None = None
    prediction: Coded | None = None
    other_scores: Mapping[str, Floats] = field(default_factory=dict)


class HarnessExclusion(Struct, frozen=True):
    """An execution that someone excluded in the harness. Its row holds the score from before, if that is known."""

    case: str
    repeat: str
    author: str
    reason: str


@dataclass(frozen=True)
class Run:
    name: str  # differs between the two runs
    format: str
    files: tuple[Path, ...]  # every file that the result depends on, sorted
    executions: Executions
    mapping: Mapping[str, str]  # role ("case", "score", "group", ...) to the field that fills it
    has_repeat_field: bool = False
    configuration: Mapping[str, str] = field(default_factory=dict)  # flat: "model", "temperature", "harness", ...
    declared_repeats: int | None = None
    declared_cases: int | None = None
    exclusions: tuple[HarnessExclusion, ...] = ()


@dataclass(frozen=True)
class SliceField:
    """Which cases hold which values, as distinct (case, value) pairs: a list of tags puts a case in several slices."""

    name: str
    values: Sequence[str]
    case: Ints
    value: Ints
    declared: bool  # named by the plan's slice or critical, under the name that the plan uses
    benchmark: bool = False  # the benchmark's own tasks or repositories


class Store(Protocol):
    """The way back to the files, for what the arrays leave out. Safe to call from any thread."""

    def details(self, rows: Sequence[int]) -> list[Detail]:
        """The text of these executions, in the order given."""

    def search(self, text: str) -> Ints:
        """The cases whose input, expected answer or output holds this text, in any letter case."""

    def matching(self, name: str, value: str) -> Ints:
        """The cases with an execution whose field has this value, for fields that are not slices."""

    def rerun(self, role: Role, path: Path) -> Run:
        """Read a rerun of some of one run's cases, with the same case indexes and with rows that `details` takes."""

    def prepare(self) -> None:
        """Do the slow work that makes `details` and `search` instant. The app calls it in the background."""

    def changed_files(self, reruns: Iterable[Run] = ()) -> list[Path]:
        """The runs' and these reruns' files that were changed, added or removed since they were read. Cheap."""


@dataclass(frozen=True, eq=False)
class Results:
    baseline: Run
    candidate: Run
    case_ids: Sequence[str]  # sorted; every case of either run
    store: Store
    groups: Coded | None = None  # one per case, never empty
    weights: Floats | None = None  # one per case, positive
    slices: tuple[SliceField, ...] = ()
    score_is_resource: bool = False  # cost, latency or tokens: unbounded and lower-is-better
    score_choices: tuple[str, ...] = ()  # what --score could name
    group_choices: tuple[str, ...] = ()  # what --group could name
    hash_scheme: str = ""  # hashes from another scheme (another DuckDB, perhaps) cannot be compared with these
    findings: tuple[Finding, ...] = ()
    memo: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)  # the analysis's work between edits

    def run(self, role: Role) -> Run:
        return self.baseline if role == "baseline" else self.candidate

    @cached_property
    def case_index(self) -> dict[str, int]:
        return dict(zip(self.case_ids, range(len(self.case_ids)), strict=True))
