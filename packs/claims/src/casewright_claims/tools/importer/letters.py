"""Whether the desk's letters fit its cases: their placeholders and their languages."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from casewright_claims.logic.letter import DESK_NAME, PLAIN_PLACEHOLDERS, key_of
from casewright_claims.logic.policy_choice import choose_version
from casewright_claims.logic.wording import LANGUAGE, OTHER_FIELDS, RECEIVED, Wording, written_in
from casewright_claims.tools.importer.cases import STATUS_AS_WRITTEN
from casewright_claims.tools.importer.changes import stored_claims
from casewright_claims.tools.importer.columns import case_columns
from casewright_claims.tools.importer.notice import NOTICE, TRANSLATIONS, Notice
from casewright_claims.tools.importer.settings import Settings
from casewright_claims.types.claim import Claim
from casewright_claims.types.policy import PolicyVersion
from casewright_claims.types.text import listing
from casewright_contracts.languages import LANGUAGES
from casewright_contracts.tools import CASE, Stored
from casewright_intake.words import snake_case

_NEVER_BLANK = frozenset(
    map(key_of, ("name", "case_id", "date", "policy_id", "case_noun", "missing_documents"))
)


def placeholders(settings: Settings, columns: Iterable[str] = ()) -> list[str]:
    layout = settings.layout
    names = [
        *PLAIN_PLACEHOLDERS,
        *([DESK_NAME] if settings.wording.name else []),
        *case_columns(settings).kinds,
        *(each for each in columns if each != "version"),
        *map(snake_case, layout.other_columns),
        *OTHER_FIELDS,
        RECEIVED,
    ]
    by_key = {key_of(name): name for name in reversed(names)}
    return [name for name in dict.fromkeys(names) if name in by_key.values()]


def refuse_unknown_placeholders(
    notices: Collection[Notice], settings: Settings, columns: Iterable[str], stored: Stored
) -> None:
    """`columns` are those of the table that comes with the letters, if one does."""
    known = placeholders(settings, columns)
    if any(any(each.unknown(known)) for each in notices):
        claims = stored_claims(stored, stored.ids(CASE)).values()
        known += sorted({name for claim in claims for name in claim.facts} - {STATUS_AS_WRITTEN})
    for each in notices:
        each.refuse_unknown(known)


def language_doubts(settings: Settings) -> Iterator[str]:
    usual = settings.language
    if {NOTICE, TRANSLATIONS[usual]} <= set(settings.notices):
        yield f"{NOTICE} is not used: {TRANSLATIONS[usual]} is the letter in the desk's language."
    for language, file in [(usual, NOTICE), *TRANSLATIONS.items()]:
        found = written_in(settings.notices[file].letter.body) if file in settings.notices else None
        if found and found != language:
            yield (
                f"{file} seems to be in {LANGUAGES[found]}, but its dates and reasons will be in"
                f" {LANGUAGES[language]}. Name it {TRANSLATIONS[found]}, or set the desk's"
                " `language`."
            )


def case_doubts(settings: Settings, claims: Sequence[Claim]) -> Iterator[str]:
    used = {key_of(p["name"]) for n in settings.notices.values() for p in n.letter.placeholders}
    may_be_blank = bool(used - _NEVER_BLANK)
    doubts: dict[str, list[str]] = {}
    for claim in claims:
        if claim.is_closed or not (may_be_blank or LANGUAGE in claim.facts):
            continue
        policy, day = (
            settings.policies.by_id.get((claim.policy_id or "").casefold()),
            claim.incident_date,
        )
        version = choose_version(claim, day, policy.versions) if policy and day else None
        if not isinstance(version, PolicyVersion):
            continue
        wording = Wording(claim, version, settings.wording, settings.notice)
        if wording.obstacle:
            doubt = f"Letters are in {LANGUAGES[wording.language]}, since {wording.obstacle}, for"
            doubts.setdefault(doubt, []).append(claim.case_id)
        for name in wording.blanks if may_be_blank else ():
            doubt = (
                f"The letter needs {{{name}}}. Fill it in, or write {{{name}|other words}}. Until"
                " then, none is drafted for"
            )
            doubts.setdefault(doubt, []).append(claim.case_id)
    for doubt, case_ids in doubts.items():
        yield f"{doubt} {listing(case_ids)}."
