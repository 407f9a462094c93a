"""The report: one HTML file with no script, which loads nothing from anywhere."""

from collections.abc import Sequence
from datetime import UTC, datetime

from casewright_evaluation import plots, wording
from casewright_evaluation.scores import Score


def html(title: str, scores: Sequence[Score], breaches: Sequence[str]) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    pages = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    return pages.get_template("report.html").render(
        title=title,
        scores=scores,
        breaches=breaches,
        wording=wording,
        plots=plots,
        made=datetime.now(UTC),
    )
