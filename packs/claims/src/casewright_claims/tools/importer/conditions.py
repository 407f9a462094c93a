"""A `when` can test any column except `version` and `received_documents`.

Its values give the column a type, and a cell that does not fit the type is an error:

- `true`, `false`, `yes`, `no`, `y` and `n` make it a yes or no, in any usual spelling.
- Numbers make it numbers, as `amount` always is. To count injuries, write `{injury: {gt: 0}}`.
- Dates make it dates, as `incident_date` always is.
- Anything else, or a number with a leading zero, makes it text, as the case's other named columns
  always are. Letter case is ignored, and so are spaces, `-` and `_` between words.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from casewright_claims.tools.importer.yaml_mapping import as_list, suggestion
from casewright_claims.types.claim import OWN_FIELDS
from casewright_claims.types.policy import Condition, FactKind, Operator
from casewright_intake.columns import Value
from casewright_intake.dates import parse_date
from casewright_intake.faults import Faults
from casewright_intake.numbers import number_readings, parse_decimal
from casewright_intake.table_parsing.layout import Layout
from casewright_intake.text import quoted
from casewright_intake.words import fold, parse_boolean, snake_case
from casewright_intake.yaml_files import Yaml, YamlMap

_OPERATORS: dict[str, Operator] = {"gt": "gt", "gte": "gte", "lt": "lt", "lte": "lte", "in": "in"}
_FIXED_KINDS: dict[str, FactKind] = {
    **dict.fromkeys(OWN_FIELDS, "text"),
    "incident_date": "date",
    "amount": "decimal",
}
_NOT_FACTS = ("", "version", "received_documents")
# Narrower than what a cell may hold, so that `sex: F` and `postcode: 01067` stay text.
_SHAPES: dict[FactKind, re.Pattern[str]] = {
    "boolean": re.compile(r"true|false|yes|no|y|n"),
    "decimal": re.compile(r"-?(?:0|[1-9][0-9]*)(?:[.,][0-9]+)?"),
    "date": re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}"),
}


@dataclass(frozen=True)
class Clause:
    """A condition as it was written, before its field has a type."""

    field: str
    operator: Operator
    values: tuple[str, ...]
    line: int | None


def read_clauses(when: Yaml, line: int | None, faults: Faults) -> Iterator[Clause]:
    if when is None:
        return
    if not isinstance(when, YamlMap):
        faults.add(line, "`when` takes fields, such as {injury: true} or {amount: {gt: 5000}}.")
        return
    for written, tests in when.items():
        field, line = snake_case(written), when.lines.get(written)
        if field in _NOT_FACTS:
            faults.add(line, f"`when` cannot test {quoted(written)}.")
            continue
        operands = tests if isinstance(tests, YamlMap) and tests else {"in": tests}
        for word, operand in operands.items():
            if clause := _clause(field, word, operand, line, faults):
                yield clause


def _clause(
    field: str, word: str, operand: Yaml, line: int | None, faults: Faults
) -> Clause | None:
    operator, given = _OPERATORS.get(fold(word)), as_list(operand)
    values = tuple(value.strip() for value in given if isinstance(value, str) and value.strip())
    if operator is None:
        faults.add(line, f"{quoted(word)} is not an operator. {suggestion(word, _OPERATORS)}")
    elif not values or len(values) != len(given):
        faults.add(line, f"`{field}` needs a value to be compared with.")
    elif operator != "in" and len(values) > 1:
        faults.add(line, f"`{operator}` takes a single value.")
    else:
        return Clause(field, operator, values, line)
    return None


def field_kinds(clauses: Sequence[Clause]) -> dict[str, FactKind]:
    by_field: dict[str, list[Clause]] = {}
    for clause in clauses:
        by_field.setdefault(clause.field, []).append(clause)
    return {field: _FIXED_KINDS.get(field) or _kind(uses) for field, uses in by_field.items()}


def _kind(uses: Sequence[Clause]) -> FactKind:
    if bounds := [use.values[0] for use in uses if use.operator != "in"]:
        return "decimal" if _is_number(bounds[0]) else "date"
    values = [fold(value) for use in uses for value in use.values]
    fitting = (kind for kind, shape in _SHAPES.items() if all(map(shape.fullmatch, values)))
    return next(fitting, "text")


def _is_number(text: str) -> bool:
    try:
        return bool(number_readings(text))
    except ValueError:
        return False


def typed_condition(clause: Clause, kind: FactKind, layout: Layout, faults: Faults) -> Condition:
    values: tuple[str, ...] = ()
    if kind == "text" and clause.operator != "in":
        faults.add(clause.line, f"`{clause.field}` is text, so `{clause.operator}` cannot test it.")
    try:
        values = tuple(fact_text(_parse(value, kind, layout)) for value in clause.values)
    except ValueError as error:
        advice = "A field that is tested with gt, gte, lt or lte holds only numbers or only dates."
        faults.add(clause.line, f"`{clause.field}`: {error} {advice}")
    return Condition(field=clause.field, kind=kind, operator=clause.operator, values=values)


def _parse(text: str, kind: FactKind, layout: Layout) -> Value:
    if kind == "decimal":
        return parse_decimal(text, layout.decimal)
    if kind == "date":
        return parse_date(text, layout.dates)
    return parse_boolean(text) if kind == "boolean" else text


def fact_text(value: Value) -> str:
    """One spelling for each value, so that saving a file in another way changes no record."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Decimal):
        return f"{value.normalize():f}"
    return value.isoformat() if isinstance(value, date) else str(value)
