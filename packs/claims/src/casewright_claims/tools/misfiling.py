"""A document that bears another case's id is set aside, however the id was typed or scanned.

An id must match whole, so `C-25` is not found in `C-2528`. Letter case, spaces, hyphens, a joined
label and `O` for `0` do not matter. A bare number, a bare word or an id as short as `A4` matches
only after a label such as `Claim no.`, `Case`, `Reference` or `案件编号`, and not after one such as
`Police reference`. A document that bears its own case's id as well is doubtful.
"""

import asyncio
import re
import unicodedata
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from casewright_claims.types import records
from casewright_claims.types.files import FoundDocument, Verdict
from casewright_claims.types.text import bare, listing
from casewright_contracts.documents import FileText
from casewright_contracts.tools import CASE, Scope

_UNLABELLED_LENGTH_MIN = 4
_SHAPES_MAX = 10_000

_HAN = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W\d_{_HAN}]"
_RUN = re.compile(rf"\d+|{_LETTER}+|[{_HAN}]")
_HYPHENS = "\\-\u2010-\u2015\u2212"
_GAP = re.compile(rf" {{0,2}}(?:[{_HYPHENS}]\n?|[_/.#])? {{0,2}}")
_START = re.compile(rf"(?<!{_LETTER}){_LETTER}|(?<=[a-z])[A-Z]|(?<!{_LETTER})(?<!\d)\d|[{_HAN}]")
_SUFFIX = re.compile(rf"\d|{_LETTER}{{1,2}}(?!{_LETTER})")
_LABEL = re.compile(
    r"(?:claim|(?<![a-z])(?:case|file|reference|ref))"
    r"(?:[ .]*(?:reference|ref|number|num|no|nr|id|n°))*[\s.:#=|-]*"
    r"|(?:案件|赔案|理赔|索赔|报案|参考|案)(?:编号|号码|单号|号)[\s:#|]*",
    re.IGNORECASE,
)
_OTHERS_LABEL = re.compile(
    r"(?:police|report|incident|accident|crime|court|invoice|payment|order|estimate|quote|job"
    r"|policy|patient|hospital|customer|total|amount|amount of|value of) *$",
    re.IGNORECASE,
)
_MORE_NUMBER = re.compile(rf"[.,/{_HYPHENS}]\d| ?(?:[$€£¥%元]|(?:USD|EUR|GBP|CNY)\b)")
_CENTS = re.compile(r"\.\d\d$")
_MISREAD = re.compile(r"(?<![A-Za-z])(?=[OoIl]*\d)[\dOoIl]+(?![A-Za-z])|(?<=\d)[OoIl]+(?=\d)")
_AS_DIGITS = str.maketrans("OoIl", "0011")


class Candidate(NamedTuple):
    key: str
    start: int
    end: int
    spaced: bool
    """Whether a space stands between two of its numbers, so that it may be two things."""


def id_key(case_id: str) -> str:
    """The lookup key of a case, equal for all the ways to type its id."""
    return f"id:{bare(case_id)}"


def id_shape(case_id: str) -> str:
    """Shared by the ids of one series. It keeps a page's other numbers from being looked up."""
    return _shape(bare(case_id))


def candidates(text: str, shapes: Set[str]) -> list[Candidate]:
    """Every whole stretch of the text that has one of these shapes."""
    plain = unicodedata.normalize("NFKC", text)
    mended = _MISREAD.sub(lambda found: found[0].translate(_AS_DIGITS), plain)
    found = (each for reading in {plain, mended} for each in _candidates(reading, shapes))
    return sorted(set(found))


def outermost(matches: Sequence[Candidate]) -> set[str]:
    """The keys of those that are not a mere part of another, as C-25 is of C-25-1."""
    keys: set[str] = set()
    reach = 0
    for each in sorted(matches, key=lambda match: (match.start, -match.end)):
        if each.end > reach:
            keys.add(each.key)
            reach = reach if each.spaced else each.end
    return keys


def _shape(spelled: str) -> str:
    first = spelled[:1] if spelled[:1].isalpha() else "#"
    return f"{first}:{sum(map(str.isdigit, spelled))}:{len(spelled)}"


def _candidates(text: str, shapes: Set[str]) -> Iterator[Candidate]:
    initials = {shape[0] for shape in shapes}
    length_max = max((int(shape.rpartition(":")[2]) for shape in shapes), default=0)
    labelled = {
        label.end()
        for label in _LABEL.finditer(text)
        if not _OTHERS_LABEL.search(text[max(0, label.start() - 20) : label.start()])
    }
    for start in labelled | {found.start() for found in _START.finditer(text)}:
        if _shape(text[start : start + 1].casefold())[0] not in initials:
            continue
        for spelled, end in _stretches(text, start, length_max):
            written, after = text[start:end], text[end : end + 5]
            if _shape(spelled) in shapes and _may_be_id(written, after, start in labelled):
                yield Candidate(id_key(spelled), start, end, bool(re.search(r"\d +\d", written)))


def _stretches(text: str, start: int, length_max: int) -> Iterator[tuple[str, int]]:
    """The ever longer stretches from `start` that end where an id can: bare, and their ends."""
    spelled, position = "", start
    while run := _RUN.match(text, position):
        spelled += run[0].casefold()
        if len(spelled) > length_max:
            return
        # A letter or two belong to the id, as in C-25A. More are the next word, glued on.
        if not _SUFFIX.match(text, run.end()) or re.match(f"[{_HAN}]", run[0]):
            yield spelled, run.end()
        gap = _GAP.match(text, run.end())
        position = gap.end() if gap else run.end()


def _may_be_id(written: str, after: str, labelled: bool) -> bool:
    """A bare number or word is an id only beside a label. So is one as short as A4."""
    spelled = bare(written)
    if spelled.isdigit():
        return labelled and not _MORE_NUMBER.match(after) and not _CENTS.search(written)
    distinctive = len(spelled) >= _UNLABELLED_LENGTH_MIN or re.search(f"[{_HYPHENS}]", written)
    return labelled or bool(distinctive and not spelled.isalpha())


LOOKUPS_MAX = 300
"""Possible ids that are looked up for all of a case's files, as each takes room in the observation.
A document that needs more is doubtful."""


class MisfilingCheck:
    def __init__(self, scope: Scope, shapes: Set[str]) -> None:
        self._scope = scope
        self._shapes = shapes
        self._own = id_key(scope.case_id)
        self._case_ids: dict[str, str | None] = {self._own: scope.case_id}

    @classmethod
    async def of(cls, scope: Scope) -> "MisfilingCheck":
        # Not `find`: a case in a new series must not make every waiting letter stale.
        shapes = await scope.recent(records.ID_SHAPE, _SHAPES_MAX)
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
