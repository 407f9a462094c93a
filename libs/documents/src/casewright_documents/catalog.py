"""The known types, read from `types/`. docs/files.md describes that folder."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from casewright_documents.phrases import Phrases, fold

TYPES_FOLDER = Path(__file__).with_name("types")

Value = Literal["date", "amount", "number", "person"]


@dataclass(frozen=True, eq=False)
class KnownType:
    """What a `type.toml` says. Only `label` and `role` are required."""

    code: str
    label: str
    """Its name in a sentence, such as `pay slip`."""
    role: Literal["built_in", "near_miss", "letter"]
    """`built_in` for one that can count, `near_miss` for a look-alike that must not, or
    `letter`."""
    titles: tuple[str, ...]
    """The titles that it has, in every language."""
    also_meets: tuple[str, ...]
    """The codes of other requirements that it may meet."""
    needs: tuple[tuple[Value, ...], ...]
    """Lists of `date`, `amount`, `number` and `person`. A filled-in one has a value of each
    list."""
    substance: Phrases
    """The labels of the fields that make it what it is. A form with all of them empty is blank."""
    subject: tuple[str, ...]
    """A real one has one of these words, or of their beginnings."""
    never: Phrases
    """Words that only a look-alike has."""
    by_others: bool
    """True if an office or a firm writes it, so that the customer's account of one does not
    count."""
    wide: bool
    """True if it gathers papers of many sorts, so that a desk which names one does not mean all."""
    kinds: Mapping[str, Phrases]
    """Narrower names, such as `passport`, and the words that show each."""


@cache
def known_types() -> Mapping[str, KnownType]:
    types = {}
    for path in sorted(TYPES_FOLDER.glob("*/type.toml")):
        data = tomllib.loads(path.read_text(encoding="utf-8"))
        code = path.parent.name.upper()
        types[code] = KnownType(
            code=code,
            label=data["label"],
            role=data["role"],
            titles=tuple(data.get("titles", ())),
            also_meets=tuple(data.get("also_meets", ())),
            needs=tuple(map(tuple, data.get("needs", ()))),
            substance=Phrases(data.get("substance", ())),
            subject=tuple(map(fold, data.get("subject", ()))),
            never=Phrases(data.get("never", ())),
            by_others=data.get("by_others", False),
            wide=data.get("wide", False),
            kinds={name: Phrases(words) for name, words in data.get("kinds", {}).items()},
        )
    return types


@cache
def wording() -> Mapping[str, Phrases]:
    data = tomllib.loads(Path(__file__).with_name("wording.toml").read_text(encoding="utf-8"))
    return {name: Phrases(phrases) for name, phrases in data.items()}
