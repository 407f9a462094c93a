"""A run as a reader with no clearance may have it: the same shape, less what is restricted."""

import re
from collections.abc import Set
from typing import Any

from casewright_contracts.case_files import RESTRICTED_NAME, WITHHELD
from casewright_contracts.runs import Result, Run

_OF_A_FILE: dict[str, object] = {
    "name": RESTRICTED_NAME,
    "file": RESTRICTED_NAME,
    "reason": WITHHELD,
    "quote": None,
    "document_says": None,
    "note": None,
    "fields": {},
}
_FREE_TEXT = frozenset(
    {
        *("content", "rationale", "description", "missing_evidence", "missing_information"),
        *("errors", "model_says"),
    }
)
"""A team's or a model's words may rest on anything that it has read."""
_CODES = frozenset(
    {
        *("code", "type", "state", "status", "outcome", "sha256", "restricted"),
        *("execution_policy", "side_effect", "final_status", "resolution_status"),
        *("by", "cost_usd", "created_at", "entry_type", "scope", "subject", "stance"),
        *("supersedes", "next_agent"),
    }
)
"""These never name a file, even where one is called "missing" or "none"."""


def without_restricted(run: Run) -> Run:
    """A published result leaves out the name, quotations and values of each restricted file.

    It also leaves out any text that may depend on one. Codes, states and the letter remain.
    """
    result = run.result
    if result is None:
        return run
    closed = {each.sha256 for each in result.evidence if each.restricted}
    if not closed and not (result.team and any(each.restricted for each in result.team.workspace)):
        return run
    fields = result.model_dump(mode="json")
    quotes = {each.quote for each in result.evidence if each.restricted and each.quote}
    screen = _Screen(closed, _names(fields, closed))
    # The letter is written for the customer, and names no file.
    letter = {"draft_notification": fields.pop("draft_notification")}
    if suggested := fields.get("suggested_ruling"):
        suggested |= dict.fromkeys(suggested.keys() & {"reason", "quote", "value"}, WITHHELD)
    shown = screen.value(fields) | letter
    if run.models or any(quote in shown["decision"]["explanation"] for quote in quotes):
        shown["decision"]["explanation"] = WITHHELD
    agents = [
        each.model_copy(update={"errors": (WITHHELD,) * len(each.errors)}) for each in run.agents
    ]
    detail = run.stop_detail and (WITHHELD if run.models else screen.value(run.stop_detail))
    return run.model_copy(
        update={
            "result": Result.model_validate(shown),
            "agents": tuple(agents),
            "stop_detail": detail,
        }
    )


def _names(value: Any, closed: Set[str]) -> set[str]:
    if isinstance(value, dict):
        if value.get("sha256") in closed:
            return {value[key] for key in ("name", "file") if value.get(key)}
        value = list(value.values())
    return set().union(*(_names(each, closed) for each in value)) if type(value) is list else set()


class _Screen:
    def __init__(self, hashes: Set[str], names: Set[str]) -> None:
        self._hashes, self._names = hashes, names
        # Only Latin letters carry a name on: Chinese has no spaces around one.
        self._mentions = [
            re.compile(rf"(?<![A-Za-z0-9]){re.escape(name)}(?![A-Za-z0-9])") for name in names
        ]

    def value(self, value: Any, *, of_a_file: bool = False) -> Any:
        match value:
            case str() if value in self._names:
                return RESTRICTED_NAME
            case str() if any(each.search(value) for each in self._mentions):
                return WITHHELD
            case list():
                return [self.value(each, of_a_file=of_a_file) for each in value]
            case dict():
                return self._mapping(value, of_a_file or value.get("sha256") in self._hashes)
        return value

    def _mapping(self, fields: dict[str, Any], of_a_file: bool) -> dict[str, Any]:
        shown = {
            key: each if key in _CODES else self.value(each, of_a_file=of_a_file)
            for key, each in fields.items()
        }
        for key, each in fields.items():
            if each and of_a_file and key in _OF_A_FILE:
                shown[key] = [] if isinstance(each, list) else _OF_A_FILE[key]
            elif each and key in _FREE_TEXT:
                shown[key] = [WITHHELD] * len(each) if isinstance(each, list) else WITHHELD
        checks = fields.get("checks") or ()
        if any(isinstance(c, dict) and c.get("sha256") in self._hashes for c in checks):
            # A period or a number is worked out from all of a requirement's documents.
            shown["reason"] = WITHHELD
            for check in shown["checks"]:
                if not check.get("sha256"):
                    check["document_says"] = None
        return shown
