"""A result's fields that the console does not know are shown as labelled text.

`checklist`, `files` and `escalation` have their own layout if they are shaped as the claims pack's
are, and a list of `cautions` stands first.
"""

from collections.abc import Mapping
from typing import Any

from casewright_contracts.narration import in_words

DEPTH_MAX = 6

Shown = str | list["Shown"] | dict[str, "Shown"]


def labelled(fields: Mapping[str, Any], *, keep_empty: bool = False) -> dict[str, Shown]:
    """What a person approves is shown with `keep_empty`, since a blank may matter there."""
    return _fields(fields, keep_empty, 0)


def _fields(fields: Mapping[str, Any], keep_empty: bool, depth: int) -> dict[str, Shown]:
    kept = {k: v for k, v in fields.items() if keep_empty or v not in (None, "", [], {})}
    # Two names that read alike must not hide one another.
    label = in_words if len({in_words(name) for name in kept}) == len(kept) else str
    return {label(name): _shown(value, keep_empty, depth + 1) for name, value in kept.items()}


def _shown(value: Any, keep_empty: bool, depth: int) -> Shown:
    if value in (None, "", [], {}):
        return "(none)"
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, dict) and depth < DEPTH_MAX:
        return _fields(value, keep_empty, depth)
    if isinstance(value, list) and depth < DEPTH_MAX:
        return [_shown(each, keep_empty, depth + 1) for each in value]
    return str(value)
