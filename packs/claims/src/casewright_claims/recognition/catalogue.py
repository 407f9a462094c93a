"""The kinds to tell apart: the built-in ones, with what a desk adds to them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from casewright_claims.recognition.filling import AMOUNT
from casewright_claims.recognition.lexicon import Lexicon, Tag, key_of, words_of
from casewright_claims.recognition.results import DocumentType
from casewright_claims.recognition.vocabulary import Kind, Phrases, kinds, wording

_MONEY = re.compile(
    r"(?i)\b(?:pa(?:id|y)|price|cost|charg|fee|amount|sum|total|b(?:ill|ought)|purchas)"
)


@dataclass(frozen=True, eq=False)
class OwnType:
    """A desk's type. `parent` is the known kind that it is the `whole` of, or else a part of."""

    source: DocumentType
    label: str
    titles: Phrases
    parent: Kind | None
    whole: bool
    qualifiers: Phrases

    @property
    def code(self) -> str:
        return self.source.code

    def bears(self, title_key: str) -> bool:
        return title_key in map(key_of, self.titles)


class Catalogue:
    def __init__(self, types: Sequence[DocumentType]) -> None:
        self.kinds = {kind.code: kind for kind in kinds()}
        self.asked = {entry.code for entry in types}
        self.own: list[OwnType] = []
        self.aliases: set[str] = set()
        for entry in _merged(types):
            if entry.code in self.kinds and self.kinds[entry.code].wanted:
                self._add_titles(self.kinds[entry.code], entry.names)
            else:
                self._add_own(_own_type(entry))
        entries = list(self._entries())
        self.lexicon = Lexicon(entries)
        self.kinds_titled: dict[str, list[str]] = defaultdict(list)
        for _, tag in entries:
            if tag.role == "title" and tag.kind not in self.kinds_titled[tag.name]:
                self.kinds_titled[tag.name].append(tag.kind)
        self.title_keys = list(self.kinds_titled)

    def _add_titles(self, kind: Kind, names: Phrases) -> None:
        kind = self.kinds[kind.code]
        known = {key_of(title) for family in kind.titles for title in family}
        self.aliases |= (
            {key_of(name) for name in names} - known - set(map(key_of, kind.loose_titles))
        )
        self.kinds[kind.code] = replace(kind, titles=(*kind.titles, names))

    def _add_own(self, own: OwnType) -> None:
        self.own.append(own)
        if own.parent and own.parent.wanted:
            self._add_titles(own.parent, own.titles)
        else:
            self.kinds[own.code] = Kind(own.code, own.label, titles=(own.titles,))

    def _entries(self) -> Iterator[tuple[str, Tag]]:
        for role, phrases in wording().items():
            yield from ((phrase, Tag(role)) for phrase in phrases)
        # A title that a desk wants is no longer that of a near miss.
        taken = {key for kind in self.kinds.values() if kind.wanted for key in _title_keys(kind)}
        for code, kind in self.kinds.items():
            for title in (title for family in kind.titles for title in family):
                if kind.wanted or key_of(title) not in taken:
                    yield title, Tag("title", code, key_of(title))
            yield from ((title, Tag("loose", code, key_of(title))) for title in kind.loose_titles)
            for role, phrases in (
                ("substance", kind.substance),
                ("issuer", kind.issuers),
                ("subject", kind.subject),
                ("foreign_head", kind.foreign_heads),
                ("foreign_field", kind.foreign_fields),
            ):
                yield from ((phrase, Tag(role, code)) for phrase in phrases)
            for role, traits in (("mark", kind.marks), ("field", kind.fields)):
                for name, phrases in traits.items():
                    yield from ((phrase, Tag(role, code, name)) for phrase in phrases)


@lru_cache(maxsize=32)
def catalogue_of(types: tuple[DocumentType, ...]) -> Catalogue:
    return Catalogue(types)


def _title_keys(kind: Kind) -> set[str]:
    return {key_of(title) for family in kind.titles for title in family}


def _merged(types: Sequence[DocumentType]) -> list[DocumentType]:
    merged: dict[str, DocumentType] = {}
    for entry in types:
        first = merged.get(entry.code, DocumentType(entry.code))
        merged[entry.code] = DocumentType(
            entry.code,
            first.names + entry.names,
            first.description or entry.description,
            first.examples + entry.examples,
        )
    return list(merged.values())


def _own_type(entry: DocumentType) -> OwnType:
    names = entry.names or (entry.code.replace("_", " ").capitalize(),)
    label = f"the document “{names[0]}”"
    for name in names:
        for kind in kinds():
            for place, family in enumerate(kind.titles):
                if _singular(name) in map(_singular, family):
                    whole = kind.wanted and place == 0
                    synonyms = family if kind.wanted or len(family) <= 8 else ()
                    return OwnType(entry, label, names + synonyms, kind, whole, ())
    for name in names:
        if (narrowed := _narrowed(name)) and _may_be(entry, name, narrowed[0]):
            return OwnType(entry, label, names, narrowed[0], False, narrowed[1])
    return OwnType(entry, label, names, None, False, ())


def _may_be(entry: DocumentType, name: str, kind: Kind) -> bool:
    """A "Key receipt" is no invoice, as examples or a description without money show."""
    texts = [" ".join(page.text for page in each.pages[:3]).lower() for each in entry.examples]
    if not texts:
        for_goods = name.lower().endswith("receipt") and not _MONEY.search(entry.description)
        return not (entry.description and for_goods)
    if frozenset({"amount"}) in kind.needs:
        return any(AMOUNT.search(text) for text in texts)
    marks = Lexicon((phrase, Tag(name)) for name, some in kind.marks.items() for phrase in some)
    return any(len(marks.tags(words_of(text))) >= 2 for text in texts)


def _singular(name: str) -> str:
    return key_of(name).removesuffix("s")


def _narrowed(name: str) -> tuple[Kind, Phrases] | None:
    """For "Towing invoice", the invoice and "Towing"."""
    pieces = name.split() if name.isascii() else list(name)
    for cut in range(1, len(pieces)):
        for kind in kinds():
            if kind.wanted and key_of(" ".join(pieces[cut:])) in _title_keys(kind):
                return kind, tuple(pieces[:cut]) if name.isascii() else (name[:cut],)
    return None
