"""A short digest of each case's executions, to tell when a judgement was made about other ones."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from hashlib import blake2b

import numpy as np

from pairsight.core.analysis.edits import Replacement
from pairsight.core.record.events import Pairs
from pairsight.core.results import BOTH, Executions, Results


class Digests:
    """A digest is `outcomes:scheme:outputs`. Outputs are hashed by the reader, so they compare only within a scheme."""

    def __init__(self, results: Results, replacements: Sequence[Replacement] = ()) -> None:
        self._results = results
        self._replacements = replacements
        self._known: dict[str, str] = {}

    def of(self, cases: Iterable[str]) -> Pairs:
        return tuple((case, self._digest(case)) for case in cases)

    def changed(self, case: str, digest: str) -> bool:
        then, now = digest.split(":"), self._digest(case).split(":")
        return then != now if then[1:2] == now[1:2] else then[0] != now[0]

    def _digest(self, case: str) -> str:
        if case not in self._known:
            outcomes, outputs = [], []
            if (index := self._results.case_index.get(case)) is not None:
                for executions, starts in (*self._originals, *self._reruns.get(case, ())):
                    span = slice(starts[index], starts[index + 1])
                    outcomes.append(sorted(map(repr, _outcomes(executions, span))))
                    outputs.append([] if executions.output is None else sorted(executions.output[span].tolist()))
            self._known[case] = f"{_hash(outcomes)}:{self._scheme}:{_hash(outputs)}"
        return self._known[case]

    @cached_property
    def _scheme(self) -> str:
        return _hash(self._results.hash_scheme)[:6]

    @cached_property
    def _originals(self) -> list[tuple[Executions, list[int]]]:
        return [self._indexed(self._results.run(role).executions) for role in BOTH]

    @cached_property
    def _reruns(self) -> dict[str, list[tuple[Executions, list[int]]]]:
        by_case: dict[str, list[tuple[Executions, list[int]]]] = {}
        for replacement in self._replacements:
            indexed = self._indexed(replacement.rerun.executions)
            for case in {key.case for key in replacement.added}:
                by_case.setdefault(case, []).append(indexed)
        return by_case

    def _indexed(self, executions: Executions) -> tuple[Executions, list[int]]:
        """With the position at which each case's executions start."""
        return executions, np.searchsorted(executions.case, np.arange(len(self._results.case_ids) + 1)).tolist()


def _outcomes(executions: Executions, span: slice) -> Iterable[tuple[object, ...]]:
    """A classifier's executions have no score: its truth and prediction are the outcome."""
    columns: list[Sequence[object]] = [executions.status[span].tolist(), executions.score[span].tolist()]
    for coded in filter(None, (executions.truth, executions.prediction)):
        columns.append([coded.labels[code] if code >= 0 else None for code in coded.codes[span].tolist()])
    return zip(*columns, strict=True)


def _hash(value: object) -> str:
    return blake2b(ascii(value).encode(), digest_size=8).hexdigest()
