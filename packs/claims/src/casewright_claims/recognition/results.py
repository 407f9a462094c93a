"""What recognition is asked to look for, and what it answers."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from casewright_contracts.documents import FileText
from casewright_contracts.values import Frozen

OTHER = "OTHER"
QUOTE_CHARACTERS_MAX = 160

Verdict = Literal["counts", "blank", "mention", "doubtful", "unrelated"]


@dataclass(frozen=True)
class DocumentType:
    """More names for a built-in type, or a type of the desk's own."""

    code: str
    names: tuple[str, ...] = ()
    description: str = ""
    examples: tuple[FileText, ...] = ()


class Recognised(Frozen):
    """One document in a file."""

    type: str = Field(description="A type's code, or OTHER.")
    pages: tuple[int, ...]
    verdict: Verdict
    reason: str = Field(description="One sentence for a claims handler.")
    page: int | None = Field(default=None, description="Where the quotation stands.")
    quote: str | None = Field(
        default=None,
        max_length=QUOTE_CHARACTERS_MAX,
        description="Exactly as in that page's text. A document that counts always has one.",
    )
