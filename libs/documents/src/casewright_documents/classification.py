"""Which of the known types some pages are, and whether they count.

A title adds weight, and a machine-readable zone makes an ID. A form is blank if it has rules, bare
labels or placeholders where its main values belong, even with a name on it. A title alone is a
mention. A text that fits nothing or two types, a title that the text does not bear out, a
half-filled form and a report that the customer retells are doubtful.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from casewright_contracts.documents import Page
from casewright_documents.blank_forms import Filling, count_amounts, filling
from casewright_documents.catalog import KnownType, known_types, wording
from casewright_documents.fields import read_fields
from casewright_documents.fields.mrz import read_mrz
from casewright_documents.model import BUILT_IN, OTHER, Verdict
from casewright_documents.phrases import fold
from casewright_documents.titles import Title, known_titles
from casewright_documents.training import type_classifier

# A score is near 1 for a text of a type and near -1 for any other: see `Classifier.scores`.
# `benchmarks/recognition.py` shows how these limits fare on texts that were left out of training.
_TITLE_BONUS = 0.4
_SURE_SCORE = -0.4
_SURE_LEAD = 0.3
_TITLED_SCORE = -0.1
_OVERRULES_TITLE = 0.5
_UNRELATED_SCORE = -0.55
_UNRELATED_LEAD = 0.2

_PHOTO_LETTERS_MAX = 24
_NOTE_CHARACTERS_MAX = 700
_LETTERHEAD_CHARACTERS = 400


@dataclass(frozen=True)
class Classification:
    code: str
    """A known type, near misses included; a desk's own; or OTHER."""
    verdict: Verdict
    reason: str
    """`{}` stands for the type's name, with its article."""
    sure: bool = False
    """The type is beyond doubt, whatever the verdict."""


class Section:
    """Pages that are judged together. In a Word or text file, one may be part of a page."""

    def __init__(self, pages: Sequence[Page], *, is_message: bool = False) -> None:
        self.pages = pages
        self.is_message = is_message
        self.text = "\n".join(page.text for page in pages)
        self.lines = [line for line in self.text.splitlines() if line.strip()]

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def title(self) -> Title | None:
        return known_titles().of_page(self.lines, self.pages[0].headings)

    @cached_property
    def scores(self) -> Mapping[str, float]:
        scores = type_classifier().scores(self.text)
        if self.title and not self.title.about:
            scores[self.title.code] += _TITLE_BONUS
        return scores

    @cached_property
    def nearest(self) -> str:
        return max(self.scores, key=self.scores.__getitem__)

    @cached_property
    def is_promise(self) -> bool:
        """Whether it is a short note that a document is elsewhere, or must be taken as given."""
        if len(self.text) > _NOTE_CHARACTERS_MAX or count_amounts(self.text) > 1:
            return False
        if wording()["encloses"].search(self.folded) and not self.title:
            return bool(known_titles().named_in(self.folded))
        promises = [line for line in map(fold, self.lines) if wording()["promises"].search(line)]
        own = self.title.code if self.title else None
        return any(
            own in named if own and named else bool(own or named)
            for named in map(known_titles().named_in, promises)
        )

    @cached_property
    def judgement(self) -> Classification:
        # In bytes, as a Chinese character says as much as three letters.
        letters = "".join(filter(str.isalpha, self.folded)).encode()
        if len(letters) <= _PHOTO_LETTERS_MAX and not self.title:
            return Classification(OTHER, "unrelated", "It has too little text to be a document.")
        found = _by_content(self)
        if not self.is_message:
            return found
        if found.verdict == "counts":
            reason = "The message itself reads like {}, which a person must accept or not."
            return Classification(found.code, "doubtful", reason)
        return mention(self) or Classification(
            OTHER, "unrelated", "It is a message, not a document."
        )

    def is_like(self, code: str) -> bool:
        return self.nearest == code and self.scores[code] >= _SURE_SCORE

    def filling(self, known: KnownType | None) -> Filling:
        needs_person = known is not None and any("person" in group for group in known.needs)
        fields = read_fields(self.pages, known.code) if known and needs_person else {}
        return filling(self.pages, known, has_people="people" in fields)


def mention(section: Section, code: str | None = None) -> Classification | None:
    """It speaks of the given type, or else of the first that it names, or of some document."""
    named = [each for each in known_titles().named_in(section.folded) if each in BUILT_IN]
    if code := code or next(iter(named), None):
        return Classification(code, "mention", "It speaks of {}, but is not one.")
    if all(wording()[each].search(section.folded) for each in ("paperwork", "promises")):
        return Classification(OTHER, "mention", "It speaks of a document, but is not one.")
    return None


def if_filled(section: Section, code: str, known: KnownType | None, reason: str) -> Classification:
    """The second condition for counting: the type's fields have values."""
    match section.filling(known):
        case "filled":
            return Classification(code, "counts", reason, sure=True)
        case "blank":
            return Classification(
                code, "blank", "It is a form for {} that is not filled in.", sure=True
            )
        case "unsure":
            return Classification(
                code, "doubtful", "It looks like {}, but too little is filled in."
            )


def _by_content(section: Section) -> Classification:
    title, scores = section.title, section.scores
    titled = title.code if title and title.code in BUILT_IN else None
    best, wanted = section.nearest, max(BUILT_IN, key=scores.__getitem__)
    if section.is_promise and (spoken_of := mention(section, titled)):
        return spoken_of
    is_whole = len(section.lines) >= 8 and scores[wanted] >= 0 and _is_sure(scores, wanted)
    is_title_alone = len(section.lines) == 1 and len(section.text) < 60
    if titled and title and (title.about or is_title_alone) and not is_whole:
        return Classification(titled, "mention", "It speaks of {}, but is not one.")
    if read_mrz(section.pages) and not (title and title.code not in BUILT_IN):
        reason = "It has the machine-readable lines of {}."
        return Classification("IDENTITY_DOCUMENT", "counts", reason, sure=True)
    if best in BUILT_IN:
        return _as_built_in(section, known_types()[best])
    if titled and section.filling(known_types()[titled]) == "blank":
        return if_filled(section, titled, known_types()[titled], "")
    is_clear = scores[best] >= _UNRELATED_SCORE and scores[best] - scores[wanted] >= _UNRELATED_LEAD
    if is_clear or (title and title.code == best):
        spoken_of = mention(section) if known_types()[best].role == "letter" else None
        if spoken_of or not titled or scores[best] >= 0:
            return spoken_of or Classification(
                best, "unrelated", "It is {}.", _is_sure(scores, best)
            )
    return _unclear(section, titled or wanted)


def _as_built_in(section: Section, known: KnownType) -> Classification:
    code, title, scores = known.code, section.title, section.scores
    if title and title.code not in BUILT_IN and not title.about:
        if title.line in section.lines[:3] and scores[code] - scores[title.code] < _OVERRULES_TITLE:
            return Classification(title.code, "unrelated", "It is {}, by its title.")
        return Classification(code, "doubtful", "It reads like {}, but has another title.")
    # A garage's invoice reads much like its estimate, and a hospital's like its report.
    rival = max((each for each in scores if each != code), key=scores.__getitem__)
    settled = title and title.code == code and rival in BUILT_IN and scores[code] >= _TITLED_SCORE
    if not (settled or _is_sure(scores, code)):
        titled_blank = title and title.code == code and section.filling(known) == "blank"
        return if_filled(section, code, known, "") if titled_blank else _unclear(section, code)
    found = if_filled(section, code, known, "It has the wording and the details of {}.")
    if found.verdict != "counts":
        return found
    affirmed = wording()["denials"].pattern.sub("", section.folded)
    off_subject = known.subject and not any(word in affirmed for word in known.subject)
    if off_subject or known.never.search(section.folded[:_LETTERHEAD_CHARACTERS]):
        return Classification(
            code, "doubtful", "It is laid out like {}, but may be something else."
        )
    is_note = len(section.text) <= _NOTE_CHARACTERS_MAX
    if is_note and known.by_others and wording()["hearsay"].search(section.folded):
        return Classification(code, "doubtful", "It looks like {}, but may only tell of one.")
    return found


def _unclear(section: Section, nearest: str) -> Classification:
    if section.scores[nearest] < _UNRELATED_SCORE:
        return Classification(OTHER, "doubtful", "It is like no known type of document.")
    return Classification(nearest, "doubtful", "It may be {}, but that is not clear.")


def _is_sure(scores: Mapping[str, float], code: str) -> bool:
    return scores[code] >= _SURE_SCORE and _lead(scores, code) >= _SURE_LEAD


def _lead(scores: Mapping[str, float], code: str) -> float:
    """Over the next type. A utility bill needs none over an invoice, which it is as well."""
    alike = (code, *known_types()[code].also_meets)
    return scores[code] - max(score for other, score in scores.items() if other not in alike)
