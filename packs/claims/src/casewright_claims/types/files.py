"""A case's files, and the documents that were found in them."""

import operator
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pydantic import Field

from casewright_claims.types.text import bare, one_line
from casewright_contracts.documents import FieldValue
from casewright_contracts.judgements import Judgement
from casewright_contracts.values import Frozen
from casewright_documents.checks import Matches

MEDICAL = "medical"
"""The clearance needed to see a file that tells, or may tell, of a person's health."""

QUOTE_LETTERS_MIN = 4
QUOTE_BYTES_MIN = 6

Verdict = Literal["counts", "blank", "mention", "doubtful", "unrelated", "misfiled"]


class FoundDocument(Frozen):
    type: str = Field(description="A document's code, or OTHER.")
    pages: tuple[int, ...]
    verdict: Verdict = Field(description="Only `counts` meets a requirement.")
    reason: str
    page: int | None = Field(description="Where the quote stands.")
    quote: str | None
    owner_unclear: bool = Field(
        default=False, exclude_if=operator.not_, description="It may be another case's."
    )
    judged: bool = Field(
        default=False, exclude_if=operator.not_, description="The verdict is a model's."
    )
    kind: str = Field(
        default="", exclude_if=operator.not_, description="The built-in type behind a desk's own."
    )
    label: str = Field(default="", exclude_if=operator.not_, description="Its name in a letter.")
    fields: dict[str, FieldValue] = Field(default_factory=dict, exclude_if=operator.not_)
    matches: Matches | None = Field(
        default=None, exclude_if=operator.not_, description="What the case knows, found in it."
    )
    vouched: bool = Field(
        default=False, exclude_if=operator.not_, description="A handler says that it counts."
    )
    refusal: str = Field(
        default="", exclude_if=operator.not_, description="A handler's reason, for the letter."
    )

    @property
    def counts(self) -> bool:
        return self.verdict == "counts"


class ListedFile(Frozen):
    name: str
    sha256: str
    page_count: int
    problems: tuple[str, ...] = Field(description="Why it, or a part of it, cannot be read.")
    documents: tuple[FoundDocument, ...]
    correction: str | None = Field(
        default=None, exclude_if=operator.not_, description="Where a handler says what it holds."
    )
    in_part: bool = Field(
        default=False, exclude_if=operator.not_, description="That is about some pages only."
    )

    @property
    def doubts(self) -> list[str]:
        """Why it may hold a document that was not found."""
        if self.correction and not self.in_part:
            return []
        doubtful = [each.reason for each in self.documents if each.verdict == "doubtful"]
        return [*self.problems, *doubtful]


class Sighting(NamedTuple):
    """A document, and the file that it is in."""

    file: ListedFile
    document: FoundDocument

    @property
    def place(self) -> str:
        page = self.document.page
        return f"{self.file.name}, page {page}" if page else self.file.name


class Attachments(Frozen):
    files: tuple[ListedFile, ...]
    not_listed: int = Field(description="Files left out for lack of room. They count as unread.")
    judgements: tuple[Judgement, ...] = Field(
        default=(), exclude_if=operator.not_, description="Those given that change something."
    )
    objections: tuple[str, ...] = Field(
        default=(), exclude_if=operator.not_, description="Why some of those given do not hold."
    )

    @property
    def sightings(self) -> Iterator[Sighting]:
        return (Sighting(file, each) for file in self.files for each in file.documents)

    @property
    def leave_doubt(self) -> bool:
        return self.not_listed > 0 or any(file.doubts for file in self.files)


def is_quoted(quote: str, text: str) -> bool:
    """Whether the words stand in the text. Only the spaces and line breaks may differ."""
    words = one_line(quote)
    return bool(words) and words in one_line(text)


def is_telling(quote: str) -> bool:
    letters = bare(quote)
    return len(letters) >= QUOTE_LETTERS_MIN and len(letters.encode()) >= QUOTE_BYTES_MIN
