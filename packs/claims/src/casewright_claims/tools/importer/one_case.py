"""Makes a table with one row of a case's fields, so that they are read like any other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from difflib import get_close_matches

from casewright_claims.tools.importer.cases import ImportedCase
from casewright_claims.tools.importer.matching import Matching
from casewright_claims.tools.importer.settings import Settings
from casewright_claims.types.claim import OWN_FIELDS
from casewright_contracts.plain_cases import bad_field
from casewright_contracts.values import Json, clean_text
from casewright_intake import limits
from casewright_intake.table_parsing.cells import type_cells
from casewright_intake.table_parsing.grid import Grid, GridRow, NumberCell
from casewright_intake.tables import Table
from casewright_intake.words import match_key

_NAME = "fields"


def one_row(case_id: str, fields: Json, settings: Settings, *, is_new: bool) -> Matching:
    """A case that exists needs no field, and takes no default for those that are left out."""
    limits.check_shape(_NAME, 1, len(fields))
    cells = {clean_text(name).strip(): _cell(name, value) for name, value in fields.items()}
    given = set(map(match_key, cells))
    layout = replace(
        settings.layout,
        columns={k: v for k, v in settings.layout.columns.items() if match_key(v) in given},
        defaults=settings.layout.defaults if is_new else {},
    )
    settings = replace(settings, layout=layout)
    matching = _matched(cells, settings)
    if "case_id" not in matching.positions:
        matching = _matched({"case_id": case_id, **cells}, settings)
    (cell,) = matching.table.cells(matching.positions["case_id"])
    read = type_cells(matching.by_field["case_id"], [cell], [1], layout).values.get(cell)
    if read != case_id:
        raise bad_field("case_id", "it must be the id in the path, without spare spaces.")
    if is_new:
        lacking = [column.name for column in matching.finder.missing(matching.table.header)]
        if lacking:
            raise bad_field(lacking[0], f"a new case needs {' and '.join(lacking)}.")
        matching.refuse_doubts()
    else:
        matching.by_field = {f: replace(c, required=False) for f, c in matching.by_field.items()}
    return matching


def misspelt(cases: Sequence[ImportedCase]) -> Iterator[str]:
    """Any name is kept as a further field, so a slip would pass unnoticed."""
    for name in (name for case in cases for name in case.claim.facts):
        for meant in get_close_matches(name, [*OWN_FIELDS, "received_documents"], 1, 0.88):
            yield f"`{name}` is kept as a further field. Did you mean `{meant}`?"


def _matched(cells: dict[str, str], settings: Settings) -> Matching:
    header, row = GridRow(1, list(cells)), GridRow(1, list(cells.values()))
    return Matching(Table(_NAME, Grid([header, row]), header, [row]), settings)


def _cell(name: str, value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case int() | float():
            return NumberCell(f"{Decimal(str(value)):f}")
        case str():
            return clean_text(value).strip()
        case list() if all(isinstance(each, str) for each in value):
            return "; ".join(map(clean_text, value))
    raise bad_field(name, "give text, a number, true, false, null, or a list of texts.")
