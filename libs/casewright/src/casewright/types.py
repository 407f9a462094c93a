"""The types of what the clients and web hooks give, for annotations and `isinstance`."""

from casewright_contracts.approvals import ApprovalEvent, ApprovalItem
from casewright_contracts.case_files import Case, CaseFiles, Corrected, Uploaded
from casewright_contracts.follow_ups import Standing, State
from casewright_contracts.imports import ChangeSet
from casewright_contracts.own_actions import OfferedAction
from casewright_contracts.rulings import CaseRulings
from casewright_contracts.runs import Result, Run, Status
from casewright_contracts.state_changes import StateChange, StateChangedEvent, StateWebhook

__all__ = [
    "ApprovalEvent",
    "ApprovalItem",
    "Case",
    "CaseFiles",
    "CaseRulings",
    "ChangeSet",
    "Corrected",
    "OfferedAction",
    "Result",
    "Run",
    "Standing",
    "State",
    "StateChange",
    "StateChangedEvent",
    "StateWebhook",
    "Status",
    "Uploaded",
]
