"""A conclusion about a stretch of text, and the conclusions that count for nothing."""

from dataclasses import dataclass

from casewright_claims.recognition.lines import Line
from casewright_claims.recognition.results import OTHER, Verdict
from casewright_claims.recognition.sections import Section, Support
from casewright_claims.recognition.titles import ABOUT

LEAD_POINTS = 3
NOTE_LINES_MAX = 15
_TELLING_LETTERS = 12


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
        keys = _title_keys(line)
        named = [name for name, kind in kinds.items() if kind.wanted and name in keys]
        if named and (code is None or code in named):
            name = code or named[0]
            return Finding(name, "mention", "It only mentions {}.", line, keys[name])
    if section.talk and brief:
        for line in section.talk if code is None else ():
            if meant := _meant(section, line):
                return Finding(meant, "mention", "It only mentions {}.", line)
        reason = "It only mentions {}." if code else "It only speaks about documents."
        return Finding(code or OTHER, "mention", reason, section.talk[0])
    return None


def _title_keys(line: Line) -> dict[str, str]:
    """The longest title of each kind in a line. A "key receipt" does not name a receipt too."""
    titles = sorted((len(tag.name), tag.name, tag.kind) for tag in line.tags if tag.role == "title")
    return {
        kind: key
        for _, key, kind in titles
        if not any(other != key and other.endswith(key) for _, other, _ in titles)
    }


def _meant(section: Section, line: Line) -> str | None:
    """The kind that a sentence names by who issues it, or by a title that is not its alone."""
    kinds = section.catalogue.kinds
    issued = {tag.kind for tag in line.tags if tag.role == "issuer"}
    titled = {
        tag.kind
        for tag in line.tags
        if tag.role == "loose" and len(tag.name) >= _TELLING_LETTERS and kinds[tag.kind].wanted
    }
    for codes in (issued & titled, issued if line.has("paperwork") else set(), titled):
        if codes:
            return min(codes)
    return None


def unrelated(other: Support | None = None) -> Finding:
    if other and len(other.marks) >= 3:
        return Finding(other.kind.code, "unrelated", "It reads as {}.")
    return Finding(OTHER, "unrelated", "It is none of the documents that a claim needs.")
