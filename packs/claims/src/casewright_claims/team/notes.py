"""Writing in the workspace, briefly enough that no case can fill it."""

from collections.abc import Iterable
from typing import Any

from casewright_claims.spelling import bare
from casewright_planning.teams import Work
from casewright_planning.untrusted import short_line

OF_A_KIND_MAX = 10
RECEIVED, DENIED = "received", "denied"
"""The stances on a document."""

_LENGTH_MAX = 300


def note(work: Work, content: str, refs: Iterable[str] = (), **fields: Any) -> None:
    cited = tuple(dict.fromkeys(refs))[:OF_A_KIND_MAX]
    work.write(short_line(content, _LENGTH_MAX), evidence_refs=cited, **fields)


def subject_of(document: str) -> str:
    return f"document:{bare(document)[:60]}"
