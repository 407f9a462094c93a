"""Where the workflow may have misread a case, so that a model is worth its cost."""

from collections.abc import Iterator, Sequence

from casewright_claims.logic.checklist import DocumentStatus, document_statuses
from casewright_claims.logic.decision import find_terms
from casewright_claims.logic.judgements import Pages, pages_read
from casewright_claims.types.claim import Claim
from casewright_claims.types.files import Sighting
from casewright_claims.types.policy import PolicyVersion
from casewright_claims.types.reads import LIST_DOCUMENTS, READ_RECEIPTS
from casewright_claims.types.result import Code
from casewright_contracts.comparisons import Check
from casewright_contracts.observed import Observed
from casewright_contracts.runs import Result
from casewright_documents.catalog import wording
from casewright_documents.model import BUILT_IN
from casewright_documents.phrases import fold
from casewright_documents.titles import known_titles

_PLAIN_FAULTS = ("expired", "too_old")
"""These rest on a date beside its label. The others rest on who or what a text is about."""

_FILES = LIST_DOCUMENTS()


def is_unsure(result: Result, seen: Observed) -> bool:
    """The mode `auto` asks a model about a claim in these cases:

    - A required document counts, but its name, reference, incident date or expiry could not be
      checked, the customer is named in it but not as its holder, no title says what it is, or it
      has the words of a promise or an order.
    - A required document seems to be someone else's or about another day, or a value in it is
      unreadable. Expired and old documents are clear.
    - Something is missing, and a readable document is doubtful, unrelated, a mention or not asked
      for, or has several pages. A blank form and another case's document are clear.
    - A date or a field of the case is blank, and a file can be read.
    - There is a duplicate, a conflict or too little evidence, and the desk has tools of its own.

    A file that a handler has corrected is never in doubt. The model starts with the pages that the
    workflow has read and those in doubt, so most cases take one call.
    """
    code, claim = result.decision.code, seen.case(Claim)
    can_ask_desk = any(tool.only_reads for tool in seen.opened.tools)
    if code in (Code.CASE_CLOSED, Code.POLICY_NOT_APPLICABLE):
        return False
    if code == Code.POSSIBLE_DUPLICATE:
        return can_ask_desk
    if code in (Code.CONFLICTING_EVIDENCE, Code.INSUFFICIENT_EVIDENCE) and can_ask_desk:
        return True
    return bool(in_doubt(seen, claim, find_terms(seen, claim).policy))


def in_doubt(seen: Observed, claim: Claim, policy: PolicyVersion | None) -> list[Sighting]:
    """The documents whose reading may be wrong and would matter, the least clear first."""
    attached = seen.read(_FILES)
    open_ = [s for s in attached.sightings if s.document.pages and not s.file.correction]
    if claim.incident_date is None or (policy and policy.blank_fields(claim)):
        return open_  # One of them may give what the case lacks.
    if policy is None:
        return []
    statuses = document_statuses(
        claim, policy, seen.read(READ_RECEIPTS()).entries, attached
    ).values()
    wanted = [each for each in statuses if each.requirement.applies(claim) and not each.is_excused]
    pages = pages_read(seen)
    doubted = [sighting for each in wanted for sighting in _doubted(each, pages)]
    if any(each.state != "present" and not each.is_disputed for each in wanted):
        serving = [s for each in wanted for s, _ in each.faults]
        doubted += [s for s in open_ if _may_be_another(s, is_serving=s in serving)]
    found = [each for each in open_ if each in doubted]
    return sorted(found, key=lambda each: each.document.verdict != "doubtful")


def _doubted(status: DocumentStatus, pages: Pages) -> Iterator[Sighting]:
    for (sighting, fault), made in zip(status.faults, status.assessment.documents, strict=True):
        may_be_misread = fault and not status.found and fault.kind not in _PLAIN_FAULTS
        if may_be_misread or (not fault and _counts_narrowly(sighting, made.checks, pages)):
            yield sighting


def _counts_narrowly(sighting: Sighting, checks: Sequence[Check], pages: Pages) -> bool:
    file, document = sighting
    people, name = document.fields.get("people"), document.matches and document.matches.name
    text = fold(pages.get((file.sha256, document.page or 0), ""))
    return bool(
        # A check that could have refused it was not made.
        any(c.outcome == "unchecked" and c.case_says and c.label != "Total" for c in checks)
        # The customer is named in it, but perhaps only as a witness or a payee.
        or (people and name and name.value not in people.value)
        # No title says what it is.
        or (document.type in BUILT_IN and not known_titles().named_in(fold(document.quote or "")))
        # It has the words of a note about a document, or of an order to its reader.
        or wording()["promises"].search(text)
    )


def _may_be_another(sighting: Sighting, *, is_serving: bool) -> bool:
    """Whether it may be, or hide among its pages, a document that the case lacks."""
    document = sighting.document
    if document.verdict == "misfiled" or document.owner_unclear:
        return False
    if is_serving or document.verdict == "blank":
        return len(document.pages) > 1
    return document.quote is not None
