"""A claim's file needs the clearance `medical` if it tells of a person's health, or may do so.

That is a file which:

- mentions a diagnosis, an injury or a treatment in English, German, French, Spanish or Chinese, in
  its text or its name. "No injuries", a payment to a pharmacy and a garage's "diagnostic scan" do
  not count. The words are in `casewright_documents/health.toml`;
- holds a medical report or a desk's own medical type, also by a handler's correction; or
- cannot be made out: it is not read yet, broken, blurred, a photo, or in another language.

Its citation has `restricted: ["medical"]`. A correction can restrict a file, but cannot open one.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from casewright_claims.types.files import MEDICAL, FoundDocument
from casewright_claims.types.records import DeskType
from casewright_contracts.documents import FileText
from casewright_documents.health import is_understood, tells_of_health
from casewright_documents.model import OTHER

_MEDICAL_NAME = re.compile(
    r"m[eé]dic|doctor|physician|hospital|clinic|diagnosis|patient|health(?!.?insurance)|injur"
    r"|prescri|sick|[aä]rzt|attest\b|befund|[医病诊]",
    re.IGNORECASE,
)
_FEW_WORDS = 20


class Restriction(NamedTuple):
    labels: tuple[str, ...] = ()
    unreadable: bool = False
    """Only because some of it cannot be made out."""


def restriction(
    name: str,
    text: FileText,
    documents: Sequence[FoundDocument],
    types: Sequence[DeskType],
    corrected_to: Sequence[str] = (),
) -> Restriction:
    """A correction can restrict a file but never opens one: it names only what counts."""
    names = {each.code: " ".join([each.code, *each.names]) for each in types}
    codes = [*corrected_to, *(each.type for each in documents)]
    if (
        any(_MEDICAL_NAME.search(names.get(code, code)) for code in codes)
        or any(map(tells_of_health, _readings(name)))
        or any(tells_of_health(page.text) for page in text.pages)
    ):
        return Restriction((MEDICAL,))
    if text.problems or not documents or _is_obscure(text, documents):
        return Restriction((MEDICAL,), unreadable=True)
    return Restriction()


def restricted_words(text: str, names: Sequence[str]) -> tuple[str, ...]:
    """Of a mail. More than a few words in a language that is not understood may tell anything."""
    said = [text, *(reading for name in names for reading in _readings(name))]
    obscure = len(re.findall(r"\b[^\W\dA-Z]{3,}", text)) > _FEW_WORDS and not is_understood(text)
    return (MEDICAL,) if obscure or any(map(tells_of_health, said)) else ()


def _readings(name: str) -> list[str]:
    """A file's name as words. Capitals may start one or end one: AnnDiabetes2, HIVpositive."""
    spaced = re.sub(r"[-.+\d]|(?<=[a-z])(?=[A-Z])", " ", name)
    ends = (r"(?<=[A-Z]{2})(?=[a-z])", r"(?<=[A-Z])(?=[A-Z][a-z])")
    return [re.sub(r"[-.]", " ", name), *(re.sub(end, " ", spaced) for end in ends)]


def _is_obscure(text: FileText, documents: Sequence[FoundDocument]) -> bool:
    """A blur, a photo, handwriting or another language may show what no words here tell."""
    known = {
        number
        for each in documents
        if each.type != OTHER and each.verdict != "doubtful"
        for number in each.pages
    }
    pictures = [p for p in text.pages if p.number not in known and p.ocr_confidence is not None]
    if any(not is_understood(page.text) for page in pictures):
        return True
    return not known and not is_understood("\n".join(page.text for page in text.pages))
