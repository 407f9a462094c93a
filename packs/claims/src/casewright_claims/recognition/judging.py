"""What one stretch of text is, and whether it counts."""

from dataclasses import dataclass

from casewright_claims.recognition.lexicon import key_of
from casewright_claims.recognition.lines import Line
from casewright_claims.recognition.results import OTHER, Verdict
from casewright_claims.recognition.sections import Section, Support
from casewright_claims.recognition.titles import ABOUT, Title
from casewright_claims.recognition.witness import Witness

# A telling trait is worth two points and a commonplace one a single point.
_TITLED_POINTS = 3
_AMPLE_POINTS = 7
_UNTITLED_POINTS = 9
_DOUBT_POINTS = 7
_LEAD_POINTS = 3
_HINT_POINTS = 2
_LIKENESS_MIN = 0.35
_NOTE_LINES_MAX = 15


@dataclass(frozen=True)
class Finding:
    """`reason` has `{}` where the kind's label goes."""

    kind: str
    verdict: Verdict
    reason: str
    line: Line | None = None
    title_key: str = ""


def judge(section: Section, witness: Witness) -> Finding:
    if not any(line.words for line in section.lines):
        return Finding(OTHER, "unrelated", "It has no text, so it is no document.")
    finding = _by_content(section, witness)
    return _as_message(section, finding) if section.message else finding


def _by_content(section: Section, witness: Witness) -> Finding:
    title = section.title
    if section.zone and not (section.talk and section.is_letter):
        line, name = section.zone
        reason = "It has the machine-readable lines of {}."
        return Finding("IDENTITY_DOCUMENT", "counts", reason, line, key_of(name))
    if title is None:
        return _untitled(section, witness)
    if title.kind == ABOUT:
        return mention(section) or _unrelated()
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
    if section.state == "blank":
        return finding("blank", "It is a form for {} that has not been filled in.")
    if _only_talks(section, support):
        return mention(section, title.kind) or _unrelated()
    if section.state == "bare" and len(section.body) <= 2:
        return finding("mention", "It has the title of {} and nothing to bear that out.")
    if rival := _contradiction(section, support):
        return Finding(rival.kind.code, "unrelated", "It reads as {}.", title.line)
    if section.state != "filled":
        return finding("doubtful", "It has the title of {}, but too little of it is filled in.")
    if not _bears_out(section, support, title):
        return finding("doubtful", "It has the title of {}, but not what one usually says.")
    return finding("counts", "It has the title and the details of {}.")


def _bears_out(section: Section, support: Support, title: Title) -> bool:
    if not support.kind.marks:
        return section.filling.given >= 2 or len(section.body) >= 3
    if title.key in section.catalogue.aliases:
        return support.traits >= 2 or (support.traits == 1 and section.filling.given >= 3)
    if support.kind.code == "IDENTITY_DOCUMENT" and section.filling.dates >= 2:
        return True  # Many cards number their fields and label none.
    priced = section.filling.amounts > 0 and frozenset({"amount"}) in support.kind.needs
    return support.complete and support.points + 2 * priced >= _TITLED_POINTS


def _contradiction(section: Section, support: Support) -> Support | None:
    """An insurer's card is an "identification card" too, and its offer a "quote"."""
    rival = _strongest_other(section)
    beaten = rival.points >= 6 and rival.points >= support.points + _LEAD_POINTS
    return rival if beaten and support.kind.marks and support.points < _AMPLE_POINTS else None


def _strongest_other(section: Section) -> Support:
    others = [code for code, kind in section.catalogue.kinds.items() if not kind.wanted]
    return max(map(section.support, others), key=lambda support: support.points)


def _only_talks(section: Section, support: Support) -> bool:
    """Whether the text under a title speaks of that document instead of being it."""
    code = support.kind.code
    about = [line for line in section.talk if code in line.named or not line.named]
    if not about:
        return bool(section.talk) and not support.complete
    if not support.kind.marks:
        return section.is_letter or section.filling.given < 3 or _is_promised(about, code)
    if len(section.lines) <= _NOTE_LINES_MAX and _is_promised(about, code):
        return section.filling.amounts < 2
    if section.is_letter or any(code in line.named for line in about):
        return not (support.complete and support.points >= _AMPLE_POINTS - 2 * support.signed)
    return not support.complete or support.points < _TITLED_POINTS


def _is_promised(talk: list[Line], code: str) -> bool:
    return any(line.has("absent") and code in line.named for line in talk)


def _untitled(section: Section, witness: Witness) -> Finding:
    points = _points(section, witness)
    supports = [section.support(code) for code in points]
    able = [s for s in supports if s.kind.signs and (s.complete or section.state == "blank")]
    best = max(able, key=lambda s: (s.signed, points[s.kind.code]), default=None)
    other = _strongest_other(section)
    if best is None or points[best.kind.code] < _DOUBT_POINTS - 2 * (section.state == "blank"):
        return mention(section) or _unrelated(other)
    code = best.kind.code
    rivals = [s for s in supports if s is not best and (s.signed or not s.kind.wanted)]
    lead = points[code] - max(points[s.kind.code] for s in rivals if s.complete)
    hint = next((title for title in section.titles if title.kind == code), None)

    def finding(verdict: Verdict, reason: str) -> Finding:
        line = hint.line if hint else section.best_line(code)
        return Finding(code, verdict, reason, line, hint.key if hint else "")

    if section.state == "blank":
        return finding("blank", "It looks like a form for {} that has not been filled in.")
    if _is_note(section, best):
        return mention(section) or _unrelated()
    if points[other.kind.code] >= points[code] or not (best.signed or hint):
        return mention(section) or _unrelated(other)
    telling = len(best.marks) >= 2 and points[code] >= _UNTITLED_POINTS
    if telling and lead >= _LEAD_POINTS and section.state == "filled":
        return finding("counts", "It has the details of {}.")
    return finding("doubtful", "It may be {}, but does not show enough to be sure.")


def _points(section: Section, witness: Witness) -> dict[str, int]:
    points = {code: section.support(code).points for code in section.catalogue.kinds}
    for code in {title.kind for title in section.titles} & points.keys():
        points[code] += _HINT_POINTS
    if max(points.values()) >= _DOUBT_POINTS - _HINT_POINTS:
        for code, likeness in list(witness.ranking(section.head).items())[:1]:
            points[code] += _HINT_POINTS * (likeness >= _LIKENESS_MIN)
    return points


def _is_note(section: Section, support: Support) -> bool:
    """Whether an untitled text is a note about documents, with some details of one in passing."""
    code = support.kind.code
    if not section.talk or (section.filling.amounts >= 3 and not section.message):
        return False
    if len(section.lines) > 2 * _NOTE_LINES_MAX and not section.is_letter:
        return False
    if any(code in line.named for line in section.talk):
        return True
    sworn = "declaration" in support.marks
    return not sworn and (section.is_letter or section.filling.given < 3)


def _as_message(section: Section, finding: Finding) -> Finding:
    if finding.verdict == "counts" and not section.talk:
        reason = "The message itself reads like {}, which a person must accept or not."
        return Finding(finding.kind, "doubtful", reason, finding.line)
    return mention(section) or Finding(OTHER, "unrelated", "It is a message, not a document.")


def mention(section: Section, code: str | None = None) -> Finding | None:
    """The document that the text speaks of, if it speaks of any."""
    kinds = section.catalogue.kinds
    brief = section.is_letter or len(section.lines) <= _NOTE_LINES_MAX
    listing = section.title is not None and section.title.kind == ABOUT
    for line in [*section.talk, *(section.lines if brief or listing else ())]:
        named = sorted(name for name in line.named if kinds[name].wanted)
        if named and (code is None or code in named):
            return Finding(code or named[0], "mention", "It only mentions {}.", line)
    if section.talk and brief:
        reason = "It only mentions {}." if code else "It only speaks about documents."
        return Finding(code or OTHER, "mention", reason, section.talk[0])
    return None


def _unrelated(other: Support | None = None) -> Finding:
    if other and len(other.marks) >= 3:
        return Finding(other.kind.code, "unrelated", "It reads as {}.")
    return Finding(OTHER, "unrelated", "It is none of the documents that a claim needs.")
