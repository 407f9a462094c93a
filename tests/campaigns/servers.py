"""Faults in what the runs stand on. Each campaign returns its proof that the fault struck."""

import json
import re
import time

import httpx2

from casewright_contracts import topics
from casewright_runtime.bus import PUBLISH_SECONDS_MAX
from casewright_runtime.roles import DEMO_TENANT
from tests.campaigns.checks import Failed, require, until
from tests.campaigns.pack import RATE
from tests.campaigns.rig import OLDEST_UNSENT, RECEIVED, STATEFUL
from tests.campaigns.work import Work

_CONSUMER_WAITS = "the consumer will try again: PostgreSQL"


def kafka_restart(work: Work) -> str:
    rig = work.rig
    with work.load():
        rig.kill(rig.kafka)
        until(
            lambda: rig.metric("orchestrator", OLDEST_UNSENT) > PUBLISH_SECONDS_MAX + 2,
            "a row to stay unsent past the producer's time-out",
            every=1,
        )
        health = rig.http.get(f"{rig.urls['orchestrator']}/readyz")
        shown = re.search(r"oldest unsent message is (\d+) s old", health.text)
        if health.status_code != 503 or not shown or int(shown[1]) <= PUBLISH_SECONDS_MAX:
            raise Failed(f"/readyz answered {health.status_code}: {health.text}")
        rig.kafka.start()
        back = time.monotonic()
        until(lambda: rig.metric("orchestrator", OLDEST_UNSENT) < 2, "the relay to drain")
        seconds = time.monotonic() - back
    return f"kill -9; /readyz showed a row unsent for {shown[1]} s; drained {seconds:.0f} s after"


def postgres_restart(work: Work) -> str:
    rig, (first, second) = work.rig, work.new(2)
    orchestrator = rig.services["orchestrator"]
    with work.load():
        waits, offset = rig.logged("orchestrator", _CONSUMER_WAITS), _request_offset(work)
        rig.kill(rig.postgres)
        rig.postgres.stop()
        _request(work, first)
        until(lambda: rig.logged("orchestrator", _CONSUMER_WAITS) > waits, "the consumer to fail")
        _require_unready(work)
        time.sleep(2)
        require(_request_offset(work) == offset, "an offset passed a message that was not stored")
        rig.postgres.start()
        _request(work, second)
        until(lambda: _request_offset(work) == offset + 2, "both requests to be taken")
        work.moves()
        rig.kill(orchestrator)
        rig.restore()
    made = [run["case_id"] for run in work.runs() if run["case_id"] in (first, second)]
    require(sorted(made) == [first, second], f"the two requests made runs for {made}")
    return "kill -9; a request's offset waited for it; then the consumer was killed too"


def read_only_database(work: Work) -> str:
    rig, (case,) = work.rig, work.new(1)

    def refusals() -> int:
        return sum(rig.logged(name, "SQLSTATE 25006") for name in STATEFUL)

    def set_read_only(value: str) -> None:
        rig.sql(f"ALTER SYSTEM SET default_transaction_read_only = {value}")
        rig.sql("SELECT pg_reload_conf()")

    with work.load():
        before, offset = refusals(), _request_offset(work)
        set_read_only("on")
        try:
            until(lambda: refusals() > before, "a write to be refused")
            _request(work, case)
            answer = rig.http.post(
                f"{rig.endpoints.api}/v1/cases/{case}/investigations",
                headers={"X-API-Key": rig.endpoints.api_key, "Idempotency-Key": "refused"},
            )
            require(answer.status_code == 503, f"a request was answered {answer.status_code}")
            time.sleep(2 if rig.quick else 12)
            require(work.runs(), "runs could not be read")
            require(_request_offset(work) == offset, "an offset passed an unstored message")
        finally:
            set_read_only("off")
        until(lambda: _request_offset(work) > offset, "the request to be taken")
    return "writes refused with SQLSTATE 25006: requests got 503, reads went on, the offset waited"


def frozen_worker(work: Work) -> str:
    rig, cases = work.rig, work.new(2)
    proposals = next(t.name for t in topics.INTERNAL if t.sender == "agent-worker")
    work.hold("slow", cases)
    contract = {"termination": {"model_seconds": 8}}
    runs = work.submit(cases, mode="agent", model="openai:slow", contract=contract).values()
    work.await_calls("slow", cases)
    with rig.frozen("agent-worker"), rig.replicas("agent-worker"):
        work.release()
        approvals = work.waiting(cases)
        ledgers = {run: work.ledger(run) for run in runs}
        answers = rig.broker.count(proposals)
    until(lambda: rig.broker.count(proposals) >= answers + len(cases), "the late answers")
    ends = rig.broker.ends(proposals).items()
    until(
        lambda: all(rig.broker.committed("orchestrator", *place) >= end for place, end in ends),
        "the late answers to be taken",
    )
    for run, before in ledgers.items():
        require("model_failed" in {entry["kind"] for entry in before}, "no deadline passed")
        late = {entry["kind"] for entry in work.ledger(run)[len(before) :]}
        require(late <= {"model_charged"}, f"a late answer recorded {late}")
    require(work.approvals() == approvals, "a late answer changed an approval")
    return "SIGSTOP in 2 model calls; a replica took over; the late answers moved no run"


def frozen_gateway(work: Work) -> str:
    rig, cases = work.rig, work.new(4)
    runs = set(work.submit(cases).values())
    work.hold("effect", cases)
    work.approve(work.waiting(cases))
    work.await_calls("effect", cases)
    with rig.frozen("tool-gateway"), rig.replicas("tool-gateway"):
        work.release()
        until(lambda: not runs & {r["run_id"] for r in work.runs("RUNNING")}, "the takeover")
    with work.load():
        pass
    require(work.arrived(cases) == len(cases), "the effects were not under way")
    return "SIGSTOP with 4 effects unanswered; a replica ended them; woken, it worked on"


def rebalance(work: Work) -> str:
    rig = work.rig

    def all_work(names: list[str]) -> None:
        before = {name: rig.metric(name, RECEIVED) for name in names}
        until(
            lambda: all(rig.metric(name, RECEIVED) > before[name] for name in names),
            f"each of {names} to take messages",
            every=1,
        )

    with work.load():
        for _ in range(1 if rig.quick else 2):
            with rig.replicas(*rig.services) as added:
                all_work(added)
                all_work([*rig.services, *added])
                work.moves(20)
            all_work(list(rig.services))
    return "a second replica of each service came and went; all 8 processes took messages"


def jaeger_down(work: Work) -> str:
    rig = work.rig
    with work.load():
        rig.kill(rig.jaeger)
        try:
            rig.http.get(f"{rig.endpoints.jaeger}/")
        except httpx2.ConnectError:
            work.moves(40)
        else:
            raise Failed("Jaeger still answers")
        for name in rig.services:
            require(rig.http.get(f"{rig.urls[name]}/readyz").is_success, f"{name} is not ready")
        rig.jaeger.start()
    (run_id,) = work.submit(work.new(1)).values()
    trace = f"{rig.endpoints.jaeger}/api/traces/{work.run(run_id)['trace_id']}"
    until(lambda: rig.http.get(trace).is_success, "a new trace")
    return "kill -9; 40 effects went out without it; traces came again after its restart"


def _request(work: Work, case: str) -> None:
    """Over Kafka, always on partition 0."""
    request = {"request_id": case, "tenant_id": DEMO_TENANT, "case_id": case}
    value = json.dumps(request | {"notification_action": "send_after_approval"}).encode()
    work.rig.broker.publish(topics.REQUESTS, 0, value)
    work.expect([case], RATE)


def _request_offset(work: Work) -> int:
    return work.rig.broker.committed("orchestrator", topics.REQUESTS, 0)


def _require_unready(work: Work) -> None:
    for name in STATEFUL:
        status = work.rig.http.get(f"{work.rig.urls[name]}/readyz").status_code
        require(status == 503, f"{name}'s /readyz answered {status} without its database")
