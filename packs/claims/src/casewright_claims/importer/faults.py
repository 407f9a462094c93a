"""Faults that several of the desk's files can have."""

import difflib
from collections.abc import Collection

from casewright_contracts.observations import OBSERVATION_BYTES_MAX
from casewright_contracts.values import canonical

RECORD_BYTES_MAX = OBSERVATION_BYTES_MAX // 2
"""A record must fit in one observation, with its citations and the letter template."""

TOO_LARGE = f"more than {RECORD_BYTES_MAX // 1024} KiB"


def suggestion(word: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(word.lower()[:100], known, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known)}."


def is_too_large(body: object) -> bool:
    return len(canonical(body).encode()) > RECORD_BYTES_MAX
