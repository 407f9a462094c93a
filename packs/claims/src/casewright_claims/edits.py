"""What a reviewer's edit may not make of a letter: it asks for exactly what is missing."""

from collections.abc import Iterator

from casewright_claims.result import ClaimResult
from casewright_claims.spelling import bare
from casewright_contracts.effects import Mail
from casewright_contracts.observed import Observed


def check_edit(mail: Mail, result: ClaimResult, seen: Observed) -> Iterator[str]:
    text = bare(f"{mail.subject}\n{mail.body}")
    for document in result.missing_documents:
        if bare(document.name) not in text:
            yield f"The letter must still ask for '{document.name}', in those words."
    asked = {bare(document.name) for document in result.missing_documents}
    listed = {bare(line.lstrip("0123456789")) for line in mail.body.splitlines()} - asked
    for item in result.checklist:
        if bare(item.name) in listed:
            yield f"The letter lists '{item.name}', which is not missing."
