"""Whether some words on a page are a person's name, and where it ends."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from casewright_documents.fields.layout import PageLayout, Span
from casewright_documents.fields.names import given_names
from casewright_documents.fields.vocabulary import HAN, fold, label_words, words

WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f])+(?:['’-][^\W\d_]+)*\.?|&")
# Darnell K Oakes, and VERMEER, Ilse.
_NAME_SHAPE = re.compile(r"[^\W\d]{3,} [A-Z]\.? [^\W\d]{3,}|[A-ZÀ-Þ]{3,}, [A-ZÀ-Þ][a-zß-ÿ]+")


class Person(NamedTuple):
    name: str
    sheet: PageLayout
    span: Span


def plain_of(word: re.Match[str]) -> str:
    return fold(word[0]).rstrip(".")


def _run(sheet: PageLayout, start: int, end: int, least: int) -> list[re.Match[str]]:
    """The capitalised words that start a stretch, up to the next label or the sentence's end."""
    run: list[re.Match[str]] = []
    for word in WORD.finditer(sheet.text, start, end):
        gap = sheet.text[run[-1].end() if run else start : word.start()].strip()
        named = [each for each in run if plain_of(each) not in words("titles", "particles", "and")]
        if gap and not (gap == "," and _are_surnames(named, word)):
            break
        if len(named) >= least and sheet.labels_in(word.start(), word.start() + 1):
            break
        if not word[0][0].isupper() and plain_of(word) not in words("particles", "and"):
            break
        run.append(word)
        if word[0].endswith(".") and len(word[0]) > 2 and plain_of(word) not in words("titles"):
            break
    while run and (not run[-1][0][0].isupper() or run[-1][0].lower() in words("and") - {"e", "y"}):
        run.pop()
    return run


def _are_surnames(named: Sequence[re.Match[str]], word: re.Match[str]) -> bool:
    """Whether a comma stands inside a name: `Moreau, Luc`, or `GARCÍA LÓPEZ, María`."""
    if len(named) == 2 and plain_of(named[0]) not in given_names():
        return plain_of(word) in given_names() or (named[1][0].isupper() and word[0].istitle())
    return len(named) == 1


def _han_name(sheet: PageLayout, start: int, end: int, least: int) -> Person | None:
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


def name_at(sheet: PageLayout, span: Span, least: int = 2) -> Person | None:
    """The person's name that starts this stretch, if it has at least so many words."""
    start, end = span[0], min(span[1], span[0] + 100)
    if re.match(f"[{HAN}]", sheet.text[start : start + 1]):
        return _han_name(sheet, start, end, least)
    run = _run(sheet, start, end, least)
    named = [
        plain_of(w) for w in run if len(w[0]) == 1 or plain_of(w) not in words("titles", "and")
    ]
    named = [word for word in named if word != "&"]
    if not least <= len(named) <= 7 or max(map(len, named)) < 2:
        return None
    if (
        len(named[0]) > 1
        and named[0] in label_words() - words("particles")
        and named[0] not in given_names()
    ):
        return None
    after = WORD.search(sheet.text, run[-1].end(), min(end, run[-1].end() + 14))
    if after and after.start() == run[-1].end() + 1 and plain_of(after) in words("firms"):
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


def is_titled(person: Person) -> bool:
    parts = set(re.findall(r"[a-z]+", fold(person.name))[:2])
    if re.match(r"M\. \w\S+ \w\w", person.name):
        return True
    return bool(parts & words("titles")) and not parts & words("doctors")


def is_marked(person: Person) -> bool:
    """Whether a title or a common given name shows these words to be a person's name."""
    parts = re.findall(r"[a-z]+", fold(person.name))[:3]
    known = not words("doctors").intersection(parts) and any(p in given_names() for p in parts)
    return known or is_titled(person) or bool(_NAME_SHAPE.fullmatch(person.name))
