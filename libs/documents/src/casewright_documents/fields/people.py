"""Whom a document is about: its holder, customer, patient or drivers, and not whoever issued it."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from casewright_documents.fields.dates import find_dates
from casewright_documents.fields.labels import Label
from casewright_documents.fields.layout import Sheet, Span
from casewright_documents.fields.names import given_names
from casewright_documents.fields.vocabulary import HAN, fold, label_words, words

_WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f])+(?:['’-][^\W\d_]+)*\.?|&")
_HAN_NAME = re.compile(rf"[{HAN}]{{2,4}}")
_POSTCODE = re.compile(r"\b(?:\d{5}|[a-z]{1,2}\d[a-z\d]? \d[a-z]{2})\b(?![.,]\d)")
_NUMBERED = re.compile(
    r"(?m)(?:^|  )(?:1(?:\. ?| ))?(?P<a>[^\d\s][^\d\n]{1,40}?)(?:  [^\n]{0,60})?"
    r"\s{1,3}2(?:\. ?| )(?P<b>[^\d\n]{2,60})"
)
_ROLES = frozenset({"person", "other_person"})


class Person(NamedTuple):
    name: str
    sheet: Sheet
    span: Span


def _plain(word: re.Match[str]) -> str:
    return fold(word[0]).rstrip(".")


def _run(sheet: Sheet, start: int, end: int, least: int) -> list[re.Match[str]]:
    """The capitalised words that start a stretch, up to the next label or the sentence's end."""
    run: list[re.Match[str]] = []
    for word in _WORD.finditer(sheet.text, start, end):
        gap = sheet.text[run[-1].end() if run else start : word.start()].strip()
        named = [each for each in run if _plain(each) not in words("titles", "particles", "and")]
        if gap and not (gap == "," and _are_surnames(named, word)):
            break
        if len(named) >= least and sheet.labels_in(word.start(), word.start() + 1):
            break
        if not word[0][0].isupper() and _plain(word) not in words("particles", "and"):
            break
        run.append(word)
        if word[0].endswith(".") and len(word[0]) > 2 and _plain(word) not in words("titles"):
            break
    while run and (not run[-1][0][0].isupper() or run[-1][0].lower() in words("and") - {"e", "y"}):
        run.pop()
    return run


def _are_surnames(named: Sequence[re.Match[str]], word: re.Match[str]) -> bool:
    """Whether a comma stands inside a name: `Moreau, Luc`, or `GARCÍA LÓPEZ, María`."""
    if len(named) == 2 and _plain(named[0]) not in given_names():
        return _plain(word) in given_names() or (named[1][0].isupper() and word[0].istitle())
    return len(named) == 1


def _han_name(sheet: Sheet, start: int, end: int, least: int) -> Person | None:
    labels = [label.start for label in sheet.labels_in(start + least, end)]
    text = sheet.text[start : min(labels, default=end)]
    whole = re.match(rf"[{HAN}]+", text)
    name = re.sub("(?:先生|女士)$", "", whole[0]) if whole else ""
    if (
        not least <= len(name) <= 4
        or name in label_words()
        or name.endswith(tuple(words("firms", "not_names")))
    ):
        return None
    if least > 1 and name[0] not in words("surnames"):
        return None
    return Person(name, sheet, (start, start + len(name)))


def name_at(sheet: Sheet, span: Span, least: int = 2) -> Person | None:
    """The person's name that starts this stretch, if it has at least so many words."""
    start, end = span[0], min(span[1], span[0] + 100)
    if re.match(f"[{HAN}]", sheet.text[start : start + 1]):
        return _han_name(sheet, start, end, least)
    run = _run(sheet, start, end, least)
    named = [_plain(w) for w in run if len(w[0]) == 1 or _plain(w) not in words("titles", "and")]
    named = [word for word in named if word != "&"]
    if not least <= len(named) <= 7 or max(map(len, named)) < 2:
        return None
    if (
        len(named[0]) > 1
        and named[0] in label_words() - words("particles")
        and named[0] not in given_names()
    ):
        return None
    after = _WORD.search(sheet.text, run[-1].end(), min(end, run[-1].end() + 14))
    if after and after.start() == run[-1].end() + 1 and _plain(after) in words("firms"):
        return None
    if words("firms", "not_names").intersection(named) or re.search(
        r"\bs\.[al]\b", sheet.plain[start : run[-1].end() + 2]
    ):
        return None
    last = run[-1].end() - (run[-1][0].endswith(".") and len(run[-1][0]) > 2)
    if sheet.text[last : last + 1] in ("@", ":") or (
        named[-1] in words("streets") and len(named) > 2
    ):
        return None
    return Person(sheet.text[start:last], sheet, (start, last))


def _is_titled(person: Person) -> bool:
    parts = set(re.findall(r"[a-z]+", fold(person.name))[:2])
    return bool(parts & words("titles")) and not parts & words("doctors")


def _is_marked(person: Person) -> bool:
    """Whether a title or a common given name shows these words to be a person's name."""
    parts = re.findall(r"[a-z]+", fold(person.name))[:3]
    known = not words("doctors").intersection(parts) and any(p in given_names() for p in parts)
    return known or _is_titled(person)


def _heads_section(sheet: Sheet, label: Label) -> bool:
    """Whether a role, such as `Witness`, stands with no value of its own."""
    rest = sheet.plain[sheet.value_start(label) : sheet.cell_at(label.end - 1)[1]][:60]
    has_value = re.search(r"\d{3}", rest) or (rest and sheet.is_set_off(label) and len(rest) > 2)
    return bool(label.keys & _ROLES) and sheet.opens(label) and not has_value


def _is_anothers(sheet: Sheet, label: Label) -> bool:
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


def _beside(sheet: Sheet, label: Label) -> Person | None:
    if not (right := sheet.right(label)):
        return None
    # A number may come first: "Driver 1, Noel Hartigan", "Employee 331 Ana Ruiz".
    number = re.compile(r"(?:\d{1,6},? {1,2}|, )(?=\D)").match(sheet.text, right[0])
    start = number.end() if number else right[0]
    if not (person := name_at(sheet, (start, sheet.cell_at(start)[1]))):
        return None
    if "person_in_sentence" in label.keys or _is_marked(person):
        return person
    # "Employee's Soc Sec No" is another label.
    following = sheet.labels_in(person.span[1], person.span[1] + 2)
    if any("number" in each.keys for each in following) or sheet.plain[label.end : start] == "'s ":
        return None
    if label.keys.isdisjoint(("person", "name")):
        return person if ":" in sheet.plain[label.end : start] else None
    in_sentence = sheet.text[label.start].islower()
    return person if sheet.is_set_off(label) or sheet.opens(label) or in_sentence else None


def _under(sheet: Sheet, label: Label) -> Iterator[Person]:
    if not sheet.is_heading(label) or not (sheet.is_set_off(label) or sheet.before(label)):
        return
    width = None
    for cell in sheet.below(label):
        person, cells = name_at(sheet, cell), len(sheet.row_at(cell[0]).cells)
        if not person and not width and sheet.plain[slice(*cell)] in words("titles"):
            continue
        if not person or (label.keys.isdisjoint(("person", "name")) and not _is_marked(person)):
            return
        # Only a table's further rows name further people. Under an addressee comes the address.
        if not width or (width == cells > 1 and (_is_marked(person) or "vehicle" in label.keys)):
            yield person
        width = width or cells


def _part(sheet: Sheet, label: Label) -> Person | None:
    return next(filter(None, (name_at(sheet, place, 1) for place in sheet.places(label))), None)


def in_parts(sheet: Sheet) -> Iterator[Person]:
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


def _belongs_to_other(sheet: Sheet, label: Label) -> bool:
    before = sheet.before(label)
    return (
        "other_person" in before.keys
        if before
        else sheet.opens(label) and _is_anothers(sheet, label)
    )


def numbered(sheet: Sheet) -> Iterator[Person]:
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


def _alone(sheet: Sheet) -> Iterator[Person]:
    """The names near the top that have a cell to themselves, and are not under `Officer`."""
    for row in sheet.rows[:25]:
        above = sheet.rows[row.number - 1].labels[:9] if row.number else []
        roles = [e for e in (*above, *row.labels[:9]) if "other_person" in e.keys]
        for cell in row.cells[:4]:
            person = name_at(sheet, cell)
            if not person or sheet.text[person.span[1] : cell[1]][:1] not in ("", ",", "."):
                continue
            earlier = (role for role in roles if role.start < cell[0] and sheet.is_set_off(role))
            if not any(cell in sheet.places(role) for role in earlier):
                yield person


def _addressees(sheet: Sheet, *, any_name: bool) -> Iterator[Person]:
    """A name with a title or over an address. `any_name`: the sender is never a person."""
    for person in _alone(sheet):
        number = sheet.row_at(person.span[0]).number
        under = [*sheet.below(Label(*person.span, frozenset()))][:2]
        housed = any(_is_address(sheet.plain[slice(*cell)][:80]) for cell in under[:1])
        if any_name:
            likely = _is_marked(person) or (housed and number > 0)
        else:
            # The first lines are the sender's.
            likely = _is_titled(person) or (housed and number > 2 and _is_marked(person))
        if likely:
            yield person


def _unlabelled(sheet: Sheet) -> Iterator[Person]:
    """A card's holder, with no label: on one line, or with the surname on a line of its own."""
    yield from (person for person in _alone(sheet) if _is_marked(person))
    parts = [name_at(sheet, row.cells[0], 1) for row in sheet.rows[:15]]
    for a, b in pairwise(parts):
        if a and b and _is_marked(a) != _is_marked(b) and " " not in a.name + b.name:
            first, last = (a, b) if _is_marked(a) else (b, a)
            yield Person(f"{first.name} {last.name}", sheet, (a.span[0], b.span[1]))


def _in_sentences(sheet: Sheet) -> Iterator[Person]:
    """Names that start with a title or a common given name, and follow no other role."""
    taken = 0
    for word in _WORD.finditer(sheet.text):
        start, plain = word.start(), _plain(word)
        if start < taken or not (plain in words("titles") or plain in given_names()):
            continue
        if not (person := name_at(sheet, (start, sheet.cell_at(start)[1]))):
            continue
        row = sheet.row_at(start)
        since, taken = max(start - 40, row.start, taken), person.span[1]
        near = sheet.labels_in(since, start) + sheet.labels_in(taken, min(taken + 3, row.end))
        # A name alone on one of the last lines is a signature.
        signs = start == row.start and row.number >= len(sheet.rows) - 3 and row.end - taken < 30
        if _is_marked(person) and not signs and not any("other_person" in e.keys for e in near):
            yield person


def _labelled(sheet: Sheet) -> Iterator[Person]:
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
        else:
            yield from _under(sheet, label)


_WAYS: dict[str, Callable[[Sheet], Iterator[Person]]] = {
    "numbered": numbered,
    "unlabelled": _unlabelled,
    "addressee": partial(_addressees, any_name=False),
    "any_addressee": partial(_addressees, any_name=True),
    "sentences": _in_sentences,
}


def read_people(sheets: Sequence[Sheet], ways: Sequence[str]) -> list[Person]:
    """Those whom labels name. Failing those, the first of `ways` that finds anyone."""
    found = [person for sheet in sheets for person in _labelled(sheet)]
    for way in ways:
        found = found or [person for sheet in sheets[:2] for person in _WAYS[way](sheet)]
    return found
