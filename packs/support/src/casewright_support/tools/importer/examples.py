"""Reading the past tickets that teach a desk's routes, or add to the examples of matters."""

from collections.abc import Iterator, Sequence
from functools import partial

from casewright_contracts.tools import Derived
from casewright_contracts.values import ID_LENGTH_MAX
from casewright_intake.columns import Column, Row
from casewright_intake.faults import Faults
from casewright_intake.tables import read_table
from casewright_intake.text import quoted
from casewright_intake.words import snake_case
from casewright_support.tools import router
from casewright_support.tools.built_in import built_in
from casewright_support.tools.importer.settings import Settings
from casewright_support.tools.learning import EXAMPLES_MAX, Example, key_of, usable
from casewright_support.tools.understanding import labelled
from casewright_support.types.matters import MATTER_FIELD, Matter

ROUTES_MAX = 500
MATTER_EXAMPLES_MAX = 4000

Examples = list[Example]

_TEXT = Column(
    "text", filled=True, long=True, hints=("body", "message", "utterance", "instruction")
)
_LABELS = ("route", "intent", "label", "category")
"""Headers for the route. Of several, the first here is taken."""


def read_examples(name: str, content: bytes, settings: Settings) -> tuple[Examples, Examples]:
    """`examples.csv` has up to 4,000 rows of `text,matter`, up to 12,000 of `text,route`, or both.

    The routes' header may also be `intent`, `label` or `category`. Of several, the first in that
    order is taken. A column `intent` that holds only names of matters counts as `matter`.
    """
    # The texts with their routes, and with their matters.
    labels = _LABELS[:1] if "route" in settings.layout.columns else _LABELS
    columns = (_TEXT, *map(Column, (MATTER_FIELD, *labels)))
    rows = read_table(name, content, columns, settings.layout_of(*columns))
    filled = [each for each in (MATTER_FIELD, *labels) if any(row.text(each) for row in rows)]
    # `intent` is what a result calls its matter.
    of_matters = [
        column
        for column in filled
        if column == MATTER_FIELD
        or (column == "intent" and all(_matter(row, column) for row in rows if row.text(column)))
    ]
    of_routes = [column for column in filled if column not in of_matters]
    faults = Faults(name)
    if not filled:
        message = "no row has a label. Head the columns `text,route` or `text,matter`."
        faults.add(None, message)
    routes = _routes(rows, of_routes[0], faults) if of_routes else []
    matters = _matters(rows, of_matters[0], faults) if of_matters else []
    faults.raise_any()
    return routes, matters


def learning(routes: Examples, matters: Examples) -> dict[str, Derived]:
    wanted = {}
    if routes:
        wanted["routes"] = Derived(key_of(routes), partial(router.train, routes))
    if matters:
        key = key_of([*built_in().examples, *matters])
        wanted["matters"] = Derived(key, partial(_learn_matters, matters))
    return wanted


def surplus(routes: Examples, matters: Examples) -> Iterator[str]:
    for what, given, most in (
        ("routes", routes, EXAMPLES_MAX),
        ("matters", matters, MATTER_EXAMPLES_MAX),
    ):
        if len(set(given)) > most:
            yield f"Only {most:,} examples of {what} are learnt. The rare ones lose the least."


def _learn_matters(examples: Examples) -> bytes:
    learnt = built_in()
    return learnt.taught(labelled(usable(examples, MATTER_EXAMPLES_MAX), learnt.scores)).packed()


def _routes(rows: Sequence[Row], column: str, faults: Faults) -> Examples:
    spellings: dict[str, str] = {}
    examples = []
    for row in rows:
        route = " ".join((row.text(column) or "").split())
        if not 0 < len(route) <= ID_LENGTH_MAX:
            faults.add(row.line, f"a route of 1 to {ID_LENGTH_MAX} characters is required.", column)
        examples.append((row.text("text") or "", spellings.setdefault(route.casefold(), route)))
    if not 2 <= len(spellings) <= ROUTES_MAX:
        message = f"the examples need 2 to {ROUTES_MAX} different routes, not {len(spellings)}."
        faults.add(None, message)
    return examples


def _matters(rows: Sequence[Row], column: str, faults: Faults) -> Examples:
    """A row may leave its matter blank."""
    examples = []
    for row in rows:
        if matter := _matter(row, column):
            examples.append((row.text("text") or "", matter))
        elif given := row.text(column):
            message = f"{quoted(given)} is no matter. Write one of: {', '.join(Matter)}."
            faults.add(row.line, message, column)
    return examples


def _matter(row: Row, column: str) -> str | None:
    name = snake_case(row.text(column) or "")
    return name if name in list(Matter) else None
