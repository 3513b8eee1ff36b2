"""A case's repeats as one short string, readable without colour."""

from pairsight.core.analysis.cases import Attempt, CaseTable
from pairsight.core.results import Role

GLYPHS = {"pass": "●", "partial": "◐", "fail": "○", "error": "!", "missing": "?", "set aside": "x"}
LEGEND = "  ".join(f"{glyph} {meaning}" for meaning, glyph in GLYPHS.items())


def glyph(attempt: Attempt) -> str:
    if attempt.state != "counted":
        return GLYPHS["set aside"]
    return GLYPHS["error" if attempt.status != "ok" and attempt.result != "pass" else attempt.result]


def glyphs(table: CaseTable, case: int, role: Role) -> str:
    return "".join(map(glyph, table.history(case, role))) + GLYPHS["missing"] * table.missing(case, role)
