"""A desk's own types and names, and what its handlers' corrections teach.

- A name or alias for a built-in code is one more title of that type.
- An own code that is named as a known type, such as "Police report", finds all of that type.
- A narrower name, such as "Passport", finds only those. The rest keep the built-in code.
- A description that lists known types, as in "a utility bill or a bank statement", finds each.
- Any other name finds filled-in texts with that title.
- Any other description, and example files, find texts that share their words and meaning. A weak
  match is doubtful.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from casewright_contracts.documents import FileText
from casewright_documents.catalog import known_types, wording
from casewright_documents.classification import Classification, Section, if_filled
from casewright_documents.model import BUILT_IN, OTHER, DocumentType, Lesson
from casewright_documents.phrases import Phrases, fold
from casewright_documents.titles import Titles, known_titles
from casewright_documents.training import type_classifier

if TYPE_CHECKING:
    from scipy import sparse
from casewright_intake.embeddings import Embedder, Vectors, embedder

# Cosines of the classifier's vectors. One form with other values is about 0.5 from itself.
_SAME_FORM = 0.3
_SAME_FORM_AGAINST_CLASSIFIER = 0.45
_SIMILAR_FORM = 0.16
# The cosine of embeddings, which see one matter in other words.
_SIMILAR_MEANING = 0.45
# The share of a description's words that a text has, plus the cosine of their embeddings.
_FITS_DESCRIPTION = 0.9
_NEAR_DESCRIPTION = 0.55
_STEM_LETTERS = 5
_ABOUT_DOCUMENTS = ("CORRESPONDENCE", "GUIDE")


@dataclass(frozen=True)
class _Narrowing:
    """A known type that a desk's type stands for: all of it, or only some kinds or words."""

    code: str
    kinds: tuple[str, ...] = ()
    words: Phrases | None = None

    def admits(self, section: Section) -> bool:
        if self.kinds and kind_of(section, self.code) not in self.kinds:
            return False
        return self.words is None or bool(self.words.search(section.folded))


class DeskTypes:
    """What one desk has taught. Nothing of it reaches the shared classifier."""

    def __init__(self, types: Sequence[DocumentType], lessons: Sequence[Lesson]) -> None:
        self.types = {each.code: each for each in types}
        self._own = [each for each in types if each.code not in BUILT_IN]
        taught: list[tuple[str | None, FileText]]
        taught = [(each.code, text) for each in types for text in each.examples]
        taught += [(each.code, each.text) for each in lessons if self._is_type(each.code)]
        self._examples = [(code, text) for code, file in taught if (text := _first_page(file))]
        names = [(name, each.code) for each in types for name in _names(each)]
        self._names = Titles(names)
        self._titles = Titles(each for each in names if not known_titles().has(each[0]))

    def judge(self, section: Section) -> list[Classification]:
        """One judgement, or one for each of the desk's types that the same document meets."""
        found = section.judgement
        if not self.types and not self._examples:
            return [found]
        if section.is_message or found.verdict == "mention" or section.is_promise:
            return [self._as_mention(section) or found]
        taught = self._by_title(section) or self._by_example(section)
        kin = self._by_known_type(section)
        if taught and taught.verdict != "doubtful":
            kin = [taught, *(each for each in kin if each.code != taught.code and each.sure)]
        if kin:
            # A bank statement that proves an address is still the bank statement that is asked for.
            is_asked_for = found.sure and found.code in self.types
            return [*kin, found] if is_asked_for and found.code != kin[0].code else kin
        if found.code in BUILT_IN and found.sure:
            return [found]
        return [self._as_mention(section) or self._by_description(section) or taught or found]

    def label(self, code: str) -> str:
        known = known_types().get(code)
        if known and (code in BUILT_IN or code not in self.types):
            return known.label
        name = _names(self.types[code])[0] if code in self.types else "document"
        return name if name[1:2].isupper() else name[:1].lower() + name[1:]

    def is_titled(self, section: Section) -> bool:
        return self._titles.of_page(section.lines, section.pages[0].headings) is not None

    def _is_type(self, code: str | None) -> bool:
        return code is None or code in self.types or code in BUILT_IN

    def _as_mention(self, section: Section) -> Classification | None:
        is_note = section.is_message or section.judgement.verdict == "mention"
        is_note |= section.judgement.code == "CORRESPONDENCE" or _promises(section)
        named = self._names.named_in(section.folded) if is_note else []
        return (
            Classification(named[0], "mention", "It speaks of {}, but is not one.")
            if named
            else None
        )

    def _by_title(self, section: Section) -> Classification | None:
        title = self._titles.of_page(section.lines, section.pages[0].headings)
        if title is None:
            return None
        if title.about or len(section.lines) == 1 or (_promises(section) and _is_note(section)):
            return Classification(title.code, "mention", "It speaks of {}, but is not one.")
        found = section.judgement
        known = known_types().get(title.code) if title.code in BUILT_IN else None
        if known and found.code != title.code and found.sure:
            return Classification(
                title.code, "doubtful", "It has the title of {}, but reads otherwise."
            )
        return if_filled(section, title.code, known, "It has the title and the details of {}.")

    def _by_example(self, section: Section) -> Classification | None:
        if not self._examples:
            return None
        vector = type_classifier().vectors([section.text])
        likeness = (self._vectors @ vector.T).toarray().ravel()
        nearest = int(likeness.argmax())
        (code, _), alike, found = self._examples[nearest], likeness[nearest], section.judgement
        if code is None:
            # A handler also refuses good forms, for being expired or someone else's. So a refusal
            # only settles a text that is like no known type.
            settled = alike >= _SAME_FORM_AGAINST_CLASSIFIER and found.code == OTHER
            reason = "It is like a file that a handler found to be no document."
            return Classification(OTHER, "unrelated", reason) if settled else None
        if found.code == code and found.sure:
            return None
        rival = found.sure and found.code != self._example_types[nearest]
        if alike >= (_SAME_FORM_AGAINST_CLASSIFIER if rival else _SAME_FORM):
            known = known_types().get(code) if code in BUILT_IN else None
            return if_filled(section, code, known, "It is like the desk's examples of {}.")
        similar = code if alike >= _SIMILAR_FORM else self._nearest_in_meaning(section)
        reason = "It is somewhat like the desk's examples of {}."
        return Classification(similar, "doubtful", reason) if similar else None

    def _nearest_in_meaning(self, section: Section) -> str | None:
        if section.title or (section.judgement.sure and section.judgement.code != OTHER):
            return None
        likeness = [
            (_cosine(text, section.text), code)
            for code, text in self._examples
            if code and code not in BUILT_IN
        ]
        alike, code = max(likeness, default=(0, None))
        return code if alike >= _SIMILAR_MEANING else None

    def _by_known_type(self, section: Section) -> list[Classification]:
        found = section.judgement
        codes = [
            each.code
            for each in self._own
            for narrowing in self._narrowings[each.code]
            if narrowing.code == found.code and narrowing.admits(section)
        ]
        if found.code in BUILT_IN:
            return [replace(found, code=code) for code in dict.fromkeys(codes)]
        # A near miss that the desk asks for, such as a vehicle's registration.
        titled = section.title is not None and section.title.code == found.code
        return [
            if_filled(section, code, None, "It has the wording and the details of {}.")
            if found.sure or titled
            else Classification(code, "doubtful", "It may be {}, but that is not clear.")
            for code in dict.fromkeys(codes)
        ]

    def _by_description(self, section: Section) -> Classification | None:
        fits = {each.code: _fit(each, section) for each in self._own}
        code = max(fits, key=fits.__getitem__, default=None)
        if code is None or fits[code] < _NEAR_DESCRIPTION:
            return None
        rivals = [fit for other, fit in fits.items() if other != code]
        is_clear = fits[code] >= max([_FITS_DESCRIPTION, *(fit + 0.2 for fit in rivals)])
        if (
            is_clear
            and self.types[code].description
            and section.judgement.code not in _ABOUT_DOCUMENTS
        ):
            return if_filled(section, code, None, "It fits the desk's description of {}.")
        return Classification(code, "doubtful", "It may be {}, but that is not clear.")

    @cached_property
    def _vectors(self) -> "sparse.csr_matrix":
        return type_classifier().vectors([text for _, text in self._examples])

    @cached_property
    def _example_types(self) -> list[str]:
        """What the classifier alone takes each example for."""
        scores = (type_classifier().scores(text) for _, text in self._examples)
        return [max(each, key=each.__getitem__) for each in scores]

    @cached_property
    def _narrowings(self) -> dict[str, list[_Narrowing]]:
        return {each.code: list(_narrowings(each)) for each in self._own}


def _names(own: DocumentType) -> list[str]:
    return [*own.names, own.code.replace("_", " ").capitalize()]


def _narrowings(own: DocumentType) -> Iterator[_Narrowing]:
    """The known types that its names are, or else those that its description lists."""
    named = [each for name in _names(own) if (each := _narrowing(fold(name)))]
    yield from named
    if not any(each.words is None and not each.kinds for each in named):
        for thing in _things(own.description):
            if (each := _narrowing(thing, loosely=True)) and each.code in BUILT_IN:
                yield each


def _narrowing(name: str, *, loosely: bool = False) -> _Narrowing | None:
    """`Towing invoice` is those invoices that say "towing"; `Passport` is one kind of ID."""
    for spelling in (name, name.removesuffix("s")):
        if (code := known_titles().of_name(spelling)) and code not in _ABOUT_DOCUMENTS:
            break
    else:
        return None
    known = known_types()[code]
    kinds = tuple(kind for kind, words in known.kinds.items() if words.search(spelling))
    # In "a gas, electricity or water bill", the last word belongs to all three.
    if kinds and not (loosely and known.also_meets):
        return _Narrowing(code, kinds)
    rest = known_titles().without(spelling).split()
    rest = [word for word in rest if len(word) > 2 and not wording()["any_kind"].search(word)]
    if not rest and known.wide:
        rest = [spelling]
    return _Narrowing(code, words=Phrases([" ".join(rest)]) if rest else None)


def _things(description: str) -> Iterator[str]:
    """`A pay slip or tax return from this year, not a letter` lists a pay slip and a tax return."""
    for part in re.split(r"[,;:.()/，、。]", description):
        affirmed = wording()["negations"].pattern.split(fold(part))[0]
        for item in wording()["list_words"].pattern.split(affirmed):
            # "Statement of account" is a title, though "of" ends other names.
            rest = wording()["any_kind"].pattern.sub("", known_titles().without(item))
            is_title = not rest.strip()
            yield (item if is_title else wording()["clause_words"].pattern.split(item)[0]).strip()


def kind_of(section: Section, code: str) -> str | None:
    """The narrower name whose words come first in the text."""
    known = known_types().get(code)
    words = section.folded
    if re.search("^P[A-Z<][A-Z<]{3}[A-Z< ]*<<", section.text, re.MULTILINE):
        words += " passport"
    places = {
        name: match.start()
        for name, phrases in (known.kinds.items() if known else ())
        if (match := phrases.search(words))
    }
    return min(places, key=places.__getitem__, default=None)


def _fit(own: DocumentType, section: Section) -> float:
    told = f"{_names(own)[0]}. {own.description}"
    stems = {word[:_STEM_LETTERS] for word in fold(told).split() if len(word) > 3}
    stems -= {word[:_STEM_LETTERS] for word in wording()["clause_words"].folded}
    found = {word[:_STEM_LETTERS] for word in section.folded[:1500].split()}
    share = len(stems & found) / max(len(stems), 4)
    return share + _cosine(told, section.text) if embedder() else share * 1.8


def _cosine(one: str, other: str) -> float:
    """How alike two texts are in meaning. 0 without an embedding model."""
    model = embedder()
    return float(_meaning(model, one[:1000]) @ _meaning(model, other[:1000])) if model else 0


@lru_cache(maxsize=1024)
def _meaning(model: Embedder, text: str) -> Vectors:
    return model.embed([text]).ravel()


def _promises(section: Section) -> bool:
    return _is_note(section) and bool(wording()["promises"].search(section.folded))


def _is_note(section: Section) -> bool:
    return len(section.text) <= 400


def _first_page(file: FileText) -> str:
    """Of the document itself, not of the mail that it came with."""
    pages = (page for page in file.pages if file.parts[page.part].kind != "message")
    return next((page.text for page in pages if page.text.strip()), "")
