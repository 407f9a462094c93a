"""Whom a document is about: its holder, customer, patient or drivers, and not whoever issued it."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise, takewhile

from casewright_documents.fields.amounts import CENTS
from casewright_documents.fields.dates import find_dates
from casewright_documents.fields.labels import Label
from casewright_documents.fields.layout import PageLayout
from casewright_documents.fields.names import given_names
from casewright_documents.fields.vocabulary import HAN, words
from casewright_documents.fields.written_names import (
    WORD,
    Person,
    is_marked,
    is_titled,
    name_at,
    plain_of,
)

_HAN_NAME = re.compile(rf"[{HAN}]{{2,4}}")
_POSTCODE = re.compile(r"\b(?:\d{5}|[a-z]{1,2}\d[a-z\d]? \d[a-z]{2})\b(?![.,]\d)")
_NUMBERED = re.compile(
    r"(?m)(?:^|  )(?:1(?:\. ?| ))?(?P<a>[^\d\s][^\d\n]{1,40}?)(?:  [^\n]{0,60})?"
    r"\s{1,3}2(?:\. ?| )(?P<b>[^\d\n]{2,60})"
)
_LETTERED = re.compile(r"\[a\] ?([^\[\n]+)")
_BULLET = re.compile(r"(?:\d[.)]|[-•]) ")
_BEFORE_PLATE = re.compile(r"[A-ZÀ-Þ][\w'-]{1,30} [A-ZÀ-Þ][\w'-]{1,30}(?= \([A-Z\d -]{5,12}\))")
_ROLES = frozenset({"person", "other_person"})


def _heads_section(sheet: PageLayout, label: Label) -> bool:
    """Whether a role, such as `Witness`, stands with no value of its own."""
    rest = sheet.plain[sheet.value_start(label) : sheet.cell_at(label.end - 1)[1]][:60]
    has_value = re.search(r"\d{3}", rest) or (rest and sheet.is_set_off(label) and len(rest) > 2)
    return bool(label.keys & _ROLES) and sheet.opens(label) and not has_value


def _is_anothers(sheet: PageLayout, label: Label) -> bool:
    """Whether a bare "Name" stands in the section of a seller, a witness or an officer."""
    if before := sheet.before(label):
        return before.keys.isdisjoint(("person", "maybe_person", "name", "surname", "given"))
    if not sheet.opens(label) and not sheet.is_set_off(label):
        return True
    number, left = sheet.row_at(label.start).number, sheet.sides(label.start, label.end)[0]
    for row in reversed(sheet.rows[max(number - 4, 0) : number + 1]):
        if roles := [
            e for e in row.labels[:12] if e.start < label.start and _heads_section(sheet, e)
        ]:
            nearest = min(roles, key=lambda role: abs(sheet.sides(role.start, role.end)[0] - left))
            # In `Employer  Acme Ltd`, the role has its value and heads nothing.
            if len(row.cells) == len(roles) or "person" in nearest.keys:
                return "person" not in nearest.keys
    return False


def _beside(sheet: PageLayout, label: Label) -> Person | None:
    if not (right := sheet.right(label)):
        return None
    # A number may come first: "Driver 1, Noel Hartigan", "Employee 331 Ana Ruiz".
    number = re.compile(r"(?:\d{1,6},? {1,2}|, )(?=\D)").match(sheet.text, right[0])
    start = number.end() if number else right[0]
    if not (person := name_at(sheet, (start, sheet.cell_at(start)[1]))):
        return None
    # Transfer to Peter Marsh  20.00
    rest = sheet.plain[person.span[1] : min(sheet.row_at(start).end, start + 200)]
    if label.keys.isdisjoint(("person", "name")) and CENTS.search(rest):
        return None
    if "person_in_sentence" in label.keys or is_marked(person):
        return person
    # "Employee's Soc Sec No" is another label.
    following = sheet.labels_in(person.span[1], person.span[1] + 2)
    if any("number" in each.keys for each in following) or sheet.plain[label.end : start] == "'s ":
        return None
    if label.keys.isdisjoint(("person", "name")):
        return person if ":" in sheet.plain[label.end : start] else None
    in_sentence = sheet.text[label.start].islower()
    return person if sheet.is_set_off(label) or sheet.opens(label) or in_sentence else None


def _under(sheet: PageLayout, label: Label) -> Iterator[Person]:
    if not sheet.is_heading(label) or not (sheet.is_set_off(label) or sheet.before(label)):
        return
    width = None
    for cell in sheet.below(label):
        bullet = _BULLET.match(sheet.text, *cell)
        person = name_at(sheet, (bullet.end(), cell[1]) if bullet else cell)
        cells = len(sheet.row_at(cell[0]).cells)
        if not person and not width and sheet.plain[slice(*cell)] in words("titles"):
            continue
        if not person or (label.keys.isdisjoint(("person", "name")) and not is_marked(person)):
            return
        # Only a table's further rows name further people. Under an addressee comes the address.
        in_table = width == cells > 1 and (is_marked(person) or "vehicle" in label.keys)
        if not width or in_table or bullet or "several" in label.keys:
            yield person
        width = width or cells


def _part(sheet: PageLayout, label: Label) -> Person | None:
    places = [*sheet.places(label), *sheet.below(label)][:3]
    # A German card letters its surname [a], and the name at birth [b].
    lettered = (_LETTERED.match(sheet.text, *place) for place in places)
    places = [match.span(1) for match in lettered if match] or list(sheet.places(label))
    for place in places:
        part = name_at(sheet, place, 1)
        # In "Surname  Forename(s)/Prénom", the next cell is another label.
        if part and sheet.text[part.span[1] : part.span[1] + 1] not in ("/", "("):
            return part._replace(name=re.sub(", ?", " ", part.name))
    return None


def in_parts(sheet: PageLayout) -> Iterator[Person]:
    """The names whose surname and given names are fields of their own, as on an identity card."""
    labels = list(sheet.labelled("surname", "given"))[:40]
    used: set[Label] = set()
    for a, b in pairwise(labels):
        surname, given = (a, b) if "given" in b.keys and "surname" in a.keys else (b, a)
        apart = sheet.row_at(b.start).number - sheet.row_at(a.start).number
        if a in used or "surname" not in surname.keys or "given" not in given.keys or apart > 5:
            continue
        last, first = _part(sheet, surname), _part(sheet, given)
        if last and first and last.span != first.span and not _belongs_to_other(sheet, a):
            used.add(b)
            span = min(first.span, last.span)[0], max(first.span, last.span)[1]
            han = _HAN_NAME.fullmatch(last.name + first.name)
            name = han[0] if han else f"{first.name} {last.name}"
            yield Person(name, sheet, span if span[1] - span[0] < 80 else last.span)


def _belongs_to_other(sheet: PageLayout, label: Label) -> bool:
    before = sheet.before(label)
    return (
        "other_person" in before.keys
        if before
        else sheet.opens(label) and _is_anothers(sheet, label)
    )


def numbered(sheet: PageLayout) -> Iterator[Person]:
    """Fields 1 and 2 of a driving licence."""
    match = _NUMBERED.search(sheet.text)
    # Field 2 is not the day in "2 March 1980".
    if match and not any(d.start < match.start("b") < d.end for d in find_dates(sheet.text)):
        last = name_at(sheet, match.span("a"), 1)
        first = name_at(sheet, (match.start("b"), sheet.cell_at(match.start("b"))[1]), 1)
        if last and first:
            yield Person(f"{first.name} {last.name}", sheet, (last.span[0], first.span[1]))


def _is_address(text: str) -> bool:
    said = re.findall("[a-z]+", text)
    streets = words("streets", "named_after", "address")
    endings = tuple(street for street in streets if len(street) > 2)
    named = any(word in streets or word.endswith(endings) for word in said)
    return (named and bool(re.search(r"\d", text))) or bool(said and _POSTCODE.search(text))


def _is_label(sheet: PageLayout, role: Label) -> bool:
    """Also the end of a longer one, such as `Line manager`."""
    return sheet.is_set_off(role) or (
        role.end == sheet.cell_at(role.start)[1] and sheet.right(role) is not None
    )


def _alone(sheet: PageLayout) -> Iterator[Person]:
    """The names near the top that have a cell to themselves, and are not under `Officer`."""
    for row in sheet.rows[:25]:
        above = sheet.rows[row.number - 1].labels[:9] if row.number else []
        roles = [e for e in (*above, *row.labels[:9]) if "other_person" in e.keys]
        for cell in row.cells[:4]:
            person = name_at(sheet, cell)
            if not person or sheet.text[person.span[1] : cell[1]][:1] not in ("", ",", "."):
                continue
            earlier = (role for role in roles if role.start < cell[0] and _is_label(sheet, role))
            if not any(cell in sheet.places(role) for role in earlier):
                yield person


def _addressees(sheet: PageLayout, *, any_name: bool) -> Iterator[Person]:
    """A name with a title or over an address. `any_name`: the sender is never a person."""
    for person in _alone(sheet):
        number = sheet.row_at(person.span[0]).number
        under = [*sheet.below(Label(*person.span, frozenset()))][:2]
        above = sheet.rows[max(number - 1, 0)].cells[0]
        if sheet.plain[slice(*above)] in words("mens_titles", "womens_titles"):
            yield person
            continue
        lines = [sheet.plain[slice(*cell)][:80] for cell in under]
        after = sheet.plain[person.span[1] : sheet.cell_at(person.span[0])[1]][:80]
        # A street may have no telling word, but it has a number, and the town follows.
        if lines[1:] and re.fullmatch(r"\d+\w? \D+|\D+ \d+\w?", lines[0]):
            lines[0] += f" {lines[1]}"
        housed = any(map(_is_address, (*lines[:1], after)))
        if any_name:
            following = sheet.labels_in(person.span[1], person.span[1] + 3)
            has_number = any("reference" in label.keys for label in following)
            likely = is_marked(person) or (housed and number > 0) or (has_number and number > 0)
        else:
            # The first lines are the sender's.
            likely = is_titled(person) or (housed and number > 2 and is_marked(person))
        if likely:
            yield person


def _unlabelled(sheet: PageLayout) -> Iterator[Person]:
    """A card's holder, with no label: on one line, or with the surname on a line of its own."""
    yield from (person for person in _alone(sheet) if is_marked(person))
    parts = [name_at(sheet, row.cells[0], 1) for row in sheet.rows[:15]]
    for a, b in pairwise(parts):
        if a and b and is_marked(a) != is_marked(b) and " " not in a.name + b.name:
            first, last = (a, b) if is_marked(a) else (b, a)
            yield Person(f"{first.name} {last.name}", sheet, (a.span[0], b.span[1]))
    for label in sheet.labelled("name"):
        under = [name_at(sheet, cell, 1) for cell in sheet.below(label)]
        if under[1:] and under[0] and under[1] and not sheet.right(label):
            name = f"{under[1].name} {under[0].name}"
            yield Person(name, sheet, (under[0].span[0], under[1].span[1]))


def _staff(sheet: PageLayout) -> Iterator[Person]:
    """On a till receipt that is the cashier, and on a pay slip the employee."""
    for label in sheet.labelled("staff"):
        yield from filter(None, (name_at(sheet, place) for place in sheet.places(label)))


def _heading(sheet: PageLayout) -> Iterator[Person]:
    """The names within the first lines, above any sum: a statement's payees are not its holders."""
    first_sum = CENTS.search(sheet.plain)
    end = sheet.row_at(first_sum.start()).start if first_sum else len(sheet.text)
    return takewhile(lambda person: person.span[0] < min(end, 600), _in_sentences(sheet))


def _in_sentences(sheet: PageLayout) -> Iterator[Person]:
    """Names that start with a title or a common given name, and follow no other role."""
    taken = 0
    for word in WORD.finditer(sheet.text):
        start, plain = word.start(), plain_of(word)
        opens = word[0] == "M." or plain in words("titles") or plain in given_names()
        if start < taken or not opens:
            continue
        if not (person := name_at(sheet, (start, sheet.cell_at(start)[1]))):
            continue
        row = sheet.row_at(start)
        since, taken = max(start - 40, row.start, taken), person.span[1]
        near = sheet.labels_in(since, start) + sheet.labels_in(taken, min(taken + 3, row.end))
        # A name alone on one of the last lines is a signature.
        signs = start == row.start and row.number >= len(sheet.rows) - 3 and row.end - taken < 30
        if is_marked(person) and not signs and not any("other_person" in e.keys for e in near):
            yield person
    for match in _BEFORE_PLATE.finditer(sheet.text):
        if person := name_at(sheet, match.span()):
            yield person


def _labelled(sheet: PageLayout) -> Iterator[Person]:
    whole = list(in_parts(sheet))
    yield from whole
    for label in sheet.labelled("person", "maybe_person", "person_in_sentence", "name"):
        before = sheet.before(label)
        if before and "other_person" in before.keys and "person_in_sentence" not in label.keys:
            continue
        is_part = whole and label.keys & {"surname", "given"}
        if "name" in label.keys and (is_part or _is_anothers(sheet, label)):
            continue
        if person := _beside(sheet, label):
            yield person
            joint = re.compile(" ?[/;+] ?").match(sheet.text, person.span[1])
            if joint and (other := name_at(sheet, (joint.end(), sheet.cell_at(joint.end())[1]))):
                yield other
        else:
            yield from _under(sheet, label)


_WAYS: dict[str, Callable[[PageLayout], Iterator[Person]]] = {
    "numbered": numbered,
    "unlabelled": _unlabelled,
    "addressee": partial(_addressees, any_name=False),
    "any_addressee": partial(_addressees, any_name=True),
    "staff": _staff,
    "heading": _heading,
    "sentences": _in_sentences,
}


def read_people(sheets: Sequence[PageLayout], ways: Sequence[str]) -> list[Person]:
    """Those whom labels name. Failing those, the first of `ways` that finds anyone."""
    found = [person for sheet in sheets for person in _labelled(sheet)]
    for way in ways:
        found = found or [person for sheet in sheets[:2] for person in _WAYS[way](sheet)]
    return found
