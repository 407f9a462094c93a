"""Judging a text that has no title, or one that several kinds bear."""

from casewright_claims.recognition.findings import (
    LEAD_POINTS,
    NOTE_LINES_MAX,
    Finding,
    mention,
    unrelated,
)
from casewright_claims.recognition.lexicon import Tag
from casewright_claims.recognition.sections import Section, Support
from casewright_claims.recognition.substance import state_as
from casewright_claims.recognition.witness import Witness

_UNTITLED_POINTS = 9
_DOUBT_POINTS = 7
_HINT_POINTS = 2
_LEAD_FACTOR = 1.7
_LIKENESS_MIN = 0.35
_OWN_PROPERTY = Tag("mark", "LOSS_STATEMENT", "own")


def judge_untitled(section: Section, witness: Witness) -> Finding:
    points = _points(section, witness)
    supports = [section.support(code) for code in points]
    blank = section.state == "blank"
    able = [s for s in supports if s.kind.signs and (s.complete or blank)]
    best = max(
        able, key=lambda s: (s.signed or _is_titled(section, s), points[s.kind.code]), default=None
    )
    if best is None or not _is_plausible(section, best, points):
        return mention(section) or unrelated(section.strongest_other())
    code = best.kind.code
    hint = next((title for title in section.titles if title.kind == code), None)
    line, key = (hint.line, hint.key) if hint else (section.best_line(code), "")
    state = state_as(section, code)
    if state == "blank":
        reason = "It looks like a form for {} that has not been filled in."
        return Finding(code, "blank", reason, line, key)
    rivals = [s for s in supports if s is not best and (s.signed or not s.kind.wanted)]
    rival = max(points[s.kind.code] for s in rivals if s.complete)
    # A long text shows traits of many kinds, so the stronger the rival, the longer the lead.
    ahead = points[code] >= max(rival + LEAD_POINTS, _LEAD_FACTOR * rival)
    own_words = code == "LOSS_STATEMENT" or not section.is_hearsay
    if ahead and own_words and state == "filled" and _is_convincing(section, best, points[code]):
        return Finding(code, "counts", "It has the details of {}.", line, key)
    return Finding(
        code, "doubtful", "It may be {}, but does not show enough to be sure.", line, key
    )


def _is_titled(section: Section, support: Support) -> bool:
    return any(title.placed and title.kind == support.kind.code for title in section.titles)


def _is_plausible(section: Section, support: Support, points: dict[str, int]) -> bool:
    own, titled = points[support.kind.code], _is_titled(section, support)
    if own <= points[section.strongest_other().kind.code]:
        return False
    if section.state == "blank":
        return own >= _DOUBT_POINTS - _HINT_POINTS
    return (
        own >= _DOUBT_POINTS
        and (support.signed or titled)
        and len(support.marks) + (titled and support.priced) >= 2
        and section.filling.given + section.filling.told > 0
        and (titled or not support.priced or _adds_up(section, support))
        and not _is_note(section, support)
    )


def _adds_up(section: Section, support: Support) -> bool:
    """Whether its sums add up to something, unlike the one price of an advertisement."""
    return section.filling.amounts >= 2 or "total" in support.fields or "due" in support.marks


def _is_convincing(section: Section, support: Support, points: int) -> bool:
    billed = support.priced and _is_titled(section, support)
    telling = support.signed or (len(support.marks) >= 3 and _OWN_PROPERTY not in section.tags)
    return telling and points + billed >= _UNTITLED_POINTS and section.state == "filled"


def _points(section: Section, witness: Witness) -> dict[str, int]:
    points = {}
    for code in section.catalogue.kinds:
        support = section.support(code)
        itemised = _HINT_POINTS * (support.priced and section.filling.amounts >= 3)
        points[code] = support.points + len(support.marks & support.kind.signs) + itemised
    for code in {title.kind for title in section.titles} & points.keys():
        placed = any(title.placed and title.kind == code for title in section.titles)
        points[code] += 2 * _HINT_POINTS if placed else _HINT_POINTS
    if max(points.values()) >= _DOUBT_POINTS - _HINT_POINTS:
        for code, likeness in list(witness.ranking(section.head).items())[:1]:
            points[code] += _HINT_POINTS * (likeness >= _LIKENESS_MIN)
    return points


def _is_note(section: Section, support: Support) -> bool:
    """Whether an untitled text is a note about documents, with some details of one in passing."""
    code = support.kind.code
    if section.filling.amounts >= 3 and not section.message:
        return False
    if not section.talk:
        # A letter that gives a sum is not yet an invoice or an estimate.
        return section.is_letter and support.priced
    if len(section.lines) > 2 * NOTE_LINES_MAX and not section.is_letter:
        return False
    if any(code in line.named for line in section.talk):
        return True
    sworn = "declaration" in support.marks
    return not sworn and (section.is_letter or section.filling.given < 3)
