"""A pack's part in the orchestrator. All of it is pure."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from casewright_contracts.compared import Compared
from casewright_contracts.contract import Mode, RunContract
from casewright_contracts.effects import Effect, KnownEffect, Mail
from casewright_contracts.follow_ups import FollowUp, Triage
from casewright_contracts.memory import Memory
from casewright_contracts.observations import ToolCall
from casewright_contracts.observed import Observed
from casewright_contracts.own_actions import OwnAction
from casewright_contracts.runs import Draft, Result
from casewright_contracts.teams import BadTeam, Team
from casewright_contracts.tools import ToolSpec

PackResult = TypeVar("PackResult", bound=Result)


class CannotAct(Exception):
    """The records lack what an effect needs, such as a recipient. The message is for a person."""


@dataclass(frozen=True)
class Rules(Generic[PackResult]):
    """What a pack's `rules` module exports as `RULES`."""

    version: str
    """The pack's version, which each run's ledger records."""
    case: type[BaseModel]
    """The model of a case's body."""
    result: type[PackResult]
    """The pack's subclass of `Result`."""
    tools: Sequence[ToolSpec[Any, Any]]
    """The `ToolSpec` of each read."""
    contracts: Mapping[str, RunContract]
    """The default contract of each mode that the pack offers."""
    escalating: frozenset[str]
    """The decisions that need a person, and so give the status `ESCALATED`."""
    verify: Callable[[PackResult, Observed], Iterable[str]]
    """Says what is wrong with a conclusion. It checks invariants; it does not rerun the workflow.

    The gate has already checked that the run observed all the evidence cited.
    """
    effects: Callable[[PackResult, Observed], Sequence[Effect]]
    """What to put forward for approval. Recipients and amounts come from the records observed."""
    check_edit: Callable[[Mail, PackResult, Observed], Iterable[str]] = lambda *_: ()
    """Called as `check_edit(mail, result, seen)`, it says what is wrong with a mail as a reviewer
    has edited it. The first reason refuses the edit and is shown, and the original still waits. The
    gate itself keeps the recipient and the upload link, and refuses new links."""
    team: Team | None = None
    """Who works in the mode `team`."""
    remember: Callable[[PackResult, Observed], Sequence[Memory]] = lambda result, seen: ()
    """What a conclusion in any mode leaves for the tools of later runs to recall."""
    follow_up: Callable[[PackResult, Observed], FollowUp | None] = lambda result, seen: None
    """What the case still awaits, and on what schedule it is chased."""
    triage: Callable[[PackResult, Observed], Triage] | None = None
    """The team whose list the case is on whenever it needs a person."""
    letter: Callable[[Draft, Observed], Effect] | None = None
    """Addresses a person's own letter, from the opened case alone. Without it, none is taken."""
    routine_effects: frozenset[str] = frozenset()
    """The types of low-risk mail that a rollout's standing approval may name."""
    handed_on: frozenset[str] = frozenset()
    """The decisions with which a run has succeeded, but its case is a person's to answer."""
    default_mode: Mode | None = None
    """For a pack with no workflow: it takes the requests that name no other mode."""
    explain_write: Callable[[ToolCall, Observed], Result] | None = None
    """What a reviewer reads beside a write in mid-run. Without it, the gate refuses all writes."""
    actions: Sequence[OwnAction[Any]] = ()
    """What a person may propose for a case."""
    check_claims: Callable[[Draft, Sequence[KnownEffect]], Iterable[str]] = lambda *_: ()
    """Called as `check_claims(draft, effects)`, it says what an edit or a person's own letter
    claims against the case's effects, such as "we have paid" while the payment waits."""
    compared: Sequence[Compared] = ()
    """What `eval` and `replay` compare of a result, beside its decision."""
    case_id_column: str = "case_id"
    """A header that golden sets may have in place of `case_id`."""
    unsafe_if_wrong: frozenset[str] = frozenset()
    """The decisions that wave something through. `eval` counts a wrong one as an unsafe error."""

    def __post_init__(self) -> None:
        if ("team" in self.contracts) != (self.team is not None):
            raise BadTeam("Give both a `team` and a contract for the mode 'team', or neither.")
        if self.team:
            self.team.check_tools(self.tool_named)

    @cached_property
    def tool_named(self) -> Mapping[str, ToolSpec[Any, Any]]:
        return {spec.name: spec for spec in self.tools}
