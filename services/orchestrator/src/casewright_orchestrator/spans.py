"""A decision as spans. In a team each call of an agent is a span, with all its work beneath it.

Such a span is open across transactions and replicas, so nobody holds it. Its id is worked out from
the run's state, and it is sent whole when the agent ends.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from casewright_contracts.messages import ROOT_AGENT, Message, StepCommand, StepMessage
from casewright_contracts.proposals import Refusal
from casewright_contracts.values import sha256
from casewright_orchestrator import trace_events
from casewright_orchestrator.core.decide import Decision
from casewright_orchestrator.core.events import Event
from casewright_orchestrator.core.state import RunState
from casewright_runtime.tracing import Span, Tracer

_WORD_START = re.compile(r"(?<!^)(?=[A-Z])")


class Spans:
    """Those of one transaction."""

    def __init__(self, tracer: Tracer, now: datetime) -> None:
        self._tracer = tracer
        self._now = now
        self._of_teams: list[tuple[RunState, Decision, int]] = []

    @contextmanager
    def deciding(self, run: RunState, event: Event) -> Iterator[Span]:
        name = _WORD_START.sub("_", type(event).__name__).lower()
        parent = run.traceparent
        if self._shows_agents(run) and isinstance(event, StepMessage):
            parent = _span_of(run, run.agent_at(event.step_id))
        with self._tracer.span(f"decide {name}", parent, run_id=run.run_id) as span:
            yield span

    def decided(self, before: RunState, decision: Decision, span: Span, entries: int) -> None:
        """`entries` is the length of the ledger before this decision."""
        if not self._tracer.exports:
            return
        run = decision.run
        span.set(status=run.status.value, stop_reason=run.stop_reason, ignored=decision.ignored)
        for entry in decision.entries:
            if entry.kind in ("allowed", "refused"):
                with self._tracer.span("gate", span.traceparent, verdict=entry.kind) as verdict:
                    proposal = entry.payload["proposal"]
                    verdict.set(action=getattr(proposal, "action", None))
                    verdict.set(risk=getattr(proposal, "risk", None))
                    if isinstance(refusal := entry.payload.get("by"), Refusal):
                        verdict.fail(refusal.check)
        if self._shows_agents(before) and not decision.ignored:
            self._of_teams.append((before, decision, entries))

    def parent_of(self, message: Message, run: RunState, deciding: Span) -> str:
        if self._shows_agents(run) and isinstance(message, StepCommand):
            return _span_of(run, message.agent)
        return deciding.traceparent

    def committed(self) -> None:
        """Not before, or a transaction that is tried again would end an agent twice."""
        for before, decision, entries in self._of_teams:
            self._tell_events(before, decision, entries)
            # Children first, so that no span ends after its parent's.
            for agent in sorted(decision.run.agents, key=lambda a: -len(decision.run.lineage(a))):
                if started := self._start_if_ended(before, decision.run, agent):
                    self._end(before, decision.run, agent, started)

    def _shows_agents(self, run: RunState) -> bool:
        return self._tracer.exports and bool(run.agents[ROOT_AGENT].name and run.clock_started)

    def _tell_events(self, before: RunState, decision: Decision, entries: int) -> None:
        for sequence, entry in enumerate(decision.entries, entries + 1):
            if event := trace_events.of(entry, decision.run):
                parent = _span_of(before, str(entry.payload["agent"]))
                with self._tracer.span(entry.kind, parent, run_id=before.run_id) as span:
                    span.set(event_type=entry.kind, sequence=sequence)
                    span.annotate({f"casewright.{name}": value for name, value in event.items()})

    def _start_if_ended(self, before: RunState, after: RunState, agent: str) -> datetime | None:
        if agent == ROOT_AGENT:
            return before.clock_started if after.clock_started != before.clock_started else None
        if after.agents[agent].status == "running":
            return None
        if agent not in before.agents:
            return self._now
        handoff = before.agents[agent].handoff
        return handoff.created_at if handoff else None

    def _end(self, before: RunState, run: RunState, agent: str, started: datetime) -> None:
        view = next(each for each in run.agent_views() if each.id == agent)
        name = f"invoke_agent {view.name if agent == ROOT_AGENT else agent}"
        parent = _span_of(before, view.parent) if view.parent else run.traceparent
        with self._tracer.span_since(started, name, parent, _span_of(before, agent)) as span:
            span.annotate({"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": view.name})
            span.set(run_id=run.run_id, agent=agent, status=view.status, by=view.by)
            span.set(steps=view.steps, tool_calls=view.tool_calls, model_calls=view.model_calls)
            if view.status in ("failed", "unsafe"):
                span.fail(view.status)


def _span_of(run: RunState, agent: str) -> str:
    """A run that is resumed starts its clock again, and so gives its supervisor a new span."""
    assert run.clock_started
    span_id = sha256(f"{run.run_id} {agent} {run.clock_started.timestamp()}")[:16]
    return f"00-{run.trace_id}-{span_id}-01"
