"""pairsight gate"""

from collections.abc import Mapping, Sequence

from pairsight.tui.cli.compare import opened, print_review_json
from pairsight.tui.cli.options import command, json_option, plan_options, source_argument
from pairsight.tui.cli.printing import paragraph


@command(example="pairsight gate baseline.jsonl candidate.jsonl --goal hold --margin 0.02")
@source_argument
@json_option
@plan_options
def gate(sources: Sequence[str], as_json: bool, options: Mapping[str, object]) -> int:
    """Exit 0 if the gate passes, and 1 if not."""
    review = opened(sources, options)
    if as_json:
        print_review_json(review)
    else:
        from pairsight.core.wording import verdict
        from pairsight.tui.cli.report import print_gate, print_verdict

        print_verdict(review.comparison)
        for line in (verdict.sentence(review.comparison), *verdict.alternatives(review.comparison)):
            paragraph(line)
        print_gate(review.comparison, review.notices)
    return 0 if review.comparison.gate.passed else 1
