"""A run as spans: one for each stretch of its work, and in a team one for each call of an agent.

Such a span is open across transactions and replicas, so nobody holds it. Its id is worked out from
the run's state, and it is sent whole when it ends, with the ledger's entries as its events.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from pydantic_core import from_json

from casewright_contracts.messages import ROOT_AGENT, Message, StepCommand
from casewright_contracts.values import sha256
from casewright_orchestrator.core.decide import Transition
from casewright_orchestrator.core.state import RunState
from casewright_orchestrator.telemetry import trace_events
from casewright_runtime.connections import Row
from casewright_runtime.database import Transaction
from casewright_runtime.tracing import Span, Tracer

_VERDICTS = ("allowed", "refused")

# A span tells of these already: its own start, or one beneath it.
_WITH_A_SPAN = ["requested", "admitted", "contract_bound", "observed", *trace_events.KINDS]

_ENTRIES = """
    SELECT run_id, seq, at, kind, CASE WHEN kind = ANY(:verdicts) THEN payload END AS payload
    FROM ledger WHERE run_id = ANY(:ids) AND kind <> ALL(:but) ORDER BY run_id, seq
"""


class _Decided(NamedTuple):
    before: RunState
    decision: Transition
    entries: int
    """The length of the ledger before it."""


class Spans:
    """An agent's span is sent when the agent ends, so until then Jaeger shows its work without a
    parent.

    A second call of an agent is `NAME#2`. A resumed run has one supervisor's span for each stretch
    of work. A killed orchestrator loses the spans that it has not sent, but nothing of the ledger.
    """

    def __init__(self, tracer: Tracer, now: datetime) -> None:
        self._tracer = tracer
        self._now = now
        self._decided: list[_Decided] = []
        self._ended: list[tuple[_Decided, str, datetime]] = []
        self._ledgers: dict[str, list[Row]] = defaultdict(list)

    def decided(self, before: RunState, decision: Transition, entries: int) -> None:
        if self._tracer.exports:
            self._decided.append(decided := _Decided(before, decision, entries))
            self._ended += [(decided, *each) for each in self._ends(before, decision.run)]

    def forget(self, run: RunState) -> None:
        """It was never stored, as its request had a run already."""
        self._decided = [each for each in self._decided if each.before.run_id != run.run_id]

    def parent_of(self, message: Message, run: RunState) -> str:
        if self._tracer.exports and isinstance(message, StepCommand):
            return _span_of(run, message.agent)
        return run.origin.traceparent

    async def read_events(self, transaction: Transaction) -> None:
        """Once the transaction has its entries."""
        if ids := list({decided.before.run_id for decided, _, _ in self._ended}):
            rows = await transaction.rows(_ENTRIES, ids=ids, verdicts=_VERDICTS, but=_WITH_A_SPAN)
            for row in rows:
                self._ledgers[row.run_id].append(row)

    def committed(self) -> None:
        """Not before, or a transaction that is tried again would end an agent twice."""
        for decided in self._decided:
            if not decided.before.work.clock_started:
                self._tell_update(decided)
            elif decided.before.work.agents[ROOT_AGENT].name:
                self._tell_of_team(decided)
        for decided, agent, started in self._ended:
            self._end(decided, agent, started)

    def _ends(self, before: RunState, after: RunState) -> Iterator[tuple[str, datetime]]:
        """Each with its start. Children first, so that no span ends after its parent's."""
        for name in reversed(after.work.agents) if before.work.clock_started else ():
            if name == ROOT_AGENT:
                if (
                    before.work.clock_started
                    and after.work.clock_started != before.work.clock_started
                ):
                    yield name, before.work.clock_started
            elif after.work.agents[name].status == "running":
                continue
            elif name not in before.work.agents:
                yield name, self._now
            elif handoff := before.work.agents[name].handoff:
                yield name, handoff.created_at

    def _tell_update(self, decided: _Decided) -> None:
        """`update_run` is a change to a run that is not at work, such as a vote or a cancel."""
        run, entries = (
            decided.decision.run,
            enumerate(decided.decision.entries, decided.entries + 1),
        )
        if told := [(seq, entry.kind) for seq, entry in entries if entry.kind not in _WITH_A_SPAN]:
            with self._tracer.span("update_run", run.origin.traceparent, run_id=run.run_id) as span:
                span.set(status=run.status.value, stop_reason=run.stop_reason)
                for sequence, kind in told:
                    span.event("decide", self._now, entry=kind, sequence=sequence)

    def _tell_of_team(self, decided: _Decided) -> None:
        before, decision, entries = decided
        for sequence, entry in enumerate(decision.entries, entries + 1):
            if event := trace_events.of(entry, decision.run):
                parent = _span_of(before, str(entry.payload["agent"]))
                with self._tracer.span(entry.kind, parent, run_id=before.run_id) as span:
                    span.set(event_type=entry.kind, sequence=sequence)
                    span.annotate({f"casewright.{name}": value for name, value in event.items()})

    def _end(self, decided: _Decided, agent: str, started: datetime) -> None:
        """`invoke_workflow PACK` covers the work from admission until the run stops or waits.

        Work that ends before the case is open, as when its files are unread, is `open_case`.
        A team has `invoke_agent AGENT` instead, for its supervisor and for each call of an agent.
        These spans are sent only when they end, so until then Jaeger shows their plans and reads
        without a parent.
        """
        before, run = decided.before, decided.decision.run
        own, above = run.work.agents[agent], run.work.agents[agent].parent
        if own.name:
            name = f"invoke_agent {agent if above else own.name}"
        else:
            name = f"invoke_workflow {run.pack}" if run.pack else "open_case"
        parent = _span_of(before, above) if above else run.origin.traceparent
        with self._tracer.span_since(started, name, parent, _span_of(before, agent)) as span:
            span.set(run_id=run.run_id, stop_reason=None if above else run.stop_reason)
            if own.name:
                _describe_agent(span, run, agent)
            else:
                span.annotate({"gen_ai.operation.name": "invoke_workflow"})
                span.set(status=run.status.value)
            _add_events(span, agent, (e for e in self._ledgers[run.run_id] if e.at >= started))


def _describe_agent(span: Span, run: RunState, agent: str) -> None:
    view = next(each for each in run.agent_views() if each.id == agent)
    span.annotate({"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": view.name})
    span.set(agent=agent, status=view.status, by=view.by)
    span.set(steps=view.steps, tool_calls=view.tool_calls, model_calls=view.model_calls)
    if view.status in ("failed", "unsafe"):
        span.fail(view.status)


def _add_events(span: Span, agent: str, entries: Iterable[Row]) -> None:
    """Decisions are events of a span, which Jaeger shows as logs.

    The event `gate` is on the span of the agent that made the proposal. It has the `verdict`,
    `action`, `risk` and any `check` that refused. The event `decide` is on the topmost span. It has
    the kind of ledger `entry`, such as `retried` or `stopped`, and its `sequence`.
    """
    for entry in entries:
        if entry.payload:
            if (said := from_json(entry.payload))["agent"] == agent:
                span.event("gate", entry.at, verdict=entry.kind, **_about_verdict(said))
        elif agent == ROOT_AGENT:
            span.event("decide", entry.at, entry=entry.kind, sequence=entry.seq)


def _about_verdict(said: Mapping[str, Any]) -> dict[str, str | None]:
    proposal, check = said["proposal"], said.get("by", {}).get("check")
    return {"action": proposal["action"], "risk": proposal["risk"], "check": check}


def _span_of(run: RunState, agent: str) -> str:
    """A run that is resumed starts its clock again, and so begins a new span."""
    assert run.work.clock_started
    span_id = sha256(f"{run.run_id} {agent} {run.work.clock_started.timestamp()}")[:16]
    return f"00-{run.trace_id}-{span_id}-01"
