"""E-mail addresses in the one form in which they are compared."""

import re

_ADDRESS = r'[^\s@,;:<>()"]+@[^\s@,;:<>()"]+'
_FORMS = re.compile(rf".*<\s*({_ADDRESS})\s*>|(?:mailto:)?({_ADDRESS})(?:\s*\(.*\))?", re.S)
_LENGTH_MAX = 1000


def bare_address(text: str | None) -> str | None:
    """In lower case and without its display name, which anyone can set to anything."""
    found = _FORMS.fullmatch(text.strip().lower()) if text and len(text) <= _LENGTH_MAX else None
    return (found[1] or found[2]) if found else None
