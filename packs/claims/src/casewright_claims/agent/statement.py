"""The arguments of `conclude`: all that a model states about a claim."""

from pydantic import Field

from casewright_claims.result import Code
from casewright_contracts.values import Frozen

NONE = "NONE"


class Citation(Frozen):
    file: str = Field(description="Its name, as in list_documents.")
    page: int = Field(ge=1)
    quote: str = Field(max_length=400, description="A few words, exactly as read_page gave them.")
    shows: str | None = Field(
        default=None,
        description=f"The code of the document that this page counts as; {NONE} if it is no"
        " required document. Leave out if unsure.",
    )


class Statement(Frozen, coerce_numbers_to_str=True):
    decision: Code
    explanation: str = Field(
        min_length=1, description="One or two sentences for a claims handler: why, and what to do."
    )
    policy_version: str | None = Field(
        default=None, description="The version that governs. Leave out if no single one does."
    )
    missing: tuple[str, ...] = Field(
        default=(),
        max_length=200,
        description="Codes of the documents to ask for. Only for MISSING_REQUIRED_DOCUMENTS.",
    )
    citations: tuple[Citation, ...] = Field(
        default=(), max_length=40, description="Pages that you have read. Empty if you read none."
    )
