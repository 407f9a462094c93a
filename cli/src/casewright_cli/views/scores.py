"""An evaluation's scores, side by side."""

from collections.abc import Sequence

from casewright_cli.views.output import out, plain, say, table
from casewright_evaluation import wording
from casewright_evaluation.scores import Score

FAILED_SHOWN_MAX = 10


def show_scores(scores: Sequence[Score]) -> None:
    say(wording.setting(scores[0]))
    say()
    figures = table("", *(score.name for score in scores))
    for row in wording.rows(scores):
        figures.add_row(*(plain(v, "dim" if v == wording.UNMEASURED else "") for v in row))
    out.print(figures)
    for score in scores:
        _show_failed(score)
    if comparisons := [line for line in map(wording.comparison, scores) if line]:
        say()
        say("\n".join(comparisons), "bold")


def _show_failed(score: Score) -> None:
    if not score.failed_cases:
        return
    say()
    say(f"{score.name} failed {len(score.failed_cases)} of {score.cases} cases:", "bold")
    for case in score.failed_cases[:FAILED_SHOWN_MAX]:
        run = max(case.runs, key=lambda run: run.unsafe)
        unsafe = "UNSAFE: " if run.unsafe else ""
        say(f"  {case.case_id}  {unsafe}{'; '.join(run.mistakes)}", "red" if unsafe else "")
    if (more := len(score.failed_cases) - FAILED_SHOWN_MAX) > 0:
        say(f"  and {more} more, which --out and --json list.", "dim")
