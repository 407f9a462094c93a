"""The words by which documents are known. The TOML files beside this one hold them all.

Commas part phrases, and `repair|damage offer|price` stands for four of them. A kind has:

- `titles`: families of synonyms. The first family of a built-in type names the whole type.
- `loose_titles`: titles that other kinds bear too.
- `marks` and `fields`: its traits, telling and commonplace, each with the phrases that show it.
  `phrases` is short for marks of one phrase each.
- `needs`: what it cannot be without, each a choice of traits. `amount` is a sum of money.
- `signs`: the traits of which one must show when it has no title.
- `substance`: the labels of the fields without which it is a blank form.
- `issuers`: who writes it, so that "the report from the police" names it.
- `subject`: what it must speak of. `foreign_heads` and `foreign_fields` show, in a letterhead or
  in a field, that it is the `lookalike` instead.
- `descriptions`: what it is like, for the embedding model.
"""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any

Phrases = tuple[str, ...]

_BUILT_IN = (
    "loss_statement",
    "identity_document",
    "accident_certificate",
    "repair_estimate",
    "medical_report",
    "invoice",
)


@dataclass(frozen=True, eq=False)
class Kind:
    code: str
    label: str
    wanted: bool = True
    titles: tuple[Phrases, ...] = ()
    loose_titles: Phrases = ()
    marks: Mapping[str, Phrases] = field(default_factory=dict)
    fields: Mapping[str, Phrases] = field(default_factory=dict)
    needs: tuple[frozenset[str], ...] = ()
    signs: frozenset[str] = frozenset()
    descriptions: tuple[str, ...] = ()
    substance: Phrases = ()
    issuers: Phrases = ()
    subject: Phrases = ()
    foreign_heads: Phrases = ()
    foreign_fields: Phrases = ()
    lookalike: str = ""


@cache
def kinds() -> tuple[Kind, ...]:
    """The built-in types, then the kinds that are mistaken for them."""
    return tuple(
        _kind(code, entry, wanted=name in _BUILT_IN)
        for name in (*_BUILT_IN, "others")
        for code, entry in _read(name).items()
    )


@cache
def wording() -> Mapping[str, Phrases]:
    return {name: _phrases(text) for name, text in _read("wording").items()}


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__name__) / f"{name}.toml").read_text(encoding="utf-8"))


def _phrases(text: str) -> Phrases:
    choices = ([word.split("|") for word in phrase.split()] for phrase in text.split(","))
    return tuple(" ".join(words) for phrase in choices if phrase for words in product(*phrase))


def _kind(code: str, entry: dict[str, Any], *, wanted: bool) -> Kind:
    marks = {name: _phrases(text) for name, text in entry.get("marks", {}).items()}
    return Kind(
        code=code,
        label=entry["label"],
        wanted=wanted,
        titles=tuple(map(_phrases, entry["titles"])),
        loose_titles=_phrases(entry.get("loose_titles", "")),
        marks=marks | {phrase: (phrase,) for phrase in _phrases(entry.get("phrases", ""))},
        fields={name: _phrases(text) for name, text in entry.get("fields", {}).items()},
        needs=tuple(frozenset(choice.split()) for choice in entry.get("needs", ())),
        signs=frozenset(entry.get("signs", ())),
        descriptions=tuple(entry["descriptions"]),
        substance=_phrases(entry.get("substance", "")),
        issuers=_phrases(entry.get("issuers", "")),
        subject=_phrases(entry.get("subject", "")),
        foreign_heads=_phrases(entry.get("foreign_heads", "")),
        foreign_fields=_phrases(entry.get("foreign_fields", "")),
        lookalike=entry.get("lookalike", ""),
    )
