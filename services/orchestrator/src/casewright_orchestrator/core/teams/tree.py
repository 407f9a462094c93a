"""A run's agents as a tree: their contracts, and what each knows and may be shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from casewright_contracts.handoffs import DELEGATE
from casewright_contracts.messages import ROOT_AGENT, Seat
from casewright_contracts.models import ASK_MODEL
from casewright_contracts.observations import OPEN_CASE, Evidence, Observation
from casewright_contracts.observed import Observed
from casewright_contracts.teams import AgentContract, Team
from casewright_contracts.workspace import WorkspaceEntry, conflicts_in
from casewright_orchestrator.core.state import RunState
from casewright_orchestrator.core.state_parts import Agent
from casewright_orchestrator.core.turn import Turn

PHRASE_LENGTH_MIN = 20


@dataclass(frozen=True)
class TeamNode:
    """One agent in its team, as the run stands now."""

    run: RunState
    team: Team
    id: str

    @property
    def agent(self) -> Agent:
        return self.run.work.agents[self.id]

    @property
    def terms(self) -> AgentContract:
        return self.team.named[self.agent.name]

    @property
    def depth(self) -> int:
        return len(self.run.lineage(self.id)) - 1

    @property
    def tools(self) -> tuple[str, ...]:
        """Those that it may use itself, of all that it may use or pass on."""
        reach = self.agent.contract.authority.allowed_tools
        own = {*self.terms.allowed_tools, *self.declared_for(self.terms)}
        return tuple(tool for tool in reach if tool in own)

    def declared_for(self, terms: AgentContract) -> set[str]:
        """The tenant's own reading tools, if an agent with this contract may use them."""
        if not terms.declared_tools:
            return set()
        opened = Observed(
            [self.run.work.observations[step] for step in opening_of(self.run)]
        ).opened
        return {tool.name for tool in opened.tools if tool.only_reads}

    def is_cleared_for(self, labels: Sequence[str]) -> bool:
        """An agent that lacks a label does not get the tool's answer, the entry or the handoff that
        carries it. Tools set labels in the `restricted` field of their evidence."""
        return set(labels) <= set(self.terms.clearance)

    @cached_property
    def workspace(self) -> tuple[WorkspaceEntry, ...]:
        if self.terms.memory_scope == "none":
            return ()
        return tuple(e for e in self.run.work.workspace if self.is_cleared_for(e.restricted))

    @cached_property
    def evidence(self) -> dict[str, Evidence]:
        """By reference, all that any agent has observed and that this one is cleared for."""
        found: dict[str, Evidence] = {}
        for each in (e for observation in self.run.seen_by_all() for e in observation.evidence):
            known = found.get(each.ref)
            stricter = known is None or len(each.restricted) > len(known.restricted)
            if stricter and self.is_cleared_for(each.restricted):
                found[each.ref] = each
        return found

    @cached_property
    def known_refs(self) -> set[str]:
        handoff = self.agent.handoff
        return {
            *(each.ref for seen in self.run.seen_by(self.id) for each in seen.evidence),
            *(ref for entry in self.workspace for ref in entry.evidence_refs),
            *(handoff.evidence_refs if handoff else ()),
        }

    @property
    def labels_seen(self) -> set[str]:
        """Of all that is in its context."""
        handoff = self.agent.handoff
        return {
            *(label for seen in self.run.seen_by(self.id) for label in labels_of(seen)),
            *(label for entry in self.workspace for label in entry.restricted),
            *(handoff.restricted if handoff else ()),
        }

    def labels_on(self, said: object, refs: Sequence[str]) -> tuple[str, ...]:
        """What an agent says inherits the labels of what it cites, and of any restricted text of 20
        characters or more that it repeats in full.

        A model can put anything in other words, so what it says inherits every label that it has
        seen. Code that rewords restricted text without citing it is trusted.
        """
        labels = set(self.agent.model_saw)
        labels.update(label for ref in refs for label in self._labels_of_ref(ref))
        if self._secrets:
            text = "\n".join(_strings(said))
            labels.update(label for phrase, label in self._secrets if phrase in text)
        return tuple(sorted(labels))

    def seat(self) -> Seat:
        return Seat(
            name=self.agent.name,
            handoff=self.agent.handoff,
            workspace=self.workspace,
            conflicts=conflicts_in(self.workspace),
            uses_model=self.agent.model is not None,
        )

    def _labels_of_ref(self, ref: str) -> tuple[str, ...]:
        return self.evidence[ref].restricted if ref in self.evidence else ()

    @cached_property
    def _secrets(self) -> set[tuple[str, str]]:
        """Phrases, each with its label, that the run knows only from restricted sources.

        Only of sources that it may see: a refusal would confirm a guess at any other.
        """
        sources = [
            *((o.output, labels_of(o)) for o in self.run.seen_by_all() if o.call.tool != ASK_MODEL),
            *((entry.content, entry.restricted) for entry in self.run.work.workspace),
        ]
        if not any(labels for _, labels in sources):
            return set()
        public = "\n".join(_strings([value for value, labels in sources if not labels]))
        return {
            (text, label)
            for value, labels in sources
            if self.is_cleared_for(tuple(labels))
            for label in labels
            for text in _strings(value)
            if len(text) >= PHRASE_LENGTH_MIN and _is_prose(text) and text not in public
        }


def place_of(turn: Turn, agent: str) -> TeamNode | None:
    """None unless the run has a team."""
    if not turn.run.has_team:
        return None
    assert turn.rules.team
    return TeamNode(turn.run, turn.rules.team, agent)


def labels_of(observation: Observation) -> set[str]:
    labels = {label for each in observation.evidence for label in each.restricted}
    if observation.call.tool == DELEGATE and observation.output:
        labels.update(observation.output["restricted"])
    return labels


def opening_of(run: RunState) -> tuple[str, ...]:
    """The step whose observation is the opened case."""
    seen = run.work.agents[ROOT_AGENT].observed
    return tuple(step for step in seen if run.work.observations[step].call.tool == OPEN_CASE)


def _is_prose(text: str) -> bool:
    """Not a code, a hash or a reference."""
    return " " in text or not text.isascii()


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for item in value.items():
            yield from _strings(item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _strings(item)
