"""One HTML file that needs nothing else: no script, and nothing loaded from anywhere."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from casewright_cli.reports.pictures import Picture, Pictures
from casewright_cli.views import teams
from casewright_cli.views.runs import outcome, source_of, style_of, why
from casewright_contracts.narration import in_words
from casewright_contracts.panels import CaseText
from casewright_contracts.result_parts import parts_of
from casewright_contracts.values import Json

# What needs a person comes first.
_URGENCY = {"red": 0, "yellow": 1}


def write_html(
    path: Path, runs: Sequence[Json], title: str, pictures: Pictures, texts: Mapping[str, CaseText]
) -> None:
    from jinja2 import Environment, PackageLoader

    pages = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"in_words": in_words, "style": style_of, "why": why, "source": source_of}
    pages.filters |= {
        "parts": parts_of,
        "picture": lambda page: pictures.drawn.get(Picture.of(page)),
        "sections": teams.sections,
        "label": teams.label,
        "unresolved": teams.unresolved,
    }
    by_outcome: dict[str, list[Json]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: _URGENCY.get(style_of(run), len(_URGENCY))):
        by_outcome[outcome(run)].append(run)
    stream = pages.get_template("report.html").stream(
        title=title,
        total=len(runs),
        texts=texts,
        by_outcome=by_outcome,
        made=datetime.now(UTC),
        left_out=pictures.left_out,
    )
    stream.dump(str(path), encoding="utf-8", errors="replace")
