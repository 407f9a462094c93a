"""Reading the past tickets that teach the router."""

from importlib.resources import files

from casewright_contracts.values import ID_LENGTH_MAX
from casewright_intake.columns import Column
from casewright_intake.faults import Faults
from casewright_intake.tables import read_table
from casewright_support.tools.importer.settings import Settings

ROUTES_MAX = 500

Examples = list[tuple[str, str]]

_TEXT = Column(
    "text", filled=True, long=True, hints=("body", "message", "utterance", "instruction")
)
_LABELS = ("route", "intent", "label", "category")
"""Headers for the route. Of several, the first here is taken."""


def built_in_examples() -> Examples:
    content = files("casewright_support").joinpath("examples.csv").read_bytes()
    return read_examples("examples.csv", content, Settings())


def read_examples(name: str, content: bytes, settings: Settings) -> Examples:
    labels = _LABELS[:1] if "route" in settings.layout.columns else _LABELS
    columns = (_TEXT, *map(Column, labels))
    rows = read_table(name, content, columns, settings.layout_of(*columns))
    label = next((each for each in labels if any(row.text(each) for row in rows)), None)
    faults = Faults(name)
    if label is None:
        faults.add(None, "no row has a route. Head the columns `text,route`, or remove the file.")
        faults.raise_any()

    spellings: dict[str, str] = {}
    examples = []
    for row in rows:
        route = " ".join((row.text(label or "route") or "").split())
        if not 0 < len(route) <= ID_LENGTH_MAX:
            faults.add(row.line, f"a route of 1 to {ID_LENGTH_MAX} characters is required.", label)
        examples.append((row.text("text") or "", spellings.setdefault(route.casefold(), route)))
    if not 2 <= len(spellings) <= ROUTES_MAX:
        message = f"the examples need 2 to {ROUTES_MAX} different routes, not {len(spellings)}."
        faults.add(None, message)
    faults.raise_any()
    return examples
