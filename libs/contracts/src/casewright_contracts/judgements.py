"""What a model says of a document or suggests for a case, and what a person can confirm of it."""

import operator
from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from casewright_contracts.values import Frozen, Id, Json

JUDGEMENTS_MAX = 20

Quote = Annotated[str, StringConstraints(strip_whitespace=True, max_length=300)]
FieldName = Literal[
    "name", "reference", "date", "incident_date", "expires", "period_start", "period_end", "total"
]
DocumentState = Literal["filled", "blank", "mention", "unacceptable", "unclear"]


def page_with(quote: str, pages: Mapping[int, str]) -> int | None:
    """The first on which the words stand. Only the spaces and line breaks may differ."""
    words = " ".join(quote.split())
    return next((n for n, text in pages.items() if words and words in " ".join(text.split())), None)


class JudgedField(Frozen, coerce_numbers_to_str=True):
    name: FieldName
    quote: Quote
    value: Quote = Field(
        default="", exclude_if=operator.not_, description="For a date YYYY-MM-DD, for a total 9.50"
    )


class JudgedDocument(Frozen):
    """What some pages of a file are."""

    pages: tuple[int, ...] = Field(min_length=1, max_length=200)
    """Where the document begins and ends. The run must have read each page. The file's other pages
    stay as code read them."""
    type: Id
    """A type of the desk, a built-in one, or `OTHER`."""
    state: DocumentState = Field(default="filled", exclude_if=lambda state: state == "filled")
    """`filled`, `blank`, `mention`, `unacceptable` (not what the desk describes) or `unclear`. Only
    `filled` can count, and `unclear` goes to a person."""
    quote: Quote
    """Words on those pages that show what it is. They need at least four letters or digits, or six
    in ASCII."""
    whose: Literal["customer", "other"] | None = Field(default=None, exclude_if=operator.not_)
    """`customer`, as under a maiden name, or `other`, as when the customer is only a witness.
    `other` needs a quoted name or reference."""
    fields: tuple[JudgedField, ...] = Field(default=(), max_length=12, exclude_if=operator.not_)
    """They replace what code read. Each has a `name`, a `quote` from those pages, and for a date or
    a sum a `value` that agrees with the quote. The names are `name`, `reference`, `date`,
    `incident_date`, `expires`, `period_start`, `period_end` and `total`. A date that code cannot
    parse is taken as stated, and shown beside its quote."""

    def own(self, pages: Mapping[int, str]) -> dict[int, str]:
        return {number: text for number, text in pages.items() if number in self.pages}

    def misquotations(self, pages: Mapping[int, str]) -> Iterator[str]:
        """`pages` is the text of the whole file."""
        if unknown := sorted(set(self.pages) - pages.keys()):
            yield f"There is no readable page {unknown[0]}."
            return
        for quote in (self.quote, *(each.quote for each in self.fields)):
            if page_with(quote, self.own(pages)) is None:
                yield f'"{quote}" is not on the pages given. Copy the words exactly.'


class Judgement(JudgedDocument):
    """A model's word on a document, whose quotations have been checked."""

    file: str
    sha256: str
    page: int = Field(description="Where the quote stands.")
    counts: bool = Field(description="It is a filled-in document of its type. Checks come after.")
    # Results that were stored without these two cannot be confirmed.
    pages: tuple[int, ...] = Field(default=(), exclude_if=operator.not_)
    quote: str = Field(default="", exclude_if=operator.not_)

    @property
    def document(self) -> JudgedDocument:
        return JudgedDocument.model_validate(self.model_dump())


SuggestedKind = Literal["not_duplicate", "close", "accept", "refuse", "set_field"]


class Suggestion(Frozen):
    """A ruling that a model suggests. It changes nothing until a person makes it."""

    kind: SuggestedKind
    """`not_duplicate`, `close`, `accept`, `refuse` or `set_field`. It must address what holds the
    case up."""
    about: Id = Field(description="The other case, the document's code, or the field.")
    value: str | None = Field(default=None, exclude_if=operator.not_)
    """For `set_field`, the field's new value."""
    reason: str = Field(description="The model's own words, which nothing has verified.")
    quote: str
    """Words from a page or from a tool's answer that support it."""
    source: str = Field(description="The tool that answered with those words, or their file.")
    sha256: str | None = Field(default=None, exclude_if=operator.not_)
    page: int | None = Field(default=None, exclude_if=operator.not_)

    @property
    def ruling(self) -> Json:
        """The body of `POST /v1/rulings`, but for its reason."""
        if self.kind == "set_field":
            return {"kind": self.kind, "field": self.about, "value": self.value}
        is_of_cases = self.kind in ("not_duplicate", "close")
        return {"kind": self.kind, "other_case" if is_of_cases else "document": self.about}
