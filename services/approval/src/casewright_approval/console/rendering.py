"""Turns templates into pages. Every value is escaped, and no page may run inline code."""

from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING, Any

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse

from casewright_approval.service_clients import segment
from casewright_contracts.narration import in_words
from casewright_contracts.reasons import IN_WORDS
from casewright_runtime.clock import now

if TYPE_CHECKING:
    from jinja2 import Environment

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    text = _templates().get_template(template).render({"me": None, **values}, request=request)
    return HTMLResponse(text, status, HEADERS)


def fill(template: str, /, **values: Any) -> str:
    """A document that stands by itself, outside the console's frame."""
    return _templates().get_template(template).render(values)


def see_other(path: str) -> RedirectResponse:
    """The answer to a form, so that reloading the page does not send it again."""
    return RedirectResponse(path, 303, HEADERS)


def when(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%d %b %Y, %H:%M} UTC".lstrip("0")


def from_now(moment: datetime) -> str:
    seconds = (moment - now()).total_seconds()
    for unit, size in _UNITS:
        if abs(seconds) >= size:
            count = round(abs(seconds) / size)
            span = f"{count} {unit}{'s' * (count > 1)}"
            return f"in {span}" if seconds > 0 else f"{span} ago"
    return "within a minute" if seconds > 0 else "just now"


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("casewright_approval.console"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        when=when, from_now=from_now, words=in_words, segment=segment, reason=IN_WORDS.get
    )
    templates.tests["past"] = lambda moment: moment <= now()
    return templates
