"""The names that programs give to records and topics, as a handler would say them."""

import re
from collections.abc import Sequence

from casewright_contracts.narration import in_words
from casewright_contracts.result_parts import Line
from casewright_contracts.tools import CORRECTION, FILE

_REF = re.compile(r"(?P<kind>\w+)://(?P<id>.+?)(@(?P<version>\d+))?")
_TOPIC = re.compile(r"\b(?:conflict:)?document:(\w+)")
_BY_KIND = {FILE: "A file of the case", CORRECTION: "A handler's correction of a file"}
"""Their ids are hashes."""


def record_in_words(ref: str) -> str:
    """`policy://P-7@2` as "Policy P-7, version 2"."""
    found = _REF.fullmatch(ref)
    if found is None:
        return ref
    version = f", version {found['version']}" if found["version"] else ""
    return _BY_KIND.get(found["kind"], f"{in_words(found['kind'])} {found['id']}{version}")


def topics_in_words(text: str, checklist: Sequence[Line]) -> str:
    """A team's `document:policereport` as the checklist names that document."""
    names = {
        "".join(filter(str.isalnum, spelling.casefold())): line.name
        for line in checklist
        for spelling in (line.name, line.code or "")
    }
    return _TOPIC.sub(lambda found: f"“{names.get(found[1], found[1])}”", text)
