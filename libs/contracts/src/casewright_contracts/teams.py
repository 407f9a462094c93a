"""A team's contracts. One that contradicts itself cannot be made."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from pydantic import BaseModel, Field, StringConstraints

from casewright_contracts.handoffs import Slice
from casewright_contracts.observations import OPEN_CASE, SideEffect
from casewright_contracts.tools import ToolSpec
from casewright_contracts.values import Frozen, Json
from casewright_contracts.workspace import EntryType, MemoryScope, is_wider

AgentName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,47}$")]

_LEVELS: tuple[SideEffect, ...] = ("none", "read", "internal_write")


def schema_of(model: type[BaseModel]) -> Json:
    """Closed to other fields, so that an agent cannot answer what it was not asked."""
    schema = model.model_json_schema(mode="serialization")
    if ref := schema.pop("$ref", None):  # A model that holds itself.
        schema |= schema["$defs"][ref.rpartition("/")[2]]
    return {**schema, "additionalProperties": False}


class AgentContract(Frozen, extra="forbid"):
    name: AgentName
    """Small letters, digits and underscores."""
    version: str = "1"
    purpose: str = Field(min_length=1)
    """Its task, in a sentence."""
    input_schema: Json = Field(default_factory=dict)
    output_schema: Json = Field(default_factory=dict)
    allowed_tools: tuple[str, ...] = Field(
        default=(), description="With `open_case` among them, it starts with the case in hand."
    )
    delegable_tools: tuple[str, ...] = Field(
        default=(), description="Tools that it may pass on to a child, but not use."
    )
    declared_tools: bool = Field(
        default=False,
        description="It may also use the tenant's own reading tools. It needs `open_case`.",
    )
    required_roles: tuple[str, ...] = Field(default=(), description="Of whoever asked for the run.")
    clearance: tuple[str, ...] = Field(default=(), description="Labels, such as `medical`.")
    memory_scope: MemoryScope = "run"
    """From `none`, with which it sees no workspace, to `tenant`."""
    side_effect_level: SideEffect = "read"
    """`none`, `read`, or `internal_write` for entries that outlast the run."""
    writes: tuple[EntryType, ...] = ("finding", "evidence", "assumption", "question", "risk")
    """Its kinds of entry. By default, all but `decision` and `draft`."""
    supervises: bool = False
    """Whether it may start specialists and write decisions."""
    can_handoff_to: tuple[str, ...] = ()
    """Whom it may start, or name in `hand_to`."""
    requires_supervisor: bool = Field(
        default=True, description="Only a supervisor may start it. A peer names it in `hand_to`."
    )
    after: tuple[str, ...] = Field(default=(), description="Agents that must have succeeded first.")
    required_evidence: tuple[str, ...] = Field(
        default=(), description="Kinds of reference, such as `case`, that a handoff must bring."
    )
    max_steps: int = Field(default=8, ge=1, description="Proposals in one call.")
    max_calls: int = Field(default=3, ge=1, description="Times that one run may start it.")
    timeout_seconds: float = Field(default=120, gt=0, le=86_400)
    """For one call."""
    budget: Slice = Slice()
    """A `Slice` for it and its children."""

    @property
    def reach(self) -> frozenset[str]:
        return frozenset((*self.allowed_tools, *self.delegable_tools))

    def may_start(self, other: "AgentContract") -> bool:
        named = other.name in self.can_handoff_to
        return named and (self.supervises or not other.requires_supervisor)

    def beyond(self, parent: "AgentContract") -> Iterator[str]:
        """What it would have that such a parent has not."""
        for tool in sorted(self.reach - parent.reach):
            yield f"the tool '{tool}'"
        for label in sorted(set(self.clearance) - set(parent.clearance)):
            yield f"the clearance '{label}'"
        if is_wider(self.memory_scope, parent.memory_scope):
            yield f"the memory scope '{self.memory_scope}'"
        if self.side_effect_level not in _LEVELS[: _LEVELS.index(parent.side_effect_level) + 1]:
            yield f"the side-effect level '{self.side_effect_level}'"


class BadTeam(ValueError):
    """The message names each contradiction, and how to mend it."""


@dataclass(frozen=True)
class Team:
    """What a pack's rules give as `team`, for the mode `team`.

    It raises `BadTeam` if its contracts contradict each other, as when a child has a tool,
    clearance, memory scope or side-effect level that its parent lacks.
    """

    supervisor: AgentContract
    """The contract of the agent that leads."""
    specialists: Sequence[AgentContract]
    """Those of all the others."""
    max_handoffs: int = 24
    """In one run, over the whole tree. Past it the case goes to a person."""
    max_depth: int = 4
    """Levels of the tree."""

    def __post_init__(self) -> None:
        _refuse([fault for agent in self.agents for fault in self._faults_of(agent)])
        _refuse(list(self._faults_between()))

    @property
    def agents(self) -> tuple[AgentContract, ...]:
        return (self.supervisor, *self.specialists)

    @cached_property
    def named(self) -> Mapping[str, AgentContract]:
        return {agent.name: agent for agent in self.agents}

    def check_tools(self, tools: Mapping[str, ToolSpec[Any, Any]]) -> None:
        _refuse([fault for agent in self.agents for fault in _tool_faults(agent, tools)])

    def _faults_of(self, agent: AgentContract) -> Iterator[str]:
        name = agent.name
        if self.named[name] is not agent or (name == "root" and agent is not self.supervisor):
            yield f"The name '{name}' is taken. Give each agent its own."
        for other in (*agent.can_handoff_to, *agent.after):
            if other not in self.named or other == self.supervisor.name:
                yield f"{name} names '{other}', which is not one of the team's specialists."
        if agent.side_effect_level not in _LEVELS:
            yield f"{name} asks for '{agent.side_effect_level}', but no agent causes an effect."
        if agent.side_effect_level == "none" and agent.reach:
            yield f"{name} has tools, so its side-effect level must be 'read'."
        if agent.declared_tools and OPEN_CASE not in agent.allowed_tools:
            yield f"{name} has `declared_tools`, which come with the case. Allow it `open_case`."
        if agent.memory_scope == "none" and agent.writes:
            yield f"{name} has no memory, so it can write nothing. Give it `writes=()`."
        if "decision" in agent.writes and not agent.supervises:
            yield f"{name} would write decisions, which belong to a supervisor."
        yield from _schema_faults(agent)

    def _faults_between(self) -> Iterator[str]:
        if not self.supervisor.supervises:
            yield f"{self.supervisor.name} leads the team, so it needs `supervises=True`."
        for parent in self.agents:
            for child in filter(parent.may_start, self.specialists):
                for excess in child.beyond(parent):
                    yield (
                        f"{parent.name} may hand to {child.name}, which has {excess} that "
                        f"{parent.name} lacks. A handoff cannot widen authority."
                    )
        if unreached := self.named.keys() - self._reached():
            yield (
                f"Nobody can ever start {', '.join(sorted(unreached))}. Check the supervisors' "
                "`can_handoff_to`, and that `after` runs in no circle."
            )

    def _reached(self) -> set[str]:
        reached = {self.supervisor.name}
        while more := {
            child.name
            for child in self.specialists
            if child.name not in reached
            and set(child.after) <= reached
            and any(self.named[name].may_start(child) for name in reached)
        }:
            reached |= more
        return reached


def _tool_faults(agent: AgentContract, tools: Mapping[str, ToolSpec[Any, Any]]) -> Iterator[str]:
    for name in sorted(agent.reach - {OPEN_CASE}):
        if name not in tools:
            yield f"{agent.name} has the tool '{name}', which the pack lacks."
        elif (scope := tools[name].recalls) and is_wider(scope, agent.memory_scope):
            yield f"'{name}' recalls the {scope}'s memory, past the memory scope of {agent.name}."


def _schema_faults(agent: AgentContract) -> Iterator[str]:
    for side, schema in (("input", agent.input_schema), ("output", agent.output_schema)):
        if schema.get("type", "object") != "object":
            yield f"The {side} schema of {agent.name} must describe an object."
        elif schema and (flaw := _flaw_in(schema)):
            yield f"The {side} schema of {agent.name} is not a valid JSON Schema: {flaw}."


def _flaw_in(schema: Json) -> str | None:
    from jsonschema import Draft202012Validator, SchemaError
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        return error.message[:200]
    root = DRAFT202012.create_resource(schema)
    parts = [(root, Registry[Any]().resolver_with_root(root))]
    for part, resolver in parts:
        if isinstance(part.contents, dict) and (ref := part.contents.get("$ref")):
            try:
                resolver.lookup(ref)
            except Unresolvable:
                return f"'{ref[:200]}' names nothing inside it"
        parts += [(each, resolver.in_subresource(each)) for each in part.subresources()]
    return None


def _refuse(faults: Sequence[str]) -> None:
    if faults:
        raise BadTeam(" ".join(dict.fromkeys(faults)))
