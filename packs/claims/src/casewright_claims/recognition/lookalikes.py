"""Papers with the title and fields of a kind that are about something else."""

from dataclasses import replace

from casewright_claims.recognition.findings import Finding
from casewright_claims.recognition.lexicon import Tag, key_of
from casewright_claims.recognition.lines import Line
from casewright_claims.recognition.results import OTHER
from casewright_claims.recognition.sections import Section

_HEAD_LINES = 3
_FIELD_WORDS = 10


def unless_lookalike(section: Section, finding: Finding) -> Finding:
    """A gym's ID card, a vet's report and a police report of a burglary do not count."""
    kind = section.catalogue.kinds.get(finding.kind)
    if kind is None or finding.verdict not in ("counts", "doubtful") or section.zone:
        return finding
    if _is_asked_for(section, finding):
        return finding
    heads = [line for line in section.lines[:_HEAD_LINES] if ":" not in line.text]
    heads += [title.line for title in section.titles if title.firm and title.kind == kind.code]
    for line in heads:
        if Tag("foreign_head", kind.code) in line.tags and _is_field(line):
            return Finding(OTHER, "unrelated", f"It is {kind.lookalike}.", line)
    for line in section.body:
        if Tag("foreign_field", kind.code) in line.tags and _is_field(line):
            return Finding(kind.code, "doubtful", f"It may be {kind.lookalike}.", line)
    subject = Tag("subject", kind.code)
    shown = any(subject in line.tags and not line.has("unharmed") for line in section.lines)
    if kind.subject and not shown and finding.verdict == "counts":
        return replace(finding, verdict="doubtful", reason=f"It may be {kind.lookalike}.")
    return finding


def _is_field(line: Line) -> bool:
    return len(line.words) <= _FIELD_WORDS and not line.text.endswith((".", "。"))


def _is_asked_for(section: Section, finding: Finding) -> bool:
    """Whether it bears a name that the desk chose, such as "Staff ID card" or "Police report"."""
    if finding.title_key in section.catalogue.aliases:
        return True
    return finding.kind == "ACCIDENT_CERTIFICATE" and any(
        finding.title_key in map(key_of, own.source.names) for own in section.catalogue.own
    )
