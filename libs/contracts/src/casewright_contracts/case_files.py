"""A case's files as a handler sees them, and a handler's word on what one is."""

from datetime import datetime

from pydantic import Field

from casewright_contracts.judgements import JUDGEMENTS_MAX, JudgedDocument
from casewright_contracts.panels import CaseText
from casewright_contracts.values import Frozen, Id, Json, Sha256

EVERY_CLEARANCE = "*"
RESTRICTED_NAME = "Restricted file"
WITHHELD = "Withheld: the file is restricted."


class CaseFile(Frozen):
    name: str
    """The file's name."""
    sha256: str
    """The hash of its content, by which `Scope.text` finds what it says."""
    size: int


class Uploaded(Frozen):
    case_id: str
    version: int = Field(description="The case's version, with this document.")
    sha256: str


class Case(Frozen):
    case_id: str
    pack: str
    version: int
    sha256: str
    body: Json
    shown: Json = Field(description="The same, with the names that the desk uses.")
    files: list[CaseFile]
    text: CaseText | None = Field(default=None, description="If it is a message, as a ticket is.")


class DocumentType(Frozen):
    code: str
    """By which a correction names it."""
    name: str
    """For people."""
    own: bool = Field(default=True, description="The desk asks for it, or has taught it.")


class Sighting(Frozen):
    type: str
    """The type of a document that was found in a file."""
    pages: tuple[int, ...]
    """Where in the file it is."""
    counts: bool
    """Whether it counts as that document."""
    reason: str
    """Why, in words."""


class NewCorrection(Frozen, extra="forbid"):
    sha256: Sha256
    types: tuple[Id, ...] = Field(
        max_length=20, description="All that the file holds. Empty: nothing that counts."
    )
    reason: str = Field(min_length=1, max_length=2000)
    tell_customer: bool = Field(
        default=True, description="Whether a letter may give the reason for refusing a document."
    )
    documents: tuple[JudgedDocument, ...] = Field(
        default=(),
        max_length=JUDGEMENTS_MAX,
        exclude_if=lambda given: not given,
        description="With empty `types`: what some pages are, as in a result's `judgements`. They "
        "are checked against the case, and the file's other pages stay as they were read.",
    )


class Correction(NewCorrection, extra="ignore"):
    # Whoever made a correction that is stored without it did not write for the customer.
    tell_customer: bool = False
    by: str
    """The handler who has said what the file holds."""
    at: datetime


class Corrected(Correction):
    case_id: str
    version: int = Field(description="The case's version, with this correction.")
    changed: bool = Field(description="False if the same correction stood already.")


class PageWords(Frozen):
    text: str


class FileFacts(Frozen):
    name: str
    sha256: str
    size: int
    pages: int | None = Field(description="Null until the file has been read.")
    restricted: tuple[str, ...] = Field(description="The clearances needed to see its content.")
    taken_for: tuple[Sighting, ...]
    problem: str | None = Field(default=None, description="Why it cannot be read.")
    correction: Correction | None = None
    unreadable: bool = Field(
        default=False,
        description="It is restricted only because it cannot be made out. Correcting it to hold "
        "nothing, which asks for it again, needs no clearance.",
    )

    @property
    def holds(self) -> set[str]:
        """The types that a correction must name for nothing to change."""
        if self.correction and not self.correction.documents:
            return set(self.correction.types)
        return {each.type for each in self.taken_for if each.counts}

    @property
    def may_be_asked_for_again(self) -> bool:
        """Without clearance. That must not overrule a colleague, or a document that counts."""
        counts = any(each.counts for each in self.taken_for)
        return self.unreadable and not counts and self.correction is None


class Restrictions(Frozen):
    files: dict[str, tuple[str, ...]] = Field(
        description="The clearances needed now for each file that the case has ever held, by hash."
    )


class Arrival(Frozen):
    at: datetime
    by: str | None = Field(description="Who imported or uploaded it, if that is known.")


class CaseFiles(Frozen):
    case_id: str
    files: tuple[FileFacts, ...]
    types: tuple[DocumentType, ...] = Field(description="What a correction may name.")
    arrivals: dict[str, Arrival] = Field(default_factory=dict, description="By each file's hash.")


class CaseLine(Frozen):
    case_id: str
    pack: str
    version: int
    changed_at: datetime


class ReliedOn(Frozen, extra="forbid"):
    """What a case's runs have cited and looked up."""

    refs: tuple[str, ...] = ()
    lookups: tuple[tuple[str, str, str], ...] = Field(
        default=(), description="The kind, id and fingerprint of each look-up by id."
    )


class RecordVersion(Frozen):
    kind: str
    id: str
    version: int
    sha256: str
    text: str = Field(description="The exact JSON that `sha256` is of.")
    valid_from: datetime
    valid_until: datetime | None = Field(description="Null for the version that stands.")
    changed_by: str | None = Field(default=None, description="Who imported or uploaded it.")


class CaseHistory(Frozen):
    case_id: str
    pack: str
    records: tuple[RecordVersion, ...]
    files: tuple[FileFacts, ...]
    former_files: tuple[FileFacts, ...] = Field(description="Those that an import has removed.")
