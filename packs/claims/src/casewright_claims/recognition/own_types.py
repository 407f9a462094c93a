"""Deciding whether a document is one of the desk's own types."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise

from casewright_claims.recognition.catalogue import OwnType
from casewright_claims.recognition.findings import Finding
from casewright_claims.recognition.lexicon import is_chinese, words_of
from casewright_claims.recognition.results import OTHER, Verdict
from casewright_claims.recognition.sections import Section
from casewright_claims.recognition.substance import state_as
from casewright_claims.recognition.witness import Witness

_STEM_LETTERS = 5
_SHARED_STEMS_MIN = 3
_HEAD_CHARACTERS = 700
_EXAMPLE_CHARACTERS = 4000
_TOP_LINES = 3
_FILLER = """the and for from with that this which was were are has have had its their who whom how
    when where what not any all into about than then also such each document showing shows stating
    states giving gives issued name date number case claim claimant"""

# A match is the share of the expected stems that a text has, and the model's cosine.
_SURE, _POSSIBLE, _FAINT = 1.0, 0.8, 0.55
_DESCRIBED_SHARE, _DESCRIBED_LIKENESS = 0.6, 0.55
_EXAMPLE_SHARE, _EXAMPLE_LIKENESS = 0.55, 0.72


def as_own_type(section: Section, finding: Finding, witness: Witness) -> Finding:
    """The finding under a code of the desk's, if one fits better than what was found."""
    catalogue = section.catalogue
    if any(own.code == finding.kind for own in catalogue.own):
        return finding
    kin = [own for own in catalogue.own if own.parent and own.parent.code == finding.kind]
    kin = [own for own in kin if own.parent and own.parent.wanted]
    for own in sorted(kin, key=lambda own: own.whole):
        if _claims(own, section, finding):
            return replace(finding, kind=own.code)
    if section.message or (finding.verdict == "mention" and section.talk):
        return finding
    free = [own for own in catalogue.own if not own.whole and _may_take(own, section, finding)]
    matches = sorted(((_match(own, section, witness), own.code) for own in free), reverse=True)
    if not matches or matches[0][0] < _least(section, finding):
        return _as_asked_for(section, finding)
    (match, code), *rest = matches
    parent = next(own.parent for own in free if own.code == code)
    # A towing invoice is still an invoice, and must have what one has.
    whole = not (parent and parent.wanted) or section.support(parent.code).complete
    ahead = all(other < match - 0.1 for other, _ in rest)
    return _resembling(section, finding, code, match >= _SURE and ahead and whole)


def _least(section: Section, finding: Finding) -> float:
    """A filled-in paper that is nothing else goes to a person on a fainter match."""
    parents = {own.parent.code for own in section.catalogue.own if own.parent}
    unknown = finding.verdict == "unrelated" and finding.kind in (OTHER, *parents)
    return _FAINT if unknown and not section.title and section.state == "filled" else _POSSIBLE


def _as_asked_for(section: Section, finding: Finding) -> Finding:
    """An untitled text that reads as a bank or pay paper may be the bank statement asked for."""
    for own in section.catalogue.own:
        akin = own.parent and not own.parent.wanted and own.parent.code == finding.kind
        if akin and section.title is None:
            return _resembling(section, finding, own.code, sure=False)
    return finding


def _claims(own: OwnType, section: Section, finding: Finding) -> bool:
    if own.whole:
        named = finding.title_key in ("".join(words_of(name)) for name in own.source.names)
        return named or finding.kind not in section.catalogue.asked
    if own.bears(finding.title_key):
        return True
    wanted = _stems(own.qualifiers)
    if finding.verdict == "mention" or not wanted:
        return False
    # One line of towing does not make a garage's invoice a towing invoice.
    places = [index for index, line in enumerate(section.body) if wanted <= _stems_of(line.words)]
    return len(places) >= 2 or any(index < _TOP_LINES - 1 for index in places)


def _may_take(own: OwnType, section: Section, finding: Finding) -> bool:
    """A document that is plainly of another kind stays so, unless examples say otherwise."""
    kind = section.catalogue.kinds.get(finding.kind)
    if kind is None or not kind.wanted or finding.verdict not in ("counts", "blank"):
        taught = bool(own.source.examples or own.source.description)
        return taught or not (own.parent and own.parent.wanted)
    return bool(own.source.examples)


def _resembling(section: Section, finding: Finding, code: str, sure: bool) -> Finding:
    verdict: Verdict
    state = state_as(section, code) if code in section.catalogue.kinds else section.state
    if state == "blank":
        verdict, reason = "blank", "It looks like a form for {} that has not been filled in."
    elif sure and state == "filled" and not (section.talk and section.is_letter):
        verdict, reason = "counts", "It matches what the desk gave for {}."
    elif finding.verdict == "counts":
        return finding
    else:
        verdict, reason = "doubtful", "It may be {}, but does not show enough to be sure."
    return Finding(code, verdict, reason, next(line for line in section.lines if line.words))


def _match(own: OwnType, section: Section, witness: Witness) -> float:
    """1 or more for a text that is like the type's examples or its description."""
    stems = frozenset().union(
        *(_stems_of(line.words) for line in section.lines if not line.is_talk)
    )
    matches = [_by_heading(own, section)]
    if own.source.examples:
        heads, common = _learnt(own)
        likeness = witness.likeness(section.head, heads)
        matches.append(_blend(stems, common, _EXAMPLE_SHARE, likeness, _EXAMPLE_LIKENESS))
    if own.source.description:
        told = f"{'. '.join(own.source.names[:1])}. {own.source.description}"
        likeness = witness.likeness(section.head, (told,))
        nearest = max(witness.ranking(section.head).values(), default=0.0)
        match = _blend(stems, _stems([told]), _DESCRIBED_SHARE, likeness, _DESCRIBED_LIKENESS)
        outdone = likeness is not None and likeness < nearest - 0.05
        matches.append(0.0 if outdone else match)
    return max(matches)


def _by_heading(own: OwnType, section: Section) -> float:
    """A heading may put the name in other forms: "Plumbing report", "Certificate of death"."""
    names = [stems for name in own.source.names if len(stems := _stems([name])) >= 2]
    match = 0.0
    for line in section.lines[:_TOP_LINES]:
        if ":" in line.text or line.is_talk or line.has("about") or line.has("sentence"):
            continue
        stems = _stems_of(line.words)
        if any(name <= stems and len(stems - name) <= 2 for name in names):
            match = _POSSIBLE
    return match


def _blend(
    stems: frozenset[str],
    expected: frozenset[str],
    share: float,
    likeness: float | None,
    bar: float,
) -> float:
    shared = len(stems & expected)
    if shared < _SHARED_STEMS_MIN:
        return 0.0
    by_words = shared / len(expected) / share
    if likeness is None:
        return by_words if by_words >= _POSSIBLE else 0.0
    return 0.3 * by_words + 0.7 * likeness / bar


@lru_cache(maxsize=256)
def _learnt(own: OwnType) -> tuple[tuple[str, ...], frozenset[str]]:
    """How the examples begin, and the stems that most of them share."""
    texts = [
        "\n".join(page.text for page in example.pages[:3])[:_EXAMPLE_CHARACTERS]
        for example in own.source.examples
    ]
    texts = [text for text in texts if text.strip()]
    counts = Counter(stem for text in texts for stem in _stems([text]))
    common = frozenset(stem for stem, count in counts.items() if 2 * count > len(texts))
    return tuple(" ".join(text.split())[:_HEAD_CHARACTERS] for text in texts), common


def _stems(texts: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*(_stems_of(words_of(text)) for text in texts))


def _stems_of(words: list[str]) -> frozenset[str]:
    """The starts of the words that carry meaning, and each pair of Chinese characters."""
    pairs = (a + b for a, b in pairwise(words) if is_chinese(a) and is_chinese(b))
    meant = (word for word in words if len(word) > 2 and word.isalpha() and word not in _filler())
    return frozenset((*pairs, *map(_stem, meant)))


def _stem(word: str) -> str:
    for ending in ("lng", "ed", "s"):  # As `words_of` spells them.
        if len(word) >= len(ending) + 3:
            word = word.removesuffix(ending)
    return word[:_STEM_LETTERS]


@cache
def _filler() -> frozenset[str]:
    return frozenset(words_of(_FILLER))
