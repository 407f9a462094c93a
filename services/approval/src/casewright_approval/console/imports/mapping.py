"""The form in which a person says which column is what, and the keys of desk.yaml that it sets."""

from collections import Counter
from collections.abc import Mapping

from casewright_contracts.imports import ColumnUse, Outline, TableUse
from casewright_contracts.values import Json
from casewright_intake.words import match_key

IGNORED = "-"
"""The answer for a column of which nothing is kept."""

_OF_RECEIPTS = ("document", "at")
"""Columns of the mailroom's log, which shares the mapping."""


def needs_a_look(table: TableUse | None) -> bool:
    """Whether it has a column that neither its name nor an earlier answer accounts for."""
    return table is not None and any(each.how in ("usual", "new") for each in table.columns)


def first_answers(outline: Outline, desk: Json) -> dict[str, str]:
    table = outline.table
    fields = {each.name for each in table.fields}
    return {
        **{
            f"column-{number}": each.field or ""
            for number, each in enumerate(table.columns)
            if each.field in fields and each.how not in ("other", "new")
        },
        **{
            f"column-{number}": IGNORED
            for number, each in enumerate(table.columns)
            if match_key(each.header) in map(match_key, _listed(desk, "ignored_columns"))
        },
        **{f"default-{name}": value for name, value in (desk.get("defaults") or {}).items()},
        **{
            f"status:{each.status}": "closed" if each.closed else "open"
            for each in table.statuses
            if each.closed is not None
        },
        "dates": desk.get("dates") or outline.dates or "",
        "decimal": desk.get("decimal") or "",
    }


def faults(outline: Outline, answers: Mapping[str, str]) -> list[str]:
    chosen = Counter(field for _, field in _chosen(outline, answers))
    found = []
    for each in outline.table.fields:
        is_settled = answers.get(f"default-{each.name}") or (
            each.name == outline.policy_field and len(outline.policies) == 1
        )
        if chosen[each.name] > 1:
            found.append(f"Only one column can be “{each.label}”.")
        elif each.required and not chosen[each.name] and not is_settled:
            found.append(f"Say which column is “{each.label}”.")
    return found


def settings_of(outline: Outline, desk: Json, answers: Mapping[str, str]) -> Json:
    """What was settled for columns and statuses that this table lacks stays."""
    chosen = _chosen(outline, answers)
    aside = [column.header for column, field in chosen if not field]
    here = {match_key(column.header) for column, _ in chosen}
    renamed = {column.field for column, field in chosen if column.how == "other" and not field}
    columns = desk.get("columns") or {}
    ignored = [column.header for column, field in chosen if field == IGNORED]
    chosen = [(column, field) for column, field in chosen if field != IGNORED]

    def absent(setting: str) -> list[str]:
        return [each for each in _listed(desk, setting) if match_key(each) not in here]

    defaults = dict(desk.get("defaults") or {})
    for field in outline.table.fields:
        defaults[field.name] = answers.get(f"default-{field.name}", defaults.get(field.name))
    statuses = dict(desk.get("statuses") or {})
    if any(column.field == field == "status" for column, field in chosen):
        for each in outline.table.statuses:
            statuses[each.status] = answers.get(f"status:{each.status}")
    return {
        "columns": {name: v for name, v in columns.items() if name in (*renamed, *_OF_RECEIPTS)}
        | {field: column.header for column, field in chosen if field and field != column.header},
        "other_columns": [*absent("other_columns"), *aside],
        "ignored_columns": [*absent("ignored_columns"), *ignored],
        "defaults": {name: value for name, value in defaults.items() if value},
        "statuses": {status: meaning for status, meaning in statuses.items() if meaning},
        "dates": answers.get("dates"),
        "decimal": answers.get("decimal"),
    }


def _listed(desk: Json, setting: str) -> list[str]:
    given = desk.get(setting) or []
    return given if isinstance(given, list) else [given]


def _chosen(outline: Outline, answers: Mapping[str, str]) -> list[tuple[ColumnUse, str]]:
    columns = enumerate(outline.table.columns)
    return [(each, answers.get(f"column-{n}", "")) for n, each in columns if each.header]
