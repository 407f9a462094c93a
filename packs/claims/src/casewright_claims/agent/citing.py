"""A model's citations, as evidence and as judgements. The verifier says whether they hold."""

from collections.abc import Iterator, Sequence

from casewright_claims.agent.statement import NONE, Citation
from casewright_claims.case_files import ListedFile
from casewright_claims.policy import PolicyVersion
from casewright_claims.reads import LIST_DOCUMENTS
from casewright_claims.result import Judgement
from casewright_claims.spelling import bare, listing
from casewright_contracts.observations import Evidence
from casewright_contracts.observed import Observed
from casewright_planning import CannotConclude

_FILES = LIST_DOCUMENTS()
_NO_DOCUMENT = {bare(NONE), "other"}


def quotations(citations: Sequence[Citation], seen: Observed) -> Iterator[Evidence]:
    for cited in citations:
        sha256 = _file(cited, seen).sha256
        whole = next(each for each in seen.evidence(_FILES) if each.sha256 == sha256)
        yield whole.model_copy(update={"page": cited.page, "quote": cited.quote})


def judgements(
    citations: Sequence[Citation], seen: Observed, policy: PolicyVersion | None
) -> tuple[Judgement, ...]:
    """One for each citation that says more than recognition did."""
    made = [
        Judgement(file=file.name, sha256=file.sha256, page=cited.page, type=code, counts=counts)
        for cited in citations
        for file in [_file(cited, seen)]
        for code, counts in _claims(cited, file, policy)
    ]
    return tuple(dict.fromkeys(made))


def _claims(
    cited: Citation, file: ListedFile, policy: PolicyVersion | None
) -> list[tuple[str, bool]]:
    if not cited.shows or not bare(cited.shows):
        return []
    on_page = [each for each in file.documents if cited.page in each.pages]
    if bare(cited.shows) in _NO_DOCUMENT:
        return [(each.type, False) for each in on_page if each.verdict == "doubtful"]
    spellings = _spellings(cited.shows, policy)
    alike = [each for each in on_page if bare(each.type) in spellings]
    if any(each.counts for each in alike):
        return []
    return [(alike[0].type if alike else cited.shows[:200], True)]


def _spellings(name: str, policy: PolicyVersion | None) -> set[str]:
    required = policy.required_documents if policy else ()
    return {bare(name)}.union(*(e.spellings for e in required if bare(name) in e.spellings))


def _file(cited: Citation, seen: Observed) -> ListedFile:
    files = seen.read(_FILES).files
    named = [each for each in files if each.sha256 == cited.file] or [
        each for each in files if each.name == cited.file
    ]
    if len(named) == 1:
        return named[0]
    if named:
        raise CannotConclude("Several files have the name that you cite. Give a sha256 instead.")
    choice = listing((f"'{each.name}'" for each in files), "or")
    mend = f"Cite only {choice}." if files else "It has no files: leave citations empty."
    raise CannotConclude(f"The case has no file '{cited.file[:100]}'. {mend}")
