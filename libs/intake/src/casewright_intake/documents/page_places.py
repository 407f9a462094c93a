"""Where in a file a page lies, in terms that need no second reading of its text."""

from typing import Literal

from pydantic import Field

from casewright_contracts.documents import PAGE_CHARACTERS_MAX, FileText
from casewright_contracts.values import Frozen

_SCAN_CHARACTERS_MIN = 40


class PagePlace(Frozen):
    kind: Literal["pdf", "image"]
    attached: bool
    name: str
    namesakes: int = Field(description="How many attachments have this kind and name.")
    namesake: int = Field(description="Which of those it is, from 0.")
    index: int = Field(description="Among the pages of its part, from 0.")
    after_long_page: bool = Field(description="An earlier sheet may count as several pages.")
    turn: float | None = Field(description="Null for a scan whose text does not record it.")


def place_of(text: FileText, number: int) -> PagePlace | None:
    """None if there is no such page, or it has no look of its own."""
    if not 1 <= number <= len(text.pages):
        return None
    page = text.pages[number - 1]
    part = text.parts[page.part]
    if part.kind != "pdf" and part.kind != "image":
        return None
    alike = [(each.kind, each.name) == (part.kind, part.name) for each in text.parts]
    earlier = [each for each in text.pages[: number - 1] if each.part == page.part]
    scanned = page.ocr_confidence is not None and len(page.text) >= _SCAN_CHARACTERS_MIN
    return PagePlace(
        kind=part.kind,
        attached=page.part > 0,
        name=part.name,
        namesakes=sum(alike[1:]),
        namesake=sum(alike[1 : page.part]),
        index=len(earlier),
        after_long_page=any(len(each.text) > PAGE_CHARACTERS_MAX // 3 for each in earlier),
        turn=page.turn if scanned else page.turn or 0.0,
    )
