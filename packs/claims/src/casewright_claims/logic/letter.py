"""The letter that asks a customer for missing documents."""

import re
from collections.abc import Mapping, Sequence

from casewright_claims.types.claim import CLAIM, Claim
from casewright_claims.types.text import bare, one_line
from casewright_contracts.runs import Draft
from casewright_contracts.values import Frozen
from casewright_documents.periods import in_words

DOCUMENTS = "missing_documents"
OTHER_NAMES = {
    "claimant": ("name", "customer", "applicant"),
    "incident_date": ("date", "case_date", "application_date"),
    "insured_ref": ("reference",),
}
"""For a desk that is not about insurance. They serve as placeholders and as columns."""
PLAIN_PLACEHOLDERS = ("name", "case_id", "date", "reference", "policy_id", "case_noun", DOCUMENTS)
PLACEHOLDERS = {*PLAIN_PLACEHOLDERS, *OTHER_NAMES}.union(*OTHER_NAMES.values())
BRACES = re.compile(r"\{\{|\}\}|\{(?P<name>[^{}\n]*)\}|[{}]")
"""A doubled brace, which stands for one; a placeholder; or a stray brace."""

_SUBJECT_CHARS_MAX = 300


class Template(Frozen):
    subject: str
    body: str


_FOR_CLAIMS = Template(
    subject="Your claim {case_id}: what we still need from you",
    body="""\
Dear {claimant},

Thank you for telling us about the incident on {incident_date}. To carry on with your claim \
{case_id}, we still need the following from you:

{missing_documents}

Please reply to this message with a clear scan or photo of every page, and mention {case_id} so \
that we can add it to your claim.

If you have already sent what we ask for, or it is hard to get, please let us know.

Kind regards,
Your claims team
""",
)
_FOR_OTHERS = Template(
    subject=_FOR_CLAIMS.subject.replace("claim", "{case_noun}"),
    body=_FOR_CLAIMS.body.replace("telling us about the incident on", "your claim of")
    .replace("your claim", "your {case_noun}")
    .replace("Your claims team", "Customer service"),
)


def standard_letter(claim: Claim) -> Template:
    return _FOR_CLAIMS if claim.case_noun == CLAIM else _FOR_OTHERS


def write_letter(
    template: Template, claim: Claim, documents: Sequence[str], requests: Mapping[str, str]
) -> Draft:
    """`requests` says what is wrong with a document, by its name."""
    names = [one_line(name) for name in documents]
    claimant = claim.claimant or ""
    values = {
        "claimant": one_line(claimant) if bare(claimant) else "customer",
        "case_id": claim.case_id,
        "incident_date": in_words(claim.incident_date) if claim.incident_date else "",
        "insured_ref": claim.insured_ref or "",
        "policy_id": claim.policy_id or "",
        "case_noun": claim.case_noun,
    }
    values |= {other: values[name] for name, others in OTHER_NAMES.items() for other in others}
    lines = [
        f"- {name}" + (f"\n  {one_line(requests[given])}" if given in requests else "")
        for name, given in zip(names, documents, strict=True)
    ]
    subject = one_line(_fill(template.subject, values | {DOCUMENTS: ", ".join(names)}))
    body = _fill(template.body, values | {DOCUMENTS: "\n".join(lines)})
    return Draft(subject=subject[:_SUBJECT_CHARS_MAX] or claim.case_id, body=body)


def as_reminder(letter: Draft) -> Draft:
    opening = "This is a reminder: we have written before, and still await what is listed below."
    subject = f"Reminder: {letter.subject}"[:_SUBJECT_CHARS_MAX]
    return Draft(subject=subject, body=f"{opening}\n\n{letter.body}")


def _fill(text: str, values: Mapping[str, str]) -> str:
    # One pass, so that braces in a user's name are never taken for a placeholder.
    return BRACES.sub(lambda found: values.get(found["name"], found[0][0]), text)
