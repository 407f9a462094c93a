"""The documents in a file's text."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from casewright_claims.types.files import FoundDocument, is_quoted
from casewright_claims.types.records import DeskType
from casewright_contracts.documents import FileText, Page
from casewright_contracts.values import digest
from casewright_documents.catalog import known_types
from casewright_documents.checks import Matches
from casewright_documents.model import BUILT_IN, DateOrder, Document, DocumentType, Lesson
from casewright_documents.reader import read_documents

FILES_REMEMBERED_MAX = 2048
QUOTE_CHARACTERS_MAX = 200

_KINDS = {
    label: code
    for code in BUILT_IN
    for label in (known_types()[code].label, *known_types()[code].kinds)
}
"""A desk's "Proof of income" that is a pay slip is checked as one."""


class ReadDocument(NamedTuple):
    found: FoundDocument
    shares: Mapping[int, str]
    """Its own text on each page that it shares with another document."""

    def pages(self, text: FileText) -> list[Page]:
        return [
            page.model_copy(update={"text": self.shares[page.number], "boxes": ()})
            if page.number in self.shares
            else page
            for page in text.pages
            if page.number in self.found.pages
        ]


# The keys are hashes of all that an answer depends on, so no tenant is given another's.
_remembered: OrderedDict[tuple[str, str], tuple[ReadDocument, ...]] = OrderedDict()


@dataclass(frozen=True)
class Recogniser:
    """Reads files by one desk's types, off the event loop and once for each content."""

    types: Sequence[DeskType]
    text_of: Callable[[str], Awaitable[FileText | None]]
    """Gives the text of an example or a corrected file, by its hash."""
    dates: DateOrder | None = None
    lessons: Mapping[str, str | None] = field(default_factory=dict)
    """The type that a handler has given each corrected file, by its hash."""
    _texts: dict[str, FileText] = field(default_factory=dict, init=False)

    async def documents(self, sha256: str, text: FileText) -> tuple[ReadDocument, ...]:
        key = sha256, digest([*map(digest, self.types), self.dates, dict(self.lessons)])
        if key in _remembered:
            _remembered.move_to_end(key)
            return _remembered[key]
        if not text.pages:
            return ()
        complete = await self._load()
        read = await asyncio.to_thread(self._read, text)
        if complete and not text.transient:
            _remembered[key] = read
            if len(_remembered) > FILES_REMEMBERED_MAX:
                _remembered.popitem(last=False)
        return read

    async def _load(self) -> bool:
        """Whether every text that teaches is there for good."""
        wanted = {*self.lessons, *(sha256 for each in self.types for sha256 in each.examples)}
        for sha256 in wanted - self._texts.keys():
            if (text := await self.text_of(sha256)) and not text.transient:
                self._texts[sha256] = text
        return wanted <= self._texts.keys()

    def _read(self, text: FileText) -> tuple[ReadDocument, ...]:
        texts = {sha256: each for sha256, each in self._texts.items() if each.pages}
        types = [
            DocumentType(
                code=each.code,
                names=each.names,
                description=each.description,
                examples=tuple(texts[sha256] for sha256 in each.examples if sha256 in texts),
                fields=each.fields,
            )
            for each in self.types
        ]
        lessons = [Lesson(texts[h], self.lessons[h]) for h in sorted(self.lessons) if h in texts]
        documents = read_documents(text, types, dates=self.dates, lessons=lessons)
        return tuple(_kept(each, text) for each in documents)


def _kept(document: Document, text: FileText) -> ReadDocument:
    whole = {page.number: page.text for page in text.pages}
    page, quote = _quotation(document, whole)
    found = FoundDocument(
        type=document.type,
        pages=document.pages,
        verdict=document.verdict,
        reason=document.reason,
        page=page,
        quote=quote,
        kind="" if document.type in BUILT_IN else _KINDS.get(document.label, ""),
        label=document.label,
        fields=document.fields,
        matches=Matches(),
    )
    own = zip(document.pages, document.own_pages, strict=False)
    return ReadDocument(found, {number: words for number, words in own if words != whole[number]})


def _quotation(document: Document, pages: Mapping[int, str]) -> tuple[int | None, str | None]:
    """Words that the verifier will find: those that decided, or else the document's first."""
    own = {number: words for number, words in pages.items() if number in document.pages}
    firsts = [(number, words.strip().partition("\n")[0]) for number, words in own.items()]
    for number, quote in [(document.page, document.quote), *firsts]:
        if number and quote and is_quoted(quote, own.get(number, "")):
            return number, quote[:QUOTE_CHARACTERS_MAX]
    return None, None
