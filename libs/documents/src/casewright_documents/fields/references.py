"""Number plates, VINs, and the numbers of policies, accounts and documents."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from casewright_documents.fields.amounts import CENTS
from casewright_documents.fields.dates import find_dates
from casewright_documents.fields.labels import Label
from casewright_documents.fields.layout import PageLayout, Span

_GROUP = r"[A-ZÄÖÜ0-9]+(?![a-zß-ÿ])"
_CODE = re.compile(rf"{_GROUP}(?:(?:[ ./-]| -|- ){_GROUP}){{0,7}}(?![A-Za-z0-9])")
_PLATE = re.compile(rf"[\u4e00-\u9fff]?{_GROUP}(?:[ ·-]{_GROUP}){{0,2}}(?![A-Za-z0-9])")
# Beside a bare "Vehicle" stand makes and models too, so only these shapes count there.
_USUAL_PLATE = re.compile(
    r"(?<![A-Za-z0-9-])(?:[A-Z]{2}\d\d ?(?:[A-Z]{3}|\d{4})|[A-Z]{2}-\d{3}-[A-Z]{2}|\d[A-Z]{3}\d{3}"
    r"|[A-ZÄÖÜ]{1,3}-[A-Z]{1,2}[ -]\d{1,4}[EH]?|(?!19|20)\d{4}[ -]?[B-DF-HJ-NP-TV-Z]{3}"
    r"|[A-Z]{3}-\d{4}|[\u4e00-\u9fff][A-Z]·?[A-Z0-9]{5,6})(?![A-Za-z0-9-])"
)
_VIN = re.compile(r"(?<![A-Za-z0-9])(?=\d{0,8}[A-Z])[A-Z0-9]{13}\d{4}(?![A-Za-z0-9])")


class Reference(NamedTuple):
    text: str
    sheet: PageLayout
    span: Span
    label: Label


def _code(
    sheet: PageLayout, label: Label, place: Span, pattern: re.Pattern[str]
) -> Reference | None:
    start, end = place
    later = [
        each.start
        for each in sheet.labels_in(start + 4, end)
        if sheet.text[each.start - 1] == " " and each.end - each.start > 2
    ]
    match = pattern.match(sheet.text, start, min(later, default=end))
    if not match or not re.search(r"\d", match[0]) or len(re.sub(r"\W", "", match[0])) < 4:
        return None
    text = match[0]
    for written in find_dates(text):
        if text[written.start - 1 : written.start] in ("", " "):
            text = text[: written.start].rstrip()
    if len(text) < 4 or CENTS.fullmatch(text) or re.search(r"\d\.\d\b", text):
        return None
    return Reference(text, sheet, (start, start + len(text)), label)


def _codes(sheet: PageLayout, label: Label, pattern: re.Pattern[str]) -> Iterator[Reference]:
    right = sheet.right(label)
    if right and (found := _code(sheet, label, right, pattern)):
        yield found
    elif sheet.is_heading(label):
        for at, cell in enumerate(sheet.below(label)):
            found = _code(sheet, label, cell, pattern)
            # Only a table of vehicles goes on for several rows.
            goes_on = pattern is _PLATE and len(sheet.row_at(cell[0]).cells) > 1
            if not found or (at and not goes_on):
                return
            yield found


def read_vehicles(sheets: Sequence[PageLayout]) -> Iterator[Reference]:
    for sheet in sheets:
        of_vehicles = any(sheet.labelled("vehicle", "vin", "plate"))
        for label in sheet.labelled("plate", "registration", "vin", "vehicle"):
            before = sheet.before(label)
            if before and "other_person" in before.keys:
                continue
            if "vin" in label.keys:
                codes = _codes(sheet, label, _CODE)
                yield from (each for each in codes if 11 <= len(each.text.replace(" ", "")) <= 18)
                continue
            if "plate" in label.keys or ("registration" in label.keys and of_vehicles):
                codes = _codes(sheet, label, _PLATE)
                if plates := [
                    e
                    for e in codes
                    if len(e.text) <= 12 and ("plate" in label.keys or not e.text.isdigit())
                ]:
                    yield from plates
                    continue
            places = [(label.end, min(sheet.row_at(label.start).end, label.end + 60))]
            if sheet.is_heading(label) and sheet.is_set_off(label):
                places += sheet.below(label)
            for start, end in places:
                end = min(
                    (e.start for e in sheet.labels_in(start, end) if "reference" in e.keys),
                    default=end,
                )
                if match := _USUAL_PLATE.search(sheet.text, start, end) or _VIN.search(
                    sheet.text, start, end
                ):
                    yield Reference(match[0], sheet, match.span(), label)


def read_numbers(sheets: Sequence[PageLayout]) -> Iterator[Reference]:
    for sheet in sheets:
        for label in sheet.labelled("reference"):
            yield from _codes(sheet, label, _CODE)
