"""Quotations, and a model's judgements: when they hold, and how they are told."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from casewright_claims.types.files import Attachments, is_quoted, is_telling
from casewright_claims.types.reads import LIST_DOCUMENTS, READ_PAGE, PageText
from casewright_claims.types.text import listing
from casewright_contracts.judgements import Judgement
from casewright_contracts.observations import Evidence
from casewright_contracts.observed import NotObserved, Observed
from casewright_planning.untrusted import short_line

FAULTS_TOLD_MAX = 6
_CAVEAT_LENGTH_MAX = 500
_STATES = {
    "filled": "is no required document",
    "blank": "is not filled in",
    "mention": "only speaks of a document",
    "unacceptable": "is not what the desk asks for",
    "unclear": "is unclear",
}

_FILES = LIST_DOCUMENTS()

Pages = dict[tuple[str | None, int], str]


class ListedAttachments(NamedTuple):
    attached: Attachments
    evidence: tuple[Evidence, ...]


def as_judged(seen: Observed, judgements: Sequence[Judgement] = ()) -> ListedAttachments:
    """The case's files. Only the gateway, which has their text, can lay judgements over them."""
    if not judgements:
        return ListedAttachments(seen.read(_FILES), seen.evidence(_FILES))
    for each in seen.all:
        if each.call.tool == LIST_DOCUMENTS.name and each.output:
            attached = Attachments.model_validate(each.output)
            if attached.judgements == tuple(judgements):
                return ListedAttachments(attached, each.evidence)
    raise NotObserved([LIST_DOCUMENTS(judged=[each.model_dump() for each in judgements]).request])


def with_caveat(explanation: str, judgements: Sequence[Judgement]) -> str:
    if not judgements:
        return explanation
    # First, so that it is seen even where the explanation is cut short.
    judged_so = short_line(listing(map(judgement_in_words, judgements)), _CAVEAT_LENGTH_MAX)
    return f"Check the model's judgement that {judged_so}. {explanation}"


def judgement_in_words(judgement: Judgement) -> str:
    whose = "someone else's" if judgement.whose == "other" else "the"
    name = judgement.type.replace("_", " ").lower()
    verdict = f"is {whose} {name}" if judgement.counts else _STATES[judgement.state]
    return f"page {judgement.page} of {judgement.file} {verdict}"


def pages_read(seen: Observed) -> Pages:
    answers = [each.output for each in seen.all if each.call.tool == READ_PAGE.name]
    pages = [PageText.model_validate(output) for output in answers if output]
    return {(page.sha256, page.page): page.text for page in pages if page.text is not None}


def unread_faults(judgements: Sequence[Judgement], seen: Observed) -> Iterator[str]:
    pages = pages_read(seen)
    for each in judgements:
        if unread := [str(n) for n in each.pages if (each.sha256, n) not in pages]:
            yield f"Before you judge {each.file}, read its page {listing(unread)}."


def citation_faults(
    evidence: Sequence[Evidence], judgements: Sequence[Judgement], seen: Observed
) -> Iterator[str]:
    pages = pages_read(seen)
    for cited in evidence:
        yield from _quotation_faults(cited, pages, seen)
    yield from unread_faults(judgements, seen)


def _quotation_faults(cited: Evidence, pages: Pages, seen: Observed) -> Iterator[str]:
    if cited.page is None and cited.quote is None:
        return
    file = next((each for each in seen.read(_FILES).files if each.sha256 == cited.sha256), None)
    name, text = file.name if file else cited.ref, pages.get((cited.sha256, cited.page or 0))
    # A short title that recognition went by is telling enough.
    recognised = [(each.page, each.quote) for each in file.documents] if file else []
    if cited.page is None or cited.quote is None:
        yield f"Cite {name} with both a page and a quote, or with neither."
    elif text is None:
        yield f"Page {cited.page} of {name} is quoted, but read_page has not given it."
    elif not is_quoted(cited.quote, text):
        yield f"The quoted words are not on page {cited.page} of {name}. Copy them exactly."
    elif not is_telling(cited.quote) and (cited.page, cited.quote) not in recognised:
        yield f"The quote from page {cited.page} of {name} is too short. Quote a few words."
