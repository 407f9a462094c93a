"""Lays what a model has judged, or a handler has confirmed, over the documents that were found.

A judgement replaces what was read and nothing else, so the same checks follow as for any document.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from casewright_claims.logic.checklist import case_facts
from casewright_claims.tools.documents import ReadDocument, Recogniser
from casewright_claims.types.claim import Claim
from casewright_claims.types.files import FoundDocument, Verdict, is_quoted, is_telling
from casewright_claims.types.text import bare, listing, one_line
from casewright_contracts.documents import FieldValue, FileText, Page
from casewright_contracts.judgements import DocumentState, JudgedDocument, JudgedField, page_with
from casewright_documents.case_matching import match_case
from casewright_documents.catalog import known_types
from casewright_documents.checks import Demands, FiledDocument, Matches, check_document
from casewright_documents.fields import read_fields
from casewright_documents.fields.dates import find_dates
from casewright_documents.model import BUILT_IN, OTHER

_DATES = ("date", "incident_date", "expires", "period_start", "period_end")
_LISTS = {"name": "people", "reference": "references"}
_SUM = re.compile(r"\d{1,15}(\.\d{1,2})?")
_STATES: dict[DocumentState, tuple[Verdict, str]] = {
    "filled": ("counts", "it is filled in, and of this type"),
    "blank": ("blank", "it is not filled in"),
    "mention": ("mention", "it speaks of such a document, but is not one"),
    "unacceptable": ("unrelated", "it is not what the desk asks for"),
    "unclear": ("doubtful", "a person must look at it"),
}
_A_MODELS = "In a model's judgement"
_NO_DOCUMENT: tuple[Verdict, str] = ("unrelated", "it is no required document")


@dataclass(frozen=True)
class Overlay:
    """One file, and the documents that were found in it."""

    text: FileText
    read: Sequence[ReadDocument]
    claim: Claim
    recogniser: Recogniser

    @cached_property
    def words(self) -> dict[int, str]:
        return {page.number: page.text for page in self.text.pages}

    def code_of(self, name: str) -> str | None:
        types = self.recogniser.types
        codes = {bare(code): code for code in (*BUILT_IN, OTHER)} | {"none": OTHER}
        codes |= {bare(name): each.code for each in types for name in each.names}
        return (codes | {bare(each.code): each.code for each in types}).get(bare(name))

    def objections(self, said: JudgedDocument) -> Iterator[str]:
        if self.code_of(said.type) is None:
            codes = listing((each.code for each in self.recogniser.types), "or")
            yield f"There is no type '{said.type}'. Give {OTHER}, or one such as {codes}."
        yield from said.misquotations(self.words)
        if not is_telling(said.quote):
            yield "The quote is too short. Quote a few words."
        yield from filter(None, map(_unsupported, said.fields))
        is_shown = any(each.name in _LISTS for each in said.fields)
        if said.whose == "other" and said.state == "filled" and not is_shown:
            yield "To say that it is another's, quote its name or reference among the fields."

    def changing(self, judged: Sequence[JudgedDocument]) -> list[JudgedDocument]:
        """Without those that only repeat what was found."""
        return [each for each in judged if not self._repeats(each, judged)]

    def documents(self, judged: Sequence[JudgedDocument] = (), by: str = "") -> list[FoundDocument]:
        """`by` starts each judged document's reason. Without it, that is a model's."""
        documents = [self._judged(each, judged, by) for each in judged]
        for read in self.read:
            taken = {n for each in judged if self._replaces(each, read) for n in each.pages}
            if not taken:
                documents.append(self._matched(read.found, read.pages(self.text)))
            elif rest := tuple(n for n in read.found.pages if n not in taken):
                documents.append(self._rest(read, rest))
        return sorted(documents, key=lambda each: each.pages[:1]) if judged else documents

    def _replaces(self, said: JudgedDocument, read: ReadDocument) -> bool:
        """On a page that holds several documents, it is about the one that it quotes."""
        if set(said.pages).isdisjoint(read.found.pages):
            return False
        quoted = [each for each in self.read if _quotes(said, each)]
        return not read.shares or not quoted or read in quoted

    def _repeats(self, said: JudgedDocument, judged: Sequence[JudgedDocument]) -> bool:
        replaced = [each for each in self.read if self._replaces(said, each)]
        if len(replaced) != 1 or sum(self._replaces(each, replaced[0]) for each in judged) > 1:
            return False
        found = self._matched(replaced[0].found, replaced[0].pages(self.text))
        return self._substance(found) == self._substance(self._judged(said, judged, ""))

    def _substance(self, found: FoundDocument) -> object:
        case = case_facts(self.claim)
        if not (found.counts and case):
            is_set_aside = found.verdict in ("unrelated", "mention")
            return found.pages, is_set_aside or (found.type, found.verdict)
        filed = FiledDocument(found.kind or found.type, "", "", "", found.fields, found.matches)
        days = {name: found.fields[name].value for name in _DATES if name in found.fields}
        return found.pages, found.type, check_document(filed, case, Demands()).fault, days

    def _rest(self, read: ReadDocument, numbers: tuple[int, ...]) -> FoundDocument:
        changes: dict[str, object] = {"pages": numbers}
        if read.found.page not in numbers:
            reason = "It was taken for the rest of a document that is judged to end before it."
            changes |= {"verdict": "doubtful", "reason": reason, "page": None, "quote": None}
        found = read.found.model_copy(update=changes)
        pages = read._replace(found=found).pages(self.text)
        fields = self._read_fields(found, pages) if found.fields else {}
        return self._matched(found.model_copy(update={"fields": fields}), pages)

    def _judged(
        self, said: JudgedDocument, judged: Sequence[JudgedDocument], by: str
    ) -> FoundDocument:
        code, own = self.code_of(said.type) or said.type, said.own(self.words)
        is_none = code == OTHER and said.state != "unclear"
        verdict, words = _NO_DOCUMENT if is_none else _STATES[said.state]
        replaced = [each for each in self.read if self._replaces(said, each)]
        alike = next((each.found for each in replaced if each.found.type == code), None)
        page = page_with(said.quote, own)
        found = FoundDocument(
            type=code,
            pages=tuple(own),
            verdict=verdict,
            reason=f"{by or _A_MODELS} {words}.",
            # A later reader may give other words for a page that a handler has confirmed.
            page=page or next(iter(own), None),
            quote=said.quote if page else None,
            judged=not by,
            kind=alike.kind if alike else "",
            label=alike.label if alike else known_types()[code].label if code in BUILT_IN else "",
            matches=Matches(),
        )
        if not found.counts:
            return found
        stated = _stated(said.fields, own)
        if any(each is not said and not own.keys().isdisjoint(each.pages) for each in judged):
            # Nothing but the quotations says which words of a shared page are whose.
            pages = [Page(number=each.page, text=each.quote) for each in stated.values()]
            fields = stated
        else:
            shares = {
                n: text
                for each in replaced
                if _quotes(said, each)
                for n, text in each.shares.items()
            }
            pages = ReadDocument(found, shares).pages(self.text)
            fields = self._read_fields(found, pages) | stated
        return _as_owned(
            self._matched(found.model_copy(update={"fields": fields}), pages), said, stated
        )

    def _read_fields(self, found: FoundDocument, pages: Sequence[Page]) -> dict[str, FieldValue]:
        own = next((each.fields for each in self.recogniser.types if each.code == found.type), ())
        return read_fields(pages, found.kind or found.type, dates=self.recogniser.dates, own=own)

    def _matched(self, found: FoundDocument, pages: Sequence[Page]) -> FoundDocument:
        if (case := case_facts(self.claim)) is None:
            return found
        code, dates = found.kind or found.type, self.recogniser.dates
        matches = match_case(code, found.fields, pages, case, self.claim.case_id, dates)
        return found.model_copy(update={"matches": matches})


def _quotes(said: JudgedDocument, read: ReadDocument) -> bool:
    return any(is_quoted(said.quote, text) for n, text in read.shares.items() if n in said.pages)


def _unsupported(field: JudgedField) -> str | None:
    """A date in words that code cannot read is taken as stated, and shown beside its quotation."""
    quoted = f'"{field.quote}"'
    if field.name == "total":
        whole = field.value.partition(".")[0]
        is_there = _SUM.fullmatch(field.value) and whole in re.sub(r"\D", "", field.quote)
        return None if is_there else f"Give the total in {quoted} as a value such as 1800.50."
    if field.name not in _DATES:
        return None
    try:
        day = date.fromisoformat(field.value)
    except ValueError:
        return f"Give the {field.name} in {quoted} as a value such as 2027-01-31."
    readings = {d for each in find_dates(field.quote) for d in (each.dmy, each.mdy) if d}
    # Of "1 to 31 March 2027", only the end can be read.
    starts = field.name == "period_start" and any(0 < (d - day).days < 366 for d in readings)
    if readings and day not in readings and not starts:
        return f"{quoted} does not give the date {field.value}."
    return None


def _stated(fields: Sequence[JudgedField], pages: Mapping[int, str]) -> dict[str, FieldValue]:
    stated: dict[str, FieldValue] = {}
    for each in fields:
        page = page_with(each.quote, pages) or next(iter(pages), 1)
        if name := _LISTS.get(each.name):
            is_inside = bare(each.value) and bare(each.value) in bare(each.quote)
            first = stated.get(name) or FieldValue(value=(), page=page, quote=each.quote)
            values = (*first.value, one_line(each.value if is_inside else each.quote))
            stated[name] = first.model_copy(update={"value": values})
        else:
            stated[each.name] = FieldValue(value=each.value, page=page, quote=each.quote)
    return stated


def _as_owned(
    found: FoundDocument, said: JudgedDocument, stated: Mapping[str, FieldValue]
) -> FoundDocument:
    """A search of the text cannot tell a driver from a witness, or know a maiden name."""
    matches, fields = found.matches or Matches(), dict(found.fields)
    changes: dict[str, FieldValue | None] = {}
    if "incident_date" in stated:
        changes["day"] = None
    if said.whose == "other":
        ours = ("name", "similar_name", "reference", "misread_reference", "case_id")
        changes |= {**dict.fromkeys(ours), "other_reference": stated.get("references")}
        if "people" not in stated:
            fields.pop("people", None)
    elif said.whose == "customer" and not (matches.name or matches.reference):
        others = fields.get("vehicles"), matches.other_reference, matches.misread_reference
        changes["judged_ours"] = next(filter(None, (fields.get("people"), *others)), None)
    return found.model_copy(
        update={"fields": fields, "matches": matches.model_copy(update=changes)}
    )
