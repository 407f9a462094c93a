"""What a document says beside what its case says, and the pages on which that stands."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from casewright_contracts.marks import MARKS_MAX, Mark, mark_of
from casewright_contracts.values import Frozen

Outcome = Literal["passed", "failed", "unchecked"]


class Check(Frozen):
    """One thing that a document says, beside what the case says."""

    label: str
    """What was checked, such as `Expires`."""
    document_says: str | None = Field(default=None, description="Null if it was not read.")
    case_says: str | None = Field(default=None, description="Or what the policy asks for.")
    """What the case says, or what the policy asks for."""
    outcome: Outcome
    """`passed`, `failed` or `unchecked`."""
    note: str | None = Field(default=None, description="Why it is unchecked, or was overruled.")
    file: str | None = Field(default=None, description="Null if it is about no single file.")
    sha256: str | None = None
    """The hash of that file."""
    page: int | None = None
    """The page on which the value stands."""
    quote: str | None = None
    """The words in which it stands there."""


@dataclass(frozen=True)
class CheckedPage:
    """The checks of one page of a file. Those of all documents together have no file."""

    file: str | None
    sha256: str | None
    page: int | None
    checks: list[Check]

    @property
    def failed(self) -> bool:
        return any(each.outcome == "failed" for each in self.checks)

    @property
    def marks(self) -> tuple[Mark, ...]:
        quotes = (each.quote for each in self.checks if each.quote)
        return tuple(dict.fromkeys(map(mark_of, quotes)))[:MARKS_MAX]


def by_page(checks: Iterable[Check]) -> list[CheckedPage]:
    """In the order given. What could not be read has no page, and joins its file's neighbours."""
    pages: list[CheckedPage] = []
    for check in checks:
        last = pages[-1] if pages else None
        if last is None or last.sha256 != check.sha256 or len({last.page, check.page} - {None}) > 1:
            pages.append(CheckedPage(check.file, check.sha256, check.page, [check]))
        else:
            page = last.page or check.page
            pages[-1] = CheckedPage(last.file, last.sha256, page, [*last.checks, check])
    return pages
