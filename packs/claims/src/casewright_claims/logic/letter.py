"""The letter that asks a customer for missing documents."""

import operator
import re
from collections.abc import Iterator, Mapping, Sequence

from pydantic import Field

from casewright_claims.logic import phrases
from casewright_claims.types.claim import CLAIM, Claim
from casewright_claims.types.text import bare, one_line
from casewright_contracts.languages import ENGLISH, Language, long_date, your
from casewright_contracts.runs import Draft
from casewright_contracts.values import Frozen

DOCUMENTS = "missing_documents"
DESK_NAME = "desk_name"
OTHER_NAMES = {
    "claimant": ("name", "customer", "applicant"),
    "incident_date": ("date", "case_date", "application_date"),
    "insured_ref": ("reference",),
}
"""For a desk that is not about insurance. They serve as placeholders and as columns."""
PLAIN_PLACEHOLDERS = ("name", "case_id", "date", "reference", "policy_id", "case_noun", DOCUMENTS)
BRACES = re.compile(r"\{\{|\}\}|\{(?P<name>[^{}|\n]*)(?:\|(?P<if_blank>[^{}\n]*))?\}|[{}]")
"""A doubled brace, which stands for one; a placeholder; or a stray brace."""

_SUBJECT_CHARS_MAX = 300
_STANDS_FOR = {bare(other): name for name, others in OTHER_NAMES.items() for other in others}


class Template(Frozen):
    subject: str
    body: str
    language: Language = Field(default=ENGLISH, exclude_if=lambda given: given == ENGLISH)
    values: dict[str, str] = Field(
        default_factory=dict,
        exclude_if=operator.not_,
        description="For one case: its other placeholders, by `key_of`.",
    )

    @property
    def placeholders(self) -> Iterator[re.Match[str]]:
        found = BRACES.finditer(f"{self.subject}\n{self.body}")
        return (each for each in found if each["name"] is not None)


def key_of(placeholder: str) -> str:
    """Equal for `{Policy Number}` and the column `policy_number`, and for other names."""
    key = bare(placeholder)
    return bare(_STANDS_FOR.get(key, key))


def standard_letter(
    claim: Claim, language: Language = ENGLISH, noun: str = "", *, is_signed: bool = False
) -> Template:
    """`noun` is the word for a case in that language. A desk with a name signs with it."""
    subject, opening = phrases.CLAIM_SUBJECT[language], phrases.CLAIM_OPENING[language]
    how, signature = phrases.HOW_TO_SEND[language], phrases.CLAIM_SIGNATURE[language]
    if claim.case_noun == CLAIM:
        how = how.replace("{case_noun}", CLAIM)
    else:
        yours = your(noun, language)
        subject = f"{yours} {phrases.OTHER_SUBJECT[language]}"
        opening = phrases.OTHER_OPENING[language].replace("{your}", yours)
        signature = phrases.OTHER_SIGNATURE[language]
    greeting = phrases.GREETING if bare(claim.claimant or "") else phrases.GREETING_WITHOUT_NAME
    ending = f"{phrases.CLOSING[language]}\n{f'{{{DESK_NAME}}}' if is_signed else signature}\n"
    body = "\n\n".join([greeting[language], opening, f"{{{DOCUMENTS}}}", how, ending])
    return Template(subject=subject, body=body, language=language)


def own_values(claim: Claim, language: Language) -> dict[str, str]:
    """The placeholders that need nothing but these fields of the case, by `key_of`."""
    claimant, day = claim.claimant or "", claim.incident_date
    values = {
        "claimant": claimant if bare(claimant) else phrases.NO_NAME[language],
        "case_id": claim.case_id,
        "incident_date": long_date(day, language) if day else "",
        "insured_ref": claim.insured_ref or "",
        "policy_id": claim.policy_id or "",
        "case_noun": claim.case_noun,
    }
    return {key_of(name): one_line(value) for name, value in values.items()}


def write_letter(
    template: Template, claim: Claim, documents: Sequence[str], requests: Mapping[str, str]
) -> Draft:
    """`requests` says what is wrong with a document, by its name."""
    names = [one_line(name) for name in documents]
    values = own_values(claim, template.language) | template.values
    lines = [
        f"- {name}" + (f"\n  {one_line(requests[given])}" if given in requests else "")
        for name, given in zip(names, documents, strict=True)
    ]
    subject = one_line(_fill(template.subject, values | {key_of(DOCUMENTS): ", ".join(names)}))
    body = _fill(template.body, values | {key_of(DOCUMENTS): "\n".join(lines)})
    return Draft(subject=subject[:_SUBJECT_CHARS_MAX] or claim.case_id, body=body)


def as_reminder(letter: Draft, language: Language) -> Draft:
    subject = phrases.REMINDER_SUBJECT.say(language, subject=letter.subject)
    body = f"{phrases.REMINDER[language]}\n\n{letter.body}"
    return Draft(subject=subject[:_SUBJECT_CHARS_MAX], body=body)


def _fill(text: str, values: Mapping[str, str]) -> str:
    """A letter may hold these placeholders. It has no conditions or loops.

    - `{missing_documents}`: each document's name on a line after `- `, with what is wrong below it.
      In the subject, the names are joined by commas.
    - `{claimant}`, `{name}`, `{customer}`, `{applicant}`: the name, or a word such as "customer" if
      it is blank.
    - `{incident_date}`, `{date}`, `{case_date}`, `{application_date}`: the date, such as 14 March
      2026 or 14. März 2026.
    - `{case_id}`, `{insured_ref}` or `{reference}`, `{policy_id}`, `{region}`, `{email}`: the
      case's value.
    - `{amount}`: a number without its currency, such as 1,800.50 or 1.800,50.
    - `{case_noun}`, `{desk_name}`: the desk's word for a case, and its `name`.
    - Any other column, such as `{Policy number}`: its cell. A date like 2026-03-14 is written out.

    Write `{{` or `}}` for a brace. Braces in a case's own text stay as they are. The subject is
    always one line, cut at 300 characters.
    """

    def filled(found: re.Match[str]) -> str:
        if found["name"] is None:
            return found[0][0]
        return values.get(key_of(found["name"])) or found["if_blank"] or ""

    # One pass, so that braces in a user's name are never taken for a placeholder.
    return BRACES.sub(filled, text)
