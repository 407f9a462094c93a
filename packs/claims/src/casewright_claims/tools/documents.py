"""The documents in a file's text."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Sequence

from casewright_claims.recognition import DocumentType, Recognised, recognise
from casewright_claims.types.files import FoundDocument, is_quoted
from casewright_claims.types.records import DeskType
from casewright_contracts.documents import FileText
from casewright_contracts.values import digest

FILES_REMEMBERED_MAX = 2048
QUOTE_CHARACTERS_MAX = 200

_remembered: OrderedDict[tuple[str, str], tuple[FoundDocument, ...]] = OrderedDict()


class Recogniser:
    """Recognises files by one set of types, off the event loop and once for each content."""

    def __init__(self, types: Sequence[DocumentType], fingerprint: str) -> None:
        self._types = tuple(types)
        self._fingerprint = fingerprint

    @classmethod
    async def of(
        cls, types: Sequence[DeskType], text_of: Callable[[str], Awaitable[FileText | None]]
    ) -> "Recogniser":
        """`text_of` gives the text of an example file, by its hash."""
        texts = {sha256: await text_of(sha256) for each in types for sha256 in each.examples}
        read = {sha256: text for sha256, text in texts.items() if text and text.pages}
        taught = [
            DocumentType(
                code=each.code,
                names=each.names,
                description=each.description,
                examples=tuple(read[sha256] for sha256 in each.examples if sha256 in read),
            )
            for each in types
        ]
        return cls(taught, digest([*map(digest, types), *read]))

    async def documents(self, sha256: str, text: FileText) -> tuple[FoundDocument, ...]:
        key = sha256, self._fingerprint
        if key in _remembered:
            _remembered.move_to_end(key)
            return _remembered[key]
        recognised = await asyncio.to_thread(recognise, text, self._types) if text.pages else []
        documents = tuple(_found(each, text) for each in recognised)
        if not text.transient:
            _remembered[key] = documents
            if len(_remembered) > FILES_REMEMBERED_MAX:
                _remembered.popitem(last=False)
        return documents


def _found(recognised: Recognised, text: FileText) -> FoundDocument:
    page, quote = _quotation(recognised, text)
    return FoundDocument(
        type=recognised.type,
        pages=tuple(recognised.pages),
        verdict=recognised.verdict,
        reason=recognised.reason,
        page=page,
        quote=quote,
    )


def _quotation(recognised: Recognised, text: FileText) -> tuple[int | None, str | None]:
    """Words that the verifier will find: those that decided, or else the document's first."""
    own = {page.number: page.text for page in text.pages if page.number in recognised.pages}
    firsts = [(number, words.strip().partition("\n")[0]) for number, words in own.items()]
    for number, quote in [(recognised.page, recognised.quote), *firsts]:
        if number and quote and is_quoted(quote, own.get(number, "")):
            return number, quote[:QUOTE_CHARACTERS_MAX]
    return None, None
