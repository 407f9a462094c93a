from dataclasses import replace

import pytest
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from casewright_orchestrator.core import events
from casewright_orchestrator.core.decide import decide
from casewright_orchestrator.core.turn import World
from casewright_orchestrator.telemetry.spans import Spans
from casewright_runtime.tracing import Tracer
from tests.teams.crew import TEAM, Crew, hand, report, rules_for, stand, started

pytestmark = pytest.mark.quick


class Traced(Crew):
    def __init__(self):
        self._exporter = InMemorySpanExporter()
        self._tracer = Tracer("test", self._exporter)
        self.commits = True
        super().__init__()

    def apply(self, event):
        before, spans = self.run, Spans(self._tracer, self.run.updated_at)
        decision = super().apply(event)
        spans.decided(before, decision, 0)
        if self.commits:
            spans.committed()
        return decision

    def spans(self):
        self._tracer.close()
        return self._exporter.get_finished_spans()


def test_a_grandchild_hangs_under_its_parent_and_a_cancel_ends_each_span_once():
    crew = Traced().open()
    crew.say("root", hand("deputy"))
    crew.say("deputy", hand("finder"))
    crew.apply(events.Cancelled(by="robin"))

    spans = crew.spans()
    finder, deputy, chief = (span for span in spans if span.name.startswith("invoke_agent"))
    assert finder.name == "invoke_agent finder"
    assert finder.parent.span_id == deputy.context.span_id
    assert deputy.parent.span_id == chief.context.span_id
    assert [span.name for span in spans].count("agent_failed") == 2


def test_a_conflict_is_an_event_without_what_the_agents_wrote():
    crew = Traced().open()
    crew.say("root", hand("finder", "ping"))
    crew.say("finder", report([stand("overdue")]))
    crew.say("ping", report([stand("returned")]))

    spans = crew.spans()
    (conflict,) = (span.attributes for span in spans if span.name == "conflict_detected")
    assert conflict["casewright.summary"] == "unresolved between finder, ping"
    assert conflict["casewright.refs"] == ("w1", "w2")
    told = str([dict(span.attributes) for span in spans])
    assert not [word for word in ("overdue", "returned", "late") if word in told]


def test_an_agent_does_not_end_in_a_transaction_that_fails():
    crew = Traced().open()
    crew.say("root", hand("finder"))
    crew.commits = False
    crew.say("finder", report())

    assert crew.statuses == {"finder": "success"}
    assert not [span for span in crew.spans() if span.name.startswith("invoke_agent")]


def test_a_timeout_names_the_pool_that_nobody_serves():
    run = started("finder").run
    world = World(run.work.agents["finder"].deadline, {run.pack: rules_for(TEAM)}, 60)

    after = decide(run, events.TimerFired(), replace(world, pools={"finder": "slow"})).run

    assert "CASEWRIGHT_POOL=slow" in after.work.agents["finder"].errors[0]
