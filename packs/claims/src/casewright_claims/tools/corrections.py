"""A handler's correction of a file stands in place of what was found, and teaches the reader.

It settles the document's type, whose it is, which incident it is about, and an unreadable date.
Dates that were read still apply, `covers` still needs a period, and the mailroom's denial is still
a conflict. Several documents of the corrected type in one file are each checked as usual. A
correction of only some pages, such as a confirmed judgement, settles none of the checks and teaches
nothing. A result cites a correction as `correction://CASE/SHA256@VERSION`.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from casewright_claims.types.files import FoundDocument, ListedFile
from casewright_claims.types.text import bare, listing, one_line
from casewright_contracts.case_files import Correction
from casewright_contracts.tools import CORRECTION, Record, Scope
from casewright_documents.checks import Matches
from casewright_documents.model import OTHER
from casewright_documents.periods import in_words

LESSONS_MAX = 50
"""So many of the tenant's latest corrections serve as examples of their type, until their case is
erased. No other tenant learns from them, a refusal teaches nothing, and no waiting approval goes
stale."""
REFUSAL_CHARACTERS_MAX = 500


async def corrections_of(scope: Scope) -> dict[str, Record]:
    """By the hash of the file."""
    return {each.body["sha256"]: each for each in await scope.find(CORRECTION, scope.case_id)}


async def lessons_of(
    scope: Scope, own: Iterable[Record], codes: Collection[str]
) -> dict[str, str | None]:
    """The type of each file that the tenant's handlers have corrected lately, by its hash.

    The case's `own` always teach, so that its files' fields are read as their type has them.
    A refusal teaches nothing: a passport that is refused as expired is a passport all the same.
    Nor does a word on some pages, which says nothing of the whole file.
    """
    newest_last = reversed(await scope.recent(CORRECTION, LESSONS_MAX))
    bodies = {each.body["sha256"]: each.body for each in (*newest_last, *own)}
    types = {h: body["types"] for h, body in bodies.items() if "documents" not in body}
    return {h: named[0] for h, named in types.items() if len(named) == 1 and named[0] in codes}


def confirmed_by(correction: Correction) -> str:
    return f"A handler ({correction.by}, {in_words(correction.at.date())}) has confirmed that"


def corrected(file: ListedFile, record: Record | None, *, restricted: bool) -> ListedFile:
    """The reason given for a `restricted` file stays in the record: it may tell what that says."""
    if record is None:
        return file
    correction = Correction.model_validate(record.body)
    if correction.documents:
        return file.model_copy(update={"correction": record.evidence.ref, "in_part": True})
    whose = f"A handler's correction ({correction.by}, {in_words(correction.at.date())})"
    named = {bare(code) for code in correction.types}
    holds = f"holds only {listing(correction.types)}" if named else "holds nothing that counts"
    others = [each for each in file.documents if bare(each.type) not in named]
    every_page = tuple(range(1, file.page_count + 1))
    whole = FoundDocument(
        type=OTHER,
        pages=every_page,
        verdict="unrelated",
        reason="",
        page=None,
        quote=None,
        matches=Matches(),
    )

    confirmed = []
    for code in correction.types:
        alike = [each for each in file.documents if bare(each.type) == bare(code)]
        # What was read of a file's only document holds, whatever it was taken for.
        alone = file.documents[0] if len(file.documents) == len(named) == 1 else whole
        said = {"verdict": "counts", "reason": f"{whose} says so.", "vouched": len(alike) < 2}
        retyped = alone.model_copy(update={"type": code, "kind": "", "label": ""})
        filled = [each for each in alike if each.counts or each.verdict == "doubtful"]
        confirmed += [_as_said(each, said) for each in filled or alike[:1] or [retyped]]

    told = correction.tell_customer and not restricted
    refused = {
        "verdict": "unrelated",
        "reason": f"{whose} says that the file {holds}.",
        "refusal": _for_letter(correction.reason, file.documents) if told else "",
    }
    overruled = [_as_said(each, refused) for each in others if not (named and each.type == OTHER)]
    documents = (*confirmed, *overruled) or (_as_said(whole, refused),)
    return file.model_copy(update={"documents": documents, "correction": record.evidence.ref})


def _as_said(document: FoundDocument, said: Mapping[str, object]) -> FoundDocument:
    place = {"page": next(iter(document.pages), None), "quote": None}
    return document.model_copy(update={**said, **place})


def _for_letter(reason: str, documents: Sequence[FoundDocument]) -> str:
    """Nothing, if it repeats a name or a reference in the file that is not the customer's own."""
    words, letters = set(map(bare, re.findall(r"\w+", reason))), bare(reason)
    for document in documents:
        own = document.matches
        ours = [bare(str(each.value)) for each in (own and (own.name, own.reference)) or () if each]
        for read in filter(None, map(document.fields.get, ("people", "vehicles", "references"))):
            for value in (read.value,) if isinstance(read.value, str) else read.value:
                parts = {bare(part) for part in re.findall(r"\w{3,}", value)}
                theirs = {part for part in parts if not any(part in each for each in ours)}
                if theirs & words or (bare(value) not in ours and bare(value) in letters):
                    return ""
    return one_line(reason)[:REFUSAL_CHARACTERS_MAX]
