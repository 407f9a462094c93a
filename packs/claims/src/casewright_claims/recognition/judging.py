"""What one stretch of text is, and whether it counts."""

from casewright_claims.recognition.findings import (
    LEAD_POINTS,
    NOTE_LINES_MAX,
    Finding,
    mention,
    unrelated,
)
from casewright_claims.recognition.lexicon import key_of
from casewright_claims.recognition.lines import Line
from casewright_claims.recognition.lookalikes import unless_lookalike
from casewright_claims.recognition.results import OTHER, Verdict
from casewright_claims.recognition.sections import Section, Support
from casewright_claims.recognition.substance import state_as
from casewright_claims.recognition.titles import ABOUT, Title
from casewright_claims.recognition.untitled import judge_untitled
from casewright_claims.recognition.witness import Witness

_TITLED_POINTS = 3
_AMPLE_POINTS = 7


def judge(section: Section, witness: Witness) -> Finding:
    if not any(line.words for line in section.lines):
        return Finding(OTHER, "unrelated", "It has no text, so it is no document.")
    finding = unless_lookalike(section, _by_content(section, witness))
    return _as_message(section, finding) if section.message else finding


def _by_content(section: Section, witness: Witness) -> Finding:
    title = section.title
    if section.zone and not (section.talk and section.is_letter):
        line, name = section.zone
        reason = "It has the machine-readable lines of {}."
        return Finding("IDENTITY_DOCUMENT", "counts", reason, line, key_of(name))
    if title is None:
        return judge_untitled(section, witness)
    if title.kind == ABOUT:
        return mention(section) or unrelated()
    if not section.catalogue.kinds[title.kind].wanted:
        return Finding(title.kind, "unrelated", "It is {}, by its title.", title.line, title.key)
    return _titled(section, _best_borne_out(section, title))


def _best_borne_out(section: Section, title: Title) -> Title:
    """One line may bear the titles of two kinds, as "Estimate / Invoice" does."""
    same = [t for t in section.titles if t.line is title.line and t.firm and t.kind != ABOUT]
    wanted = [t for t in same if section.catalogue.kinds[t.kind].wanted]
    return max(wanted, key=lambda t: section.support(t.kind).points)


def _titled(section: Section, title: Title) -> Finding:
    def finding(verdict: Verdict, reason: str) -> Finding:
        return Finding(title.kind, verdict, reason, title.line, title.key)

    support = section.support(title.kind)
    state = state_as(section, title.kind)
    if state == "blank":
        return finding("blank", "It is a form for {} that has not been filled in.")
    hearsay = section.is_hearsay and title.kind != "LOSS_STATEMENT" and bool(support.kind.marks)
    if _only_talks(section, support) or (hearsay and any(t.has("absent") for t in section.talk)):
        return mention(section, title.kind) or unrelated()
    if section.state == "bare" and len(section.body) <= 2:
        return finding("mention", "It has the title of {} and nothing to bear that out.")
    if rival := _contradiction(section, support):
        return Finding(rival.kind.code, "unrelated", "It reads as {}.", title.line)
    if state != "filled":
        return finding("doubtful", "It has the title of {}, but too little of it is filled in.")
    if not _bears_out(section, support, title):
        return finding("doubtful", "It has the title of {}, but not what one usually says.")
    if hearsay or _promises_its_like(section, title):
        return finding("doubtful", "It has the title of {}, but may only tell of one.")
    return finding("counts", "It has the title and the details of {}.")


def _bears_out(section: Section, support: Support, title: Title) -> bool:
    if not support.kind.marks:
        return section.filling.given >= 2 or len(section.body) >= 3
    if title.key in section.catalogue.aliases:
        return support.traits >= 2 or (support.traits == 1 and section.filling.given >= 3)
    if support.kind.code == "IDENTITY_DOCUMENT" and section.filling.dates >= 2:
        return True  # Many cards number their fields and label none.
    return support.complete and support.points + 2 * support.priced >= _TITLED_POINTS


def _contradiction(section: Section, support: Support) -> Support | None:
    """An insurer's card is an "identification card" too, and its offer a "quote"."""
    rival = section.strongest_other()
    beaten = rival.points >= 6 and rival.points >= support.points + LEAD_POINTS
    return rival if beaten and support.kind.marks and support.points < _AMPLE_POINTS else None


def _only_talks(section: Section, support: Support) -> bool:
    """Whether the text under a title speaks of that document instead of being it."""
    code = support.kind.code
    about = [line for line in section.talk if code in line.named or not line.named]
    if not about:
        awaited = any(line.has("absent") for line in section.lines)
        return (awaited or bool(section.talk)) and not support.complete
    if len(section.lines) > NOTE_LINES_MAX and not section.is_letter:
        return False
    if not support.kind.marks:
        return section.is_letter or section.filling.given < 3 or _is_promised(about, code)
    if len(section.lines) <= NOTE_LINES_MAX and _is_promised(about, code):
        return section.filling.amounts < 2
    if section.is_letter or any(code in line.named for line in about):
        return not (support.complete and support.points >= _AMPLE_POINTS - 2 * support.signed)
    return not support.complete or support.points < _TITLED_POINTS


def _promises_its_like(section: Section, title: Title) -> bool:
    """Whether a short "Medical report" says that "the report" is still to come."""
    if len(section.lines) > NOTE_LINES_MAX or section.filling.amounts >= 2:
        return False
    return any(
        line.has("absent")
        and not line.named
        and not any(tag.role == "issuer" and tag.kind != title.kind for tag in line.tags)
        and any(len(word) > 3 and title.key.endswith(word) for word in line.words)
        for line in section.talk
    )


def _is_promised(talk: list[Line], code: str) -> bool:
    return any(line.has("absent") and code in line.named for line in talk)


def _as_message(section: Section, finding: Finding) -> Finding:
    if finding.verdict == "counts" and not section.talk:
        reason = "The message itself reads like {}, which a person must accept or not."
        return Finding(finding.kind, "doubtful", reason, finding.line)
    return mention(section) or Finding(OTHER, "unrelated", "It is a message, not a document.")
