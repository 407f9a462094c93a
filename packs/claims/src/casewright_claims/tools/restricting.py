"""Which files only an agent with a clearance may see."""

import re
from collections.abc import Sequence

from casewright_claims.types.files import MEDICAL, FoundDocument
from casewright_claims.types.records import DeskType
from casewright_contracts.documents import FileText
from casewright_documents.model import OTHER

_MEDICAL_NAME = re.compile(
    "m[eé]dic|doctor|physician|hospital|clinic|diagnos|patient|health|injur|prescri|[医病诊]",
    re.IGNORECASE,
)


def restrictions(
    text: FileText,
    documents: Sequence[FoundDocument],
    types: Sequence[DeskType],
    corrected_to: Sequence[str] = (),
) -> tuple[str, ...]:
    """A file is open only if all of it is known to be something other than a medical report.

    A correction can restrict a file but never opens one: it names only what counts.
    """
    names = {each.code: " ".join([each.code, *each.names]) for each in types}
    unknown = text.problems or not documents
    suspect = any(
        each.verdict == "doubtful"
        or each.type == OTHER
        or _MEDICAL_NAME.search(names.get(each.type, each.type))
        for each in documents
    )
    said = any(_MEDICAL_NAME.search(names.get(code, code)) for code in corrected_to)
    return (MEDICAL,) if unknown or suspect or said else ()
