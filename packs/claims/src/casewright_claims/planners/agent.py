"""The model says what pages are. Code checks its quotations, and the rules decide on the facts."""

from collections.abc import Sequence

from pydantic import Field

from casewright_claims.logic.decision import PAGES_AT_ONCE_MAX, find_terms
from casewright_claims.logic.judgements import FAULTS_TOLD_MAX, pages_read, unread_faults
from casewright_claims.logic.suggestions import (
    Subjects,
    about_documents,
    about_duplicates,
    desks_answers,
    suggestion_faults,
    tool_with,
)
from casewright_claims.planners.doubts import in_doubt
from casewright_claims.planners.prompts import overview
from casewright_claims.planners.workflow import investigate
from casewright_claims.types.claim import Claim
from casewright_claims.types.files import is_quoted
from casewright_claims.types.policy import PolicyVersion
from casewright_claims.types.reads import (
    FIND_DUPLICATES,
    LIST_DOCUMENTS,
    READ_PAGE,
    READS,
    JudgedInFile,
)
from casewright_claims.types.result import ClaimResult, Code
from casewright_contracts.judgements import (
    JUDGEMENTS_MAX,
    Judgement,
    Quote,
    SuggestedKind,
    Suggestion,
)
from casewright_contracts.messages import RequestPlan
from casewright_contracts.observations import Evidence
from casewright_contracts.observed import Observed
from casewright_contracts.values import Frozen, Id
from casewright_planning import Briefing, CannotConclude
from casewright_planning.context import Notes
from casewright_planning.untrusted import short_line

WORDS_LENGTH_MAX = 400
PAGES_GIVEN_MAX = min(12, PAGES_AT_ONCE_MAX)
"""Before the model is first asked. It reads any others itself."""

COVERED = frozenset(spec.name for spec in READS if not spec.shows_image)

_FILES = LIST_DOCUMENTS()


class Suggested(Frozen, coerce_numbers_to_str=True):
    ruling: SuggestedKind
    about: Id = Field(description="The other case's id, a document's code, or a field.")
    value: Quote | None = None
    quote: Quote
    why: str


class Statement(Frozen):
    documents: tuple[JudgedInFile, ...] = Field(default=(), max_length=JUDGEMENTS_MAX)
    suggestion: Suggested | None = None
    explanation: str = Field(default="", description="One sentence for the handler.")


def briefing(*, every_page: bool) -> Briefing:
    def notes(request: RequestPlan, seen: Observed) -> Notes:
        result = investigate(seen, pages_max=0)
        decided = ("Code's conclusion so far", result.decision.code)
        if result.decision.code == Code.CASE_CLOSED:
            return [decided]
        policy = _policy(result, seen)
        if not result.checklist or result.decision.code == Code.INSUFFICIENT_EVIDENCE:
            decided = decided[0], f"{result.decision.code}: {result.decision.explanation}"
        if result.decision.code != Code.POSSIBLE_DUPLICATE or every_page:
            give_pages(request, seen, policy, every_page=every_page)
        return [decided, *overview(seen, policy, result.checklist, result.files)]

    return Briefing(notes, COVERED)


def give_pages(
    request: RequestPlan, seen: Observed, policy: PolicyVersion | None, *, every_page: bool
) -> None:
    """Reads the pages that the model would ask for first, which saves it a turn."""
    if READ_PAGE.name not in request.contract.authority.allowed_tools:
        return
    sightings = in_doubt(seen, seen.case(Claim), policy)
    if every_page:
        sightings += (each for each in seen.read(_FILES).sightings if not each.file.correction)
    # Each document's first page comes before any second one.
    places = [(at, file.sha256, n) for file, found in sightings for at, n in enumerate(found.pages)]
    pages = dict.fromkeys(place[1:] for place in sorted(places, key=lambda place: place[0]))
    most = min(PAGES_GIVEN_MAX, request.contract.budgets.tool_calls // 4)
    seen.together(*(READ_PAGE(file=sha256, page=number) for sha256, number in list(pages)[:most]))


def conclude(stated: Statement, seen: Observed) -> ClaimResult:
    """The model is given the case, the required documents, what code found, and up to twelve pages.
    It may read any other page of the case. It names the `file` of each judgement. If a check fails,
    it is told why and may try `max_replans` times more.

    It cannot overrule a handler, the mailroom log, another case's id on the page, or code's
    comparison of dates, ages and numbers. It can restrict a file by calling it medical, but never
    open one. Reviewers without the clearance see neither that judgement nor the model's words.
    """
    result = investigate(seen, pages_max=0)
    if result.decision.code == Code.CASE_CLOSED:
        return result
    claim, policy = seen.case(Claim), _policy(result, seen)
    if policy and (judgements := judgements_in(stated.documents, seen)):
        result = investigate(seen, 0, judgements)
    if result.decision.code == Code.POSSIBLE_DUPLICATE:
        subjects = about_duplicates(seen.read(FIND_DUPLICATES()).case_ids)
    else:
        subjects = about_documents(claim, policy, result.checklist)
    suggestion, grounds = suggestion_in(stated.suggestion, subjects, seen)
    said = {
        "suggested_ruling": suggestion,
        "model_says": short_line(stated.explanation, WORDS_LENGTH_MAX) or None,
        "evidence": tuple(dict.fromkeys((*result.evidence, *grounds))),
    }
    return result.model_copy(update=said)


def judgements_in(documents: Sequence[JudgedInFile], seen: Observed) -> tuple[Judgement, ...]:
    """Those that change something. If any does not hold, the model is told why."""
    if not documents:
        return ()
    attached = seen.read(LIST_DOCUMENTS(judged=documents))
    _refuse([*attached.objections, *unread_faults(attached.judgements, seen)])
    return attached.judgements


def suggestion_in(
    stated: Suggested | None, subjects: Subjects, seen: Observed
) -> tuple[Suggestion | None, list[Evidence]]:
    """Also what to cite: a reviewer should know all that the desk's own systems told the model."""
    cited = [evidence for each in desks_answers(seen) for evidence in each.evidence]
    if stated is None or not any(subjects.values()):
        return None, cited
    tool = tool_with(stated.quote, seen)
    place: dict[str, object] = {"source": tool or ""}
    pages = (page for page, text in pages_read(seen).items() if is_quoted(stated.quote, text))
    if not tool and (page := next(pages, None)):
        for file in (each for each in seen.read(_FILES).files if each.sha256 == page[0]):
            place = {"source": file.name, "sha256": file.sha256, "page": page[1]}
            whole = next(each for each in seen.evidence(_FILES) if each.sha256 == file.sha256)
            cited.append(whole.model_copy(update={"page": page[1], "quote": stated.quote}))
    suggestion = Suggestion.model_validate(
        {
            **stated.model_dump(include={"about", "quote"}),
            "kind": stated.ruling,
            "value": stated.value if stated.ruling == "set_field" else None,
            "reason": short_line(stated.why, WORDS_LENGTH_MAX),
            **place,
        }
    )
    _refuse(list(suggestion_faults(suggestion, subjects, seen)))
    return suggestion, cited


def _policy(result: ClaimResult, seen: Observed) -> PolicyVersion | None:
    return find_terms(seen, seen.case(Claim)).policy if result.checklist else None


def _refuse(faults: Sequence[str]) -> None:
    if faults:
        raise CannotConclude(" ".join(faults[:FAULTS_TOLD_MAX]))
