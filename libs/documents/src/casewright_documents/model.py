"""What this library is asked to look for, and what it answers."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from casewright_contracts.documents import FieldValue, FileText
from casewright_contracts.values import Frozen
from casewright_documents.catalog import known_types

OTHER = "OTHER"
QUOTE_CHARACTERS_MAX = 160

BUILT_IN = tuple(code for code, each in known_types().items() if each.role == "built_in")
ALSO_MEETS = {code: each.also_meets for code, each in known_types().items() if each.also_meets}
"""The other requirements that a document of a type may meet."""

Verdict = Literal["counts", "blank", "mention", "doubtful", "unrelated"]
DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True)
class OwnField:
    """A field that a desk names for one of its types."""

    name: str
    labels: tuple[str, ...]
    kind: Literal["text", "date", "amount"] = "text"


@dataclass(frozen=True)
class DocumentType:
    """More names for a built-in type, or a type of the desk's own."""

    code: str
    names: tuple[str, ...] = ()
    description: str = ""
    examples: tuple[FileText, ...] = ()
    fields: tuple[OwnField, ...] = ()


@dataclass(frozen=True)
class Lesson:
    """A file that a handler has corrected, and the one type that it holds. None: no type."""

    text: FileText
    code: str | None


class Document(Frozen):
    """One document in a file."""

    type: str = Field(description="A type's code, or OTHER.")
    pages: tuple[int, ...]
    verdict: Verdict
    reason: str = Field(description="One sentence for a handler.")
    page: int | None = Field(default=None, description="Where the quotation stands.")
    quote: str | None = Field(
        default=None,
        max_length=QUOTE_CHARACTERS_MAX,
        description="Exactly as in that page's text. A document that counts always has one.",
    )
    label: str = Field(default="", description="What to call it in a letter, such as `passport`.")
    fields: dict[str, FieldValue] = Field(
        default_factory=dict, description="One that was not read with confidence is absent."
    )
    own_pages: tuple[str, ...] = Field(
        default=(),
        exclude=True,
        description="Its text on each of `pages`. In a Word or text file that may be part of one.",
    )
