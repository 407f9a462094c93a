"""A conclusion about a stretch of text, and the conclusions that count for nothing."""

from dataclasses import dataclass

from casewright_claims.recognition.lines import Line
from casewright_claims.recognition.results import OTHER, Verdict
from casewright_claims.recognition.sections import Section, Support
from casewright_claims.recognition.titles import ABOUT

LEAD_POINTS = 3
NOTE_LINES_MAX = 15


@dataclass(frozen=True)
class Finding:
    """`reason` has `{}` where the kind's label goes."""

    kind: str
    verdict: Verdict
    reason: str
    line: Line | None = None
    title_key: str = ""


def mention(section: Section, code: str | None = None) -> Finding | None:
    """The document that the text speaks of, if it speaks of any."""
    kinds = section.catalogue.kinds
    brief = section.is_letter or len(section.lines) <= NOTE_LINES_MAX
    listing = section.title is not None and section.title.kind == ABOUT
    for line in [*section.talk, *(section.lines if brief or listing else ())]:
        named = [name for name, kind in kinds.items() if kind.wanted and name in line.named]
        if named and (code is None or code in named):
            return Finding(code or named[0], "mention", "It only mentions {}.", line)
    if section.talk and brief:
        reason = "It only mentions {}." if code else "It only speaks about documents."
        return Finding(code or OTHER, "mention", reason, section.talk[0])
    return None


def unrelated(other: Support | None = None) -> Finding:
    if other and len(other.marks) >= 3:
        return Finding(other.kind.code, "unrelated", "It reads as {}.")
    return Finding(OTHER, "unrelated", "It is none of the documents that a claim needs.")
