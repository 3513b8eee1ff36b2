"""Markdown tables, and thresholds that decide the exit status."""

from collections.abc import Iterable, Sequence


class Report:
    def __init__(self) -> None:
        self.checks: list[tuple[str, float, str, bool]] = []

    def table(self, title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        print(f"\n## {title}\n\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
        for row in rows:
            cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
            print("| " + " | ".join(cells) + " |", flush=True)

    def require(self, name: str, value: float, *, least: float | None = None, most: float | None = None) -> None:
        limits = [f"{word} {limit:g}" for word, limit in (("at least", least), ("at most", most)) if limit is not None]
        holds = (least is None or value >= least) and (most is None or value <= most)
        self.checks.append((name, value, ", ".join(limits), holds))

    def finish(self) -> int:
        rows = [(name, f"{value:.2f}", limits, "ok" if ok else "FAILED") for name, value, limits, ok in self.checks]
        self.table("Thresholds", ["Check", "Measured", "Required", ""], rows)
        return 0 if all(holds for *_, holds in self.checks) else 1
