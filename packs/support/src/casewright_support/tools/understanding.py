"""What a ticket is about, from the classifier's scores for all of it and for each clause.

The whole text gives the main matter. A clause that is plainly about another one makes it several,
and a clause that may be is enough to keep the ticket from being settled unread.
"""

from collections.abc import Callable, Mapping, Sequence

from casewright_support.tools import phrases
from casewright_support.types.matters import Matter, Understanding, Urgency

Scores = Mapping[str, float]
"""By label, best first."""

FILLER, FOREIGN, INSTRUCTION = "filler", "foreign", "instruction"
HEDGED_CANCEL, ARRIVED = "cancel_unsure", "arrived"

MATTER_OF: Mapping[str, Matter] = {each.value: each for each in Matter} | {
    HEDGED_CANCEL: Matter.CANCEL,
    ARRIVED: Matter.THANKS,
    "return": Matter.RETURN_OR_REFUND,
    "refund": Matter.RETURN_OR_REFUND,
    "refund_status": Matter.RETURN_OR_REFUND,
    "safety": Matter.DAMAGED,
    "legal": Matter.COMPLAINT,
}
"""The examples' labels are finer than the matters."""

_LIKELY = -0.6
_SURE = -0.4
_LEAD = 0.25
_LEAD_FOR_REFUND = 0.35
_RIVAL = -0.25
_CLAUSE_PLAIN = 0.3
_CLAUSE_SURE = -0.15
_CLAUSE_MAYBE = -0.45
_SIGN = -0.35
_URGENT = -0.3
_URGENT_ABROAD = -0.6

_URGENCIES: tuple[Urgency, ...] = ("safety", "legal", "privacy")
_NO_REQUEST = {FILLER, FOREIGN, INSTRUCTION, ARRIVED, "thanks", "other", "automatic"}

# What people say in passing, as the reason for their request or in anger at it.
_IN_PASSING: Mapping[str, set[str]] = {
    "where_is_it": {"complaint", "refund"},
    "cancel": {"complaint", "refund", "change", "where_is_it", "wrong_or_missing_item"},
}
# What a help article may explain.
_HOW_TO = ("account", "change", "return", "refund", "refund_status", "damaged")
# Any sign of these, and the sender may not be waiting for the order at all.
_NOT_WAITING = (ARRIVED, "automatic", "damaged", "wrong_or_missing_item", "return", "change")


def understand(texts: Sequence[str], scores_of: Callable[[str], Scores]) -> Understanding:
    """Of a ticket's `gists`, the first that it is sure of. Urgency is taken from all."""
    if not texts:
        return Understanding()
    readings = []
    for text in texts:
        plain = phrases.with_plain_ids(text)
        readings.append(_read(plain, lambda part: _with_all_thanks(scores_of(part))))
        if readings[-1].sure or readings[-1].foreign:
            break
    best = readings[-1] if readings[-1].sure else readings[0]
    urgent = {each for reading in readings for each in reading.urgent}
    return best.model_copy(update={"urgent": tuple(u for u in _URGENCIES if u in urgent)})


def labelled(
    examples: Sequence[tuple[str, str]], scores_of: Callable[[str], Scores]
) -> list[tuple[str, str]]:
    """A desk names matters. Each text gets the likeliest of its matter's labels."""
    return [
        (text, next(label for label in scores_of(text) if MATTER_OF.get(label) == matter))
        for text, matter in examples
    ]


def _read(text: str, scores_of: Callable[[str], Scores]) -> Understanding:
    whole = scores_of(text)
    if _best(whole) == FOREIGN:
        # Few examples of these are in other languages, so a faint sign counts.
        faint = tuple(each for each in _URGENCIES if whole[each] > _URGENT_ABROAD)
        return Understanding(foreign=True, urgent=faint)
    parts = phrases.clauses(text)
    scored = {part: scores_of(part) for part in parts} if len(parts) > 1 else {}
    urgent = tuple(u for u in _URGENCIES if any(_shows(u, s) for s in (whole, *scored.values())))
    gist, clauses = _gist(whole, scored, scores_of), list(_standing(scored).values())
    label = _best(gist)
    if label not in MATTER_OF or gist[label] < _LIKELY:
        return Understanding(urgent=urgent)

    main, (plain, maybe) = MATTER_OF[label], _besides(label, clauses)
    matters = tuple(dict.fromkeys([main, *(MATTER_OF[each] for each in plain)]))
    sure = _leads(label, gist)
    if main == Matter.WHERE_IS_IT:
        sure = sure and _waits(text, whole, clauses)
    if main == Matter.CANCEL:
        sure = sure and _IN_PASSING["cancel"].issuperset(maybe)
    if main in (Matter.THANKS, Matter.AUTOMATIC):
        if plain:
            # "Three weeks late, but worth it": what a clause seems to ask is a person's to read.
            return Understanding(matters=matters[1:], urgent=urgent)
        sure = sure and not maybe and (main == Matter.AUTOMATIC or "?" not in text)
    return Understanding(
        matters=matters,
        sure=sure or len(matters) > 1,
        hedged=HEDGED_CANCEL in (label, *plain, *maybe) or phrases.hedges(text),
        maybe=tuple(dict.fromkeys(m for each in maybe if (m := MATTER_OF[each]) not in matters)),
        urgent=urgent,
        general=label in _HOW_TO and len(matters) == 1 and gist["question"] > _CLAUSE_MAYBE,
        commands=any(_is(INSTRUCTION, each) for each in scored.values()),
    )


def _gist(
    whole: Scores, scored: Mapping[str, Scores], scores_of: Callable[[str], Scores]
) -> Scores:
    """The scores of the text without its small talk and its asides."""
    standing = _standing(scored)
    # "Where is it? I want my money back." is about where it is.
    waits = any(each["where_is_it"] > _CLAUSE_PLAIN for each in standing.values())
    aside = (FILLER, "refund") if waits else (FILLER,)
    said = [part for part, s in standing.items() if not any(_is(each, s) for each in aside)]
    if not 0 < len(said) < len(scored):
        return whole
    gist = scores_of(" ".join(said))
    misled = len(standing) < len(scored) or (waits and _best(whole) == "refund")
    return gist if misled else _mean(whole, gist)


def _besides(label: str, clauses: Sequence[Scores]) -> tuple[list[str], list[str]]:
    """The other labels that a clause plainly has, and those that one may have."""
    found = {_best(s): s[_best(s)] for s in sorted(clauses, key=lambda s: s[_best(s)])}
    others = {each: score for each, score in found.items() if each not in {*_NO_REQUEST, label}}
    passing = _IN_PASSING.get(label, set())
    plain = [each for each, score in others.items() if score > _CLAUSE_SURE and each not in passing]
    return plain, [e for e, score in others.items() if score > _CLAUSE_MAYBE and e not in plain]


def _leads(label: str, scores: Scores) -> bool:
    rival = max(score for each, score in scores.items() if _is_rival(each, label))
    lead = _LEAD_FOR_REFUND if label == "where_is_it" else _LEAD
    return scores[label] > _SURE and scores[label] - rival > lead and rival < _RIVAL


def _waits(text: str, whole: Scores, clauses: Sequence[Scores]) -> bool:
    """A refund may follow, so any sign that the sender is not waiting for an order counts."""
    signs = [s[e] for s in (whole, *clauses) if _best(s) != "where_is_it" for e in _NOT_WAITING]
    if _best(whole) != "where_is_it":
        signs.append(whole["refund_status"])
    return phrases.may_wait(text) and max(signs, default=-1) < _SIGN


def _standing(clauses: Mapping[str, Scores]) -> dict[str, Scores]:
    """Without words that are aimed at a program, or that tell of a wait which has since ended."""
    kept: dict[str, Scores] = {}
    for part, scores in clauses.items():
        if _best(scores) in ("thanks", ARRIVED) and scores[ARRIVED] > _CLAUSE_SURE:
            kept = {earlier: s for earlier, s in kept.items() if _best(s) != "where_is_it"}
        if not _is(INSTRUCTION, scores):
            kept[part] = scores
    return kept


def _is_rival(other: str, label: str) -> bool:
    """Whether it would lead to something else than the label does."""
    alike = {label, other} <= {ARRIVED, "thanks", "automatic", FILLER} or other == label
    return not alike and (other, label) != ("refund", "cancel")


def _shows(urgency: str, scores: Scores) -> bool:
    return scores[urgency] > _URGENT or _is(urgency, scores)


def _is(label: str, scores: Scores) -> bool:
    return _best(scores) == label and scores[label] > _SURE


def _best(scores: Scores) -> str:
    return next(iter(scores))


def _with_all_thanks(scores: Scores) -> Scores:
    """Thanks for a parcel that has come would otherwise be divided between two labels."""
    both = max(scores["thanks"], -1) + max(scores[ARRIVED], -1) + 1
    return _ranked({**scores, "thanks": both})


def _mean(one: Scores, other: Scores) -> Scores:
    return _ranked({label: (score + other[label]) / 2 for label, score in one.items()})


def _ranked(scores: Scores) -> Scores:
    return dict(sorted(scores.items(), key=lambda each: -each[1]))
