"""Setting aside a document that bears the id of another of the desk's cases."""

import asyncio
from collections.abc import Sequence, Set

from casewright_claims import records
from casewright_claims.case_files import FoundDocument, Verdict
from casewright_claims.filing.case_ids import Candidate, candidates, id_key, id_shape, outermost
from casewright_claims.spelling import listing
from casewright_contracts.documents import FileText
from casewright_contracts.tools import CASE, Scope

LOOKUPS_MAX = 300
"""For all of a case's files. Each look-up takes room in the observation."""


class MisfilingCheck:
    def __init__(self, scope: Scope, shapes: Set[str]) -> None:
        self._scope = scope
        self._shapes = shapes
        self._own = id_key(scope.case_id)
        self._case_ids: dict[str, str | None] = {self._own: scope.case_id}

    @classmethod
    async def of(cls, scope: Scope) -> "MisfilingCheck":
        shapes = await scope.find(records.ID_SHAPE, records.ALL)
        return cls(scope, {id_shape(scope.case_id), *(record.id for record in shapes)})

    async def applied(self, document: FoundDocument, text: FileText) -> FoundDocument:
        if document.verdict not in ("counts", "doubtful"):
            return document
        pages = {page.number: page.text for page in text.pages if page.number in document.pages}
        found = await asyncio.to_thread(
            lambda: {number: candidates(words, self._shapes) for number, words in pages.items()}
        )
        if not await self._look_up({each.key for page in found.values() for each in page}):
            reason = "It holds too many numbers like case ids to tell whose it is."
            doubt = {"verdict": "doubtful", "reason": reason, "owner_unclear": True}
            return document.model_copy(update=doubt)

        borne = {number: self._borne(page) for number, page in found.items()}
        keys = {key for page in borne.values() for key in page}
        others = keys - {self._own}
        if not others:
            return document
        verdict, reason = self._objection(others, bears_own=self._own in keys)
        page = min(number for number in borne if borne[number] & others)
        quote = self._line_with(others, pages[page])
        where = {"page": page, "quote": quote} if quote else {}
        found_so = {"verdict": verdict, "reason": reason, "owner_unclear": verdict == "doubtful"}
        return document.model_copy(update={**found_so, **where})

    async def _look_up(self, keys: Set[str]) -> bool:
        new = sorted(keys - self._case_ids.keys())
        if len(self._case_ids) + len(new) > LOOKUPS_MAX:
            return False
        answers = await asyncio.gather(*(self._scope.find(CASE, key) for key in new))
        for key, cases in zip(new, answers, strict=True):
            self._case_ids[key] = cases[0].id if cases else None
        return True

    def _borne(self, found: Sequence[Candidate]) -> set[str]:
        return outermost([each for each in found if self._case_ids[each.key]])

    def _objection(self, others: Set[str], *, bears_own: bool) -> tuple[Verdict, str]:
        named = listing(sorted(self._case_ids[key] or "" for key in others))
        if bears_own:
            return "doubtful", f"It bears this case's id, but also that of {named}."
        return "misfiled", f"It bears the id of another case, {named}, and may belong there."

    def _line_with(self, keys: Set[str], text: str) -> str | None:
        for line in text.splitlines():
            for each in candidates(line, self._shapes):
                if each.key in keys:
                    return line[max(0, each.start - 60) : each.end + 60].strip()
        return None
