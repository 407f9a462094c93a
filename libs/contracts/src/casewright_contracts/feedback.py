"""What a customer may be told of their case's files. It quotes no file and no private note."""

from typing import Literal

from pydantic import Field

from casewright_contracts.languages import ENGLISH, Language
from casewright_contracts.values import Frozen

FileOutcome = Literal["reading", "accepted", "partly_accepted", "not_accepted", "received"]


class FileFeedback(Frozen):
    outcome: FileOutcome = Field(description="`received`: it is for a person to judge.")
    notes: tuple[str, ...] = Field(default=(), description="As what it counts, or why not.")
    private: bool = Field(default=False, description="Even its name must not be shown.")


class Needed(Frozen):
    name: str
    request: str | None = Field(default=None, description="What exactly is wanted.")


class Feedback(Frozen):
    desk: str | None = Field(default=None, description="The name by which customers know it.")
    case_noun: str = "case"
    language: Language = Field(default=ENGLISH, description="Of all these words.")
    files: dict[str, FileFeedback] = Field(default={}, description="By SHA-256.")
    needed: tuple[Needed, ...] | None = Field(default=None, description="Null if it is not known.")
