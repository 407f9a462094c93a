"""Puts what a validator says of a request into the words of someone who filled in a form."""

import re
from collections.abc import Mapping

from pydantic import ValidationError

from casewright_contracts.narration import in_words
from casewright_runtime.http.problems import HttpProblem

_FAULT = re.compile(r"(?:^|; )((?:body|query|path)[\w.\[\]-]*): ")
_NOT_A_FIELD = frozenset({"body", "query", "path"})
_PLAIN = (
    (r"Field required|.* at least 1 (character|item)\b.*", "must be filled in"),
    (r".* at most (\d+) characters?", r"is too long: use up to \1 characters"),
    (r".* at least (\d+) characters", r"is too short: use \1 characters or more"),
    (r".* at most (\d+) items?.*", r"takes up to \1 choices"),
    (r".* greater than or equal to (.*)", r"must be at least \1"),
    (r".* less than or equal to (.*)", r"must be at most \1"),
    (r".* valid integer.*", "must be a whole number"),
    (r".* (valid|finite) (number|decimal).*", "must be a number, such as 1250.50"),
    (r".* valid date.*", "must be a date, such as 2026-03-14"),
    (r"Value error, (.*)", r"is not accepted: \1"),
)


def plain(error: HttpProblem | ValidationError, labels: Mapping[str, str] | None = None) -> str:
    """`labels` has the form's own word for a field, where that differs from its name."""
    if isinstance(error, ValidationError):
        faults = [(".".join(map(str, each["loc"])), each["msg"]) for each in error.errors()[:5]]
    else:
        # Another service's problem reaches us only as text, so our own is read the same way.
        before, *parts = _FAULT.split(error.detail)
        if before or error.code != "invalid_request":
            return error.detail
        faults = list(zip(parts[::2], parts[1::2], strict=True))
    return " ".join(dict.fromkeys(_sentence(*fault, labels or {}) for fault in faults))


def _sentence(place: str, message: str, labels: Mapping[str, str]) -> str:
    first, *rest = place.split(".")
    names = [name for name in (rest if first in _NOT_A_FIELD else [first, *rest]) if name]
    field = next((name for name in reversed(names) if not name.isdigit()), None)
    if field is None:
        cause = message.removeprefix("Value error, ")
        return f"{cause[:1].upper()}{cause[1:]}." if cause != message else "The form is incomplete."
    matches = ((re.fullmatch(pattern, message), said) for pattern, said in _PLAIN)
    fault = next((match.expand(said) for match, said in matches if match), "is not valid")
    return f"“{labels.get(field, in_words(field))}” {fault.rstrip('.')}."
