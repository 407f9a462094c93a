"""The claims team on Kafka, with one agent in a pool of its own."""

import json

import pytest

from casewright_cli.servers.jaeger import Jaeger
from casewright_cli.servers.process import free_port
from tests.end_to_end.outside import CONTENTS, MISSING, decision, http, until
from tests.end_to_end.production import Production


@pytest.fixture(scope="module")
def jaeger(tmp_path_factory):
    with Jaeger(tmp_path_factory.mktemp("jaeger")) as started:
        yield started


@pytest.fixture(scope="module")
def stack(tmp_path_factory, postgres, kafka, jaeger):
    production = Production(
        tmp_path_factory.mktemp("teams"),
        CASEWRIGHT_AGENT_POOLS="evidence=slow",
        CASEWRIGHT_ZIPKIN_URL=jaeger.zipkin_url,
    )
    with production.running(postgres, kafka):
        production.add("pool", "agent-worker", free_port(), CASEWRIGHT_POOL="slow")
        production.restore()
        yield production


def submit(stack, **options):
    path = f"/v1/cases/{stack.case().id}/investigations"
    headers = {"Idempotency-Key": path, "Prefer": "respond-async"}
    answer = stack.tenant.call("POST", "api", path, headers, json={"mode": "team", **options})
    return answer.raise_for_status().json()


def statuses(run):
    return {agent["id"]: agent["status"] for agent in run["agents"]}


def only_the_pool_is_awaited(run):
    running = {name for name, status in statuses(run).items() if status == "running"}
    return running == {"root", "evidence"}


def tags(span):
    return {tag["key"].removeprefix("casewright."): tag["value"] for tag in span["tags"]}


def whole_trace(jaeger, run):
    def spans():
        found = http.get(f"{jaeger.url}/api/traces/{run['trace_id']}").json().get("data")
        by_id = {span["spanID"]: span for span in found[0]["spans"]} if found else {}
        parents = {ref["spanID"] for span in by_id.values() for ref in span["references"]}
        agents = [s for s in by_id.values() if s["operationName"].startswith("invoke_agent")]
        plans = [s for s in by_id.values() if s["operationName"].startswith("plan ")]
        # Each process sends its spans in its own time.
        planned = len(plans) >= sum(agent["steps"] for agent in run["agents"])
        return len(agents) == len(run["agents"]) and planned and parents <= by_id.keys() and by_id

    return until(spans, "a span for each agent, and a parent for each span", 30)


def owner(span, spans):
    """The agent whose subtree it is in."""
    while span["references"]:
        span = spans[span["references"][0]["spanID"]]
        if span["operationName"].startswith("invoke_agent"):
            return tags(span)["agent"]
    return None


def test_each_agent_is_a_subtree_with_its_events_and_no_case_contents(stack, jaeger):
    run = stack.tenant.ended(submit(stack))
    spans = whole_trace(jaeger, run)

    assert decision(run) == MISSING
    agents = [s for s in spans.values() if s["operationName"].startswith("invoke_agent")]
    assert {tags(span)["agent"]: owner(span, spans) for span in agents} == {
        agent["id"]: agent["parent"] for agent in run["agents"]
    }
    plans = [s for s in spans.values() if s["operationName"].startswith("plan ")]
    assert {owner(span, spans) for span in plans} == set(statuses(run))
    verdicts = {tags(s)["agent"]: sum("gate" in json.dumps(e) for e in s["logs"]) for s in agents}
    assert verdicts == {agent["id"]: agent["steps"] for agent in run["agents"]}
    events = {
        int(tags(span)["sequence"]): (span["operationName"], owner(span, spans))
        for span in spans.values()
        if "event_type" in tags(span)
    }
    kinds = {
        "handoff",
        "agent_invoked",
        "agent_completed",
        "workspace_write",
        "supervisor_decision",
    }
    assert {kind for kind, _ in events.values()} == kinds
    assert events == {
        entry["seq"]: (entry["kind"], entry["payload"]["agent"])
        for entry in stack.tenant.ledger(run)
        if entry["kind"] in kinds
    }
    assert not [word for word in CONTENTS if word in json.dumps(spans)]


def test_only_a_switched_agent_needs_a_model(stack):
    run = stack.tenant.ended(submit(stack, contract={"team": {"models": {"all": "default"}}}))

    assert (run["status"], run["stop_reason"]) == ("INVALID_INPUT", "model_not_configured")


def test_a_frozen_pool_starves_nobody_and_a_team_outlives_its_orchestrator(stack, jaeger):
    stack.freeze("pool")
    cancelled, survivor = (
        stack.tenant.once(run, only_the_pool_is_awaited) for run in (submit(stack), submit(stack))
    )

    assert "success" in statuses(cancelled).values()
    assert decision(stack.tenant.investigate(stack.case().id)) == MISSING

    stack.tenant.call("POST", "api", f"/v1/runs/{cancelled['run_id']}/cancel").raise_for_status()
    cancelled = stack.tenant.run(cancelled)
    assert (cancelled["status"], statuses(cancelled)["evidence"]) == ("CANCELLED", "cancelled")
    assert "running" not in statuses(cancelled).values()
    ends = {s["operationName"]: tags(s) for s in whole_trace(jaeger, cancelled).values()}
    assert ends["invoke_agent evidence"]["status"] == "cancelled"

    stack.kill("orchestrator")
    stack.restore()

    assert decision(stack.tenant.ended(survivor)) == MISSING
    assert stack.tenant.run(cancelled) == cancelled
