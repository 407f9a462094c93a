"""Reading the desk's own letter."""

import re

from casewright_claims.logic.letter import (
    BRACES,
    DOCUMENTS,
    PLACEHOLDERS,
    PLAIN_PLACEHOLDERS,
    Template,
)
from casewright_intake.faults import Faults
from casewright_intake.text import decode, quoted

NOTICE_BYTES_MAX = 16 * 1024

_SUBJECT = re.compile(r"subject *[:：] *(\S.*)", re.IGNORECASE)


def read_notice(name: str, content: bytes, encoding: str | None) -> Template | None:
    """An empty file stands for the standard letter."""
    faults = Faults(name)
    if len(content) > NOTICE_BYTES_MAX:
        faults.add(None, f"the letter is larger than {NOTICE_BYTES_MAX // 1024} KiB. Shorten it.")
        faults.raise_any()
    text = decode(name, content, encoding)
    if not text.strip():
        return None
    first, _, body = text.lstrip().partition("\n")
    subject = _SUBJECT.fullmatch(first.strip())
    if subject is None:
        faults.add(1, "the first line must be the subject, like `Subject: About {case_id}`.")
    if DOCUMENTS not in (found["name"] for found in BRACES.finditer(body)):
        faults.add(None, f"the letter needs {{{DOCUMENTS}}} where the documents are to be listed.")
    for number, line in enumerate(text.split("\n"), start=1):
        _check_placeholders(number, line, faults)
    faults.raise_any()
    return Template(subject=subject[1] if subject else "", body=body.strip("\n") + "\n")


def _check_placeholders(number: int, line: str, faults: Faults) -> None:
    known = ", ".join(f"{{{each}}}" for each in PLAIN_PLACEHOLDERS)
    for found in BRACES.finditer(line):
        if found[0] not in ("{{", "}}") and found["name"] not in PLACEHOLDERS:
            message = (
                f"{quoted(found[0])} is not a placeholder. Use one of {known};"
                " or double a brace to print it."
            )
            faults.add(number, message)


def notice_text(letter: Template) -> str:
    return f"Subject: {letter.subject}\n\n{letter.body}"
