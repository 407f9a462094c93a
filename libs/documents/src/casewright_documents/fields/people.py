"""Whom a document is about: its holder, customer, patient or drivers, and not whoever issued it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from casewright_documents.fields.labels import Label
from casewright_documents.fields.layout import Sheet, Span
from casewright_documents.fields.names import given_names
from casewright_documents.fields.vocabulary import HAN, fold, label_words, words

_WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f])+(?:['’-][^\W\d_]+)*\.?|&")
_HAN_NAME = re.compile(rf"[{HAN}]{{2,4}}")
_HOUSE = re.compile(
    r"\d{1,5}[a-z]?,? [a-z]{2}|(?:flat|apt|apartment) \d|[a-z][a-z ./-]{3,40},? \d{1,4} ?[a-z]?(?:,|$)"
)
_NUMBERED = re.compile(
    r"(?m)(?:^|  )1(?:\. ?| )(?P<a>[^\d\n]{2,40}?)(?:  [^\n]{0,60})?\s{1,3}2(?:\. ?| )(?P<b>[^\d\n]{2,60})"
)
_ROLES = frozenset({"person", "other_person"})


class Person(NamedTuple):
    name: str
    sheet: Sheet
    span: Span


def _plain(word: re.Match[str]) -> str:
    return fold(word[0]).rstrip(".")


def _run(sheet: Sheet, start: int, end: int, least: int) -> list[re.Match[str]]:
    """The capitalised words at the start of a stretch, up to the next label or the sentence's end."""
    run: list[re.Match[str]] = []
    for word in _WORD.finditer(sheet.text, start, min(end, start + 100)):
        gap = sheet.text[run[-1].end() if run else start : word.start()]
        named = [each for each in run if _plain(each) not in words("titles", "particles", "and")]
        if gap.strip() and not (
            gap.strip() == "," and run and (len(named) == 1 or _all_capitals(named, word))
        ):
            break
        if len(named) >= least and sheet.labels_in(word.start(), word.start() + 1):
            break
        if not word[0][0].isupper() and _plain(word) not in words("particles", "and"):
            break
        run.append(word)
        if word[0].endswith(".") and len(word[0]) > 2 and _plain(word) not in words("titles"):
            break
    while run and not run[-1][0][0].isupper():
        run.pop()
    return run


def _all_capitals(named: Sequence[re.Match[str]], word: re.Match[str]) -> bool:
    """GARCÍA LÓPEZ, María"""
    return len(named) == 2 and (
        _plain(word) in given_names() or (named[1][0].isupper() and word[0].istitle())
    )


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
    return Person(name, sheet, (start, start + len(name)))


def name_at(sheet: Sheet, span: Span, least: int = 2) -> Person | None:
    """The person's name that starts this stretch, if it has at least so many words."""
    start, end = span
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


def _is_marked(person: Person) -> bool:
    """Whether a title or a common given name shows these words to be a person's name."""
    parts = re.findall(r"[a-z]+", fold(person.name))
    return bool(parts) and (
        parts[0] in words("titles") - words("doctors") or any(p in given_names() for p in parts[:2])
    )


def _is_anothers(sheet: Sheet, label: Label) -> bool:
    """Whether a bare "Name" stands in the section of a seller, a witness or an officer."""
    if before := sheet.before(label):
        return "person" not in before.keys
    if not sheet.opens(label) and not sheet.is_set_off(label):
        return True
    number = sheet.row_at(label.start).number
    for row in reversed(sheet.rows[max(number - 4, 0) : number + 1]):
        roles = [
            e
            for e in row.labels[:12]
            if e.keys & _ROLES and e.start < label.start and sheet.opens(e)
        ]
        roles = [
            role
            for role in roles
            if not re.search(
                r"\d{3}|:.*[a-z]", sheet.plain[role.end : sheet.cell_at(role.end - 1)[1]][:60]
            )
        ]
        roles = [
            role
            for role in roles
            if row.number == number
            or sheet.right(role) is None
            or sheet.is_heading(role)
            or not sheet.is_set_off(role)
        ]
        if roles:
            left = sheet.sides(label.start, label.end)[0]
            nearest = min(roles, key=lambda role: abs(sheet.sides(role.start, role.end)[0] - left))
            return "person" not in nearest.keys
    return False


def _named_by(sheet: Sheet, label: Label) -> Iterator[Person]:
    sure = sheet.is_set_off(label) or "person_in_sentence" in label.keys
    right = sheet.right(label)
    if right and (person := name_at(sheet, right)):
        if sure or _is_marked(person):
            yield person
        return
    if not (sure or sheet.before(label)) or (
        right and not sheet.is_heading(label) and not sheet.is_set_off(label)
    ):
        return
    if (
        right
        and ":" in sheet.plain[label.end : right[0]]
        and right[0] < sheet.cell_at(label.start)[1]
    ):
        return
    width = None
    for cell in sheet.below(label):
        cells = len(sheet.row_at(cell[0]).cells)
        if not (person := name_at(sheet, cell)):
            if width is None and sheet.plain[slice(*cell)] in words("titles"):
                continue
            return
        # Only a table's further rows name further people. Under an addressee comes the address.
        if width is None or width == cells > 1:
            yield person
        width = width or cells


def _part(sheet: Sheet, label: Label) -> Person | None:
    return next(filter(None, (name_at(sheet, place, 1) for place in sheet.places(label))), None)


def in_parts(sheet: Sheet) -> Iterator[Person]:
    """The names whose surname and given names are fields of their own, as on an identity card."""
    labels = list(sheet.labelled("surname", "given"))[:40]
    used: set[Label] = set()
    for a, b in zip(labels, labels[1:], strict=False):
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
    if match := _NUMBERED.search(sheet.text):
        last = name_at(sheet, match.span("a"), 1)
        first = name_at(sheet, (match.start("b"), sheet.cell_at(match.start("b"))[1]), 1)
        if last and first:
            yield Person(f"{first.name} {last.name}", sheet, (last.span[0], first.span[1]))


def _addressees(sheet: Sheet, *, any_name: bool) -> Iterator[Person]:
    """A name on its own over a street address. `any_name`: it need not be marked as a person's."""
    for row in sheet.rows[:25]:
        for cell in row.cells[:4]:
            person = name_at(sheet, cell)
            if not person or person.span[1] < cell[1] - 1:
                continue
            titled = fold(person.name).split()[0].rstrip(".") in words("titles") - words("doctors")
            under = next(sheet.below(Label(*cell, frozenset())), None)
            housed = under and _HOUSE.match(sheet.plain[slice(*under)])
            # The first lines are the sender's.
            likely = (any_name and row.number > 0) or (
                _is_marked(person) and (any_name or row.number > 2)
            )
            above = sheet.rows[row.number - 1].labels if row.number else []
            if (titled or (housed and likely)) and not any(
                "other_person" in e.keys and sheet.is_set_off(e) and not sheet.right(e)
                for e in above[:9]
            ):
                yield person


def _titled(sheet: Sheet) -> Iterator[Person]:
    """Mr Tom Reed, in a sentence."""
    for word in _WORD.finditer(sheet.text):
        if word[0][0].isupper() and _plain(word) in words("titles") - words("doctors"):
            labels = sheet.labels_in(max(word.start() - 30, 0), word.start())
            person = name_at(sheet, (word.start(), sheet.cell_at(word.start())[1]))
            if person and not any("other_person" in label.keys for label in labels):
                if not words("doctors").intersection(re.findall("[a-z]+", fold(person.name))):
                    yield person


def read_people(sheets: Sequence[Sheet], ways: Sequence[str]) -> list[Person]:
    """Those whom labels name. Failing those, the first of `ways` that finds anyone."""
    found: list[Person] = []
    for sheet in sheets:
        whole = list(in_parts(sheet))
        found += whole
        for label in sheet.labelled("person", "person_in_sentence", "name"):
            before = sheet.before(label)
            if before and "other_person" in before.keys and "person_in_sentence" not in label.keys:
                continue
            if "name" in label.keys and (
                _is_anothers(sheet, label) or (whole and label.keys & {"surname", "given"})
            ):
                continue
            found += _named_by(sheet, label)
    readers = {
        "numbered": numbered,
        "addressee": lambda sheet: _addressees(sheet, any_name=False),
        "any_addressee": lambda sheet: _addressees(sheet, any_name=True),
        "titled": _titled,
    }
    for way in ways:
        found = found or [person for sheet in sheets[:2] for person in readers[way](sheet)]
    return found
