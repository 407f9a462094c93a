"""The routes that mean something to code. Any other only names a team."""

from collections.abc import Iterable

ORDER = "order"
QUESTION = "question"
OTHER = "other"


def spelling(route: str, routes: Iterable[str]) -> str | None:
    """The route as the desk spells it, if the desk has it."""
    return next((each for each in routes if each.casefold() == route.casefold()), None)
