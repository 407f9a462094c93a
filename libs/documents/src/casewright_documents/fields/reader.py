"""Reads the fields that a type of document has. A value that is in doubt is left out.

- `date` is the document's own, and not a due date or a date of birth.
- `total` is the final sum to pay. Among several sums, their arithmetic decides.
- `people` are those whom it is about or addressed to, and not its signer or a statement's payees.
- `references` and `vehicles` are labelled numbers and registrations.
- `incident_date`, `expires`, `period_start` and `period_end` are what their names say. An expiry
  also comes from a machine-readable zone whose check digits hold.

A value is found beside its label, under it, or in a table's column. `03/04/2026` is settled by the
document's other dates, its language, signs of its country, and last the desk's `dates`.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache

from casewright_contracts.documents import FieldValue, Page
from casewright_documents.fields import amounts, date_roles, people, periods, references
from casewright_documents.fields.dates import date_order
from casewright_documents.fields.labels import LabelIndex, built_in_labels
from casewright_documents.fields.layout import PageLayout
from casewright_documents.fields.mrz import Mrz, read_mrz
from casewright_documents.fields.vocabulary import FOLDER, entries, load, section
from casewright_documents.model import OTHER, DateOrder, OwnField

_LISTED_MAX = 20


@cache
def _types() -> dict[str, dict[str, list[str]]]:
    types = load(FOLDER / "types.yaml")
    return {code: {name: entries(how) for name, how in its.items()} for code, its in types.items()}


def read_fields(
    pages: Sequence[Page],
    type: str,
    *,
    dates: DateOrder | None = None,
    own: Sequence[OwnField] = (),
) -> dict[str, FieldValue]:
    """The fields of one document. One that was not read with confidence is absent.

    `dates` says how to read 03/04/2025 when the document itself gives no sign.
    """
    how = _types().get(type, _types()[OTHER])
    order = date_order([page.text for page in pages], dates)
    labels = _labels_with(tuple(own)) if own else built_in_labels()
    sheets = [sheet for page in pages if (sheet := PageLayout(page, labels)).rows]
    days = [each for sheet in sheets for each in date_roles.dates_on(sheet, order)]
    zone = read_mrz(pages) if how.get("expires") == ["identity"] else None
    vehicles = list(references.read_vehicles(sheets))
    fields = {
        **_dates(sheets, days, how, zone),
        "total": _total(sheets, how.get("total", [])),
        "people": _listed(_people(sheets, how.get("people", []), zone)),
        "references": _listed(_references([*vehicles, *references.read_numbers(sheets)], zone)),
        "vehicles": _listed(_references(vehicles, None)),
    }
    for field in own:
        fields[field.name] = _own(field, sheets, days) or fields.get(field.name)
    return {name: value for name, value in fields.items() if value}


def _dates(
    sheets: Sequence[PageLayout],
    found: Sequence[date_roles.LabelledDate],
    how: dict[str, list[str]],
    zone: Mrz | None,
) -> dict[str, FieldValue | None]:
    identity = how.get("expires") == ["identity"]
    if identity:
        date_roles.licence_fields(found)
    fields = {"date": date_roles.read_date(found, how.get("date", []))}
    if "incident_date" in how:
        is_report = how["incident_date"] == ["report"]
        fields["incident_date"] = date_roles.read_incident_date(found, is_report=is_report)
    if "expires" in how:
        fields["expires"] = date_roles.read_expiry(found, zone, identity=identity)
        if not fields["expires"] and not date_roles.of_kind(found, "expires"):
            fields["expires"] = periods.read_expiry_month(sheets)
    if "period" in how:
        fields["period_start"], fields["period_end"] = periods.read_period(
            sheets, found, how["period"]
        )
    return fields


def _total(sheets: Sequence[PageLayout], how: Sequence[str]) -> FieldValue | None:
    return amounts.read_total(sheets) if "bill" in how else amounts.read_labelled_sum(sheets, how)


def _people(
    sheets: Sequence[PageLayout], ways: Sequence[str], zone: Mrz | None
) -> Iterator[FieldValue]:
    if zone and zone.name:
        yield FieldValue(value=zone.name, page=zone.page, quote=zone.name_quote)
    for person in people.read_people(sheets, ways):
        yield person.sheet.quote(person.name, person.span)


def _references(found: Iterable[references.Reference], zone: Mrz | None) -> Iterator[FieldValue]:
    for each in found:
        yield each.sheet.quote(each.text, each.span, each.label)
    if zone and zone.number:
        yield FieldValue(value=zone.number, page=zone.page, quote=zone.quote)


def _listed(found: Iterable[FieldValue]) -> FieldValue | None:
    """All the different values, with the place of the first."""
    different: dict[str, FieldValue] = {}
    for each in found:
        different.setdefault("".join(filter(str.isalnum, str(each.value).casefold())), each)
    listed = list(different.values())[:_LISTED_MAX]
    values = tuple(str(each.value) for each in listed)
    return listed[0].model_copy(update={"value": values}) if listed else None


@lru_cache(maxsize=64)
def _labels_with(own: tuple[OwnField, ...]) -> LabelIndex:
    named = {f"own:{f.name}": f.labels or (f.name.replace("_", " "),) for f in own}
    every = [label for labels in named.values() for label in labels]
    return LabelIndex({**section("labels"), **named, "own": every})


def _own(
    field: OwnField, sheets: Sequence[PageLayout], days: Sequence[date_roles.LabelledDate]
) -> FieldValue | None:
    key = f"own:{field.name}"
    if field.kind == "amount":
        return amounts.read_labelled_sum(sheets, [key])
    if field.kind == "date":
        return date_roles.agreed(date_roles.of_kind(days, key))
    texts = (sheet.text_of(label) for sheet in sheets for label in sheet.labelled(key))
    return next(filter(None, texts), None)
