"""The routes that mean something to code. Any other only names a team."""

from collections.abc import Iterable

from casewright_support.types.matters import Matter, Understanding

ORDER = "order"
QUESTION = "question"
OTHER = "other"
"""No route clearly fits."""
NONE = "none"
"""Nobody need see it."""

BUILT_IN_ROUTES = ("account", "billing", "bug", "complaint", ORDER, QUESTION)

_ROUTE_OF = {
    Matter.COMPLAINT: "complaint",
    Matter.ACCOUNT: "account",
    Matter.PRIVACY: "account",
    Matter.BILLING: "billing",
    Matter.BUG: "bug",
    Matter.QUESTION: QUESTION,
    Matter.THANKS: NONE,
    Matter.AUTOMATIC: NONE,
    Matter.OTHER: OTHER,
}


def route_for(about: Understanding) -> str | None:
    """The built-in route of its main matter."""
    return _ROUTE_OF.get(about.matters[0], ORDER) if about.matters else None


def spelling(route: str, routes: Iterable[str]) -> str | None:
    """The route as the desk spells it, if the desk has it."""
    return next((each for each in routes if each.casefold() == route.casefold()), None)
