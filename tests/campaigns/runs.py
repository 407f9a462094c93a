"""Faults in the life of a run. Each campaign returns its proof that the fault struck."""

from concurrent.futures import ThreadPoolExecutor

from casewright.errors import ApiError
from casewright_contracts import topics
from tests.campaigns.checks import require, until
from tests.campaigns.pack import RATE
from tests.campaigns.rig import RECEIVED
from tests.campaigns.work import Work


def duplicate_delivery(work: Work) -> str:
    rig, cases = work.rig, work.new(4)
    starts = rig.broker.ends(*(topic.name for topic in topics.INTERNAL))

    def received() -> float:
        return sum(rig.metric(name, RECEIVED) for name in rig.services)

    def repeat() -> int:
        before, copies = received(), rig.broker.repeat(starts)
        require(copies, "there was nothing to repeat")
        until(lambda: received() >= before + copies, "the services to take the copies")
        return copies

    runs = work.submit(cases)
    require(work.submit(cases) == runs, "a repeated request made new runs")
    approvals = work.waiting(cases)
    copies = repeat()
    work.hold("effect", cases)
    work.approve([*approvals, *approvals])
    work.await_calls("effect", cases)
    copies += repeat()
    work.release()
    work.finish()
    ledgers = [work.ledger(run) for run in runs.values()]
    copies += repeat()
    require([work.ledger(run) for run in runs.values()] == ledgers, "a copy changed a ledger")
    require(len(work.approvals(None)) == len(cases), "a copy made another approval")
    require(all(rig.outside.calls["effect", c] == 1 for c in cases), "an effect was sent again")
    return f"{copies} copies taken: while waiting, while sending and afterwards"


def stale_observations(work: Work) -> str:
    waiting, reading = work.new(2), work.new(1, asking=True)
    work.submit(waiting)
    old = work.waiting(waiting)
    work.hold("register", reading)
    work.submit(reading)
    work.await_calls("register", reading)
    work.set_units(waiting + reading, 2)
    work.expect(waiting + reading, 2 * RATE)
    work.release()
    work.approve(old)
    _approve_until_all_arrive(work)
    stale = {each["approval_id"] for each in work.approvals("stale")}
    effects = (effect for run in work.runs() for effect in run["effects"])
    stale |= {effect["approval_id"] for effect in effects if effect["status"] == "stale"}
    require(all(each["approval_id"] in stale for each in old), "an old approval is not stale")
    require(work.rig.outside.calls["register", reading[0]] > 1, "the old reading was kept")
    return "1 case changed under a read, which was made again; 2 under approvals, which went stale"


def tool_timeout(work: Work) -> str:
    cases = work.new(1, asking=True)
    work.hold("register", cases)
    (run_id,) = work.submit(cases).values()
    until(lambda: not work.runs("RUNNING"), "the run to give up", every=0.5)
    run = work.run(run_id)
    stop = (run["status"], run["stop_reason"])
    require(stop == ("RETRYABLE_ERROR", "tool_timeout"), f"the run stopped as {stop}")
    require(not work.approvals(None), "an approval was asked for without the tool's answer")
    calls = work.rig.outside.calls["register", cases[0]]
    require(calls > 1, "the tool was not tried again")
    work.release()
    work.rig.client.call("POST", "api", f"/v1/runs/{run_id}/resume", json={})
    return f"{calls} calls hung; the run stopped as tool_timeout, and was resumed"


def policy_change(work: Work) -> str:
    def set_rules(**rules: object) -> None:
        body = {"never_the_requester": False, "rules": [], **rules}
        work.rig.client.call("PUT", "approval", "/v1/approval-rules", json=body)

    cases = work.new(4)
    work.submit(cases)
    old = work.waiting(cases)
    work.set_rate(3 * RATE)
    work.expect(cases, 3 * RATE)
    work.approve(old)
    new = work.waiting(cases)
    stopped = [run for run in work.runs() if run["stop_reason"] == "effect_stale"]
    require(len(stopped) == len(cases), f"only {len(stopped)} effects were found stale")
    set_rules(rules=[{"name": "Four eyes", "approvers": 2}])
    try:
        require(set(work.approve(new)) == {"pending"}, "one vote passed a rule that asks for two")
        require(not work.arrived(), "an effect went out under the old policy")
        work.approve(new, "Ben")
    finally:
        set_rules()
    return "a new rate stopped 4 approved effects; a new rule held their successors for 2 votes"


def model_change(work: Work) -> str:
    moved, overpaid = work.new(2), work.new(2)
    runs = work.submit(moved, mode="agent")
    refused = work.submit(overpaid, mode="agent", model="openai:wrong")
    work.expect(overpaid, None)
    work.finish()
    calls = work.rig.outside.calls
    for case, run_id in runs.items():
        run = work.run(run_id)
        require(calls["first", case] == 2, f"{case} did not meet the retired model")
        require(run["models"] == ["openai:first", "openai:second"], f"{case}: {run['models']}")
    for case, run_id in refused.items():
        require(calls["wrong", case] > 1, f"{case} got no wrong amount")
        require(work.run(run_id)["status"] == "ESCALATED", f"{case} did not go to a person")
    return "2 runs lost their model midway and fell back; 2 met one that overpays, and escalated"


def cancellation(work: Work) -> str:
    def cancel(case: str) -> bool:
        try:
            work.rig.client.call("POST", "api", f"/v1/runs/{runs[case]}/cancel")
        except ApiError as refusal:
            if refusal.code not in ("effect_commanded", "run_stopped"):
                raise
            return False
        work.expect([case], None)
        return True

    reading, waiting, sending = work.new(1, asking=True), work.new(2), work.new(2)
    racing = work.new(12)
    runs = work.submit(waiting + sending + racing)
    approvals = {each["case_id"]: each for each in work.waiting(runs)}
    work.hold("register", reading)
    runs |= work.submit(reading)
    work.await_calls("register", reading)
    require(all(map(cancel, reading + waiting)), "a run could not be cancelled in good time")
    work.release()
    work.hold("effect", sending)
    work.approve([approvals[case] for case in waiting + sending])
    work.await_calls("effect", sending)
    require(not any(map(cancel, sending)), "a run was cancelled after its effect")
    work.release()
    won = 0
    with ThreadPoolExecutor(1) as pool:
        for number, case in enumerate(racing):
            vote = pool.submit(work.approve, [approvals[case]])
            if number % 2:
                vote.result()
            won += cancel(case)
            vote.result()
    work.finish()
    cancelled = {run["case_id"] for run in work.runs("CANCELLED")}
    require(cancelled == {c for c, due in work.due.items() if due is None}, "a cancel was undone")
    return f"3 in time, 2 refused as too late; {won} of {len(racing)} won a race with an approval"


def crash_after_effect(work: Work) -> str:
    rig, cases = work.rig, work.new(4)
    work.submit(cases)
    work.hold("effect", cases)
    work.approve(work.waiting(cases))
    work.await_calls("effect", cases)
    rig.kill(rig.services["tool-gateway"])
    rig.restore()
    work.finish()
    outcomes = work.outcomes()
    require(outcomes == {"delivered": 2, "unknown": 2}, f"the outcomes are {dict(outcomes)}")
    asked = sum(bool(rig.outside.calls["outcome", case]) for case in cases)
    require(asked == 2, "the shop was not asked for the outcomes")
    return "kill -9 with 2 mails and 2 payments taken and unanswered; the shop was asked"


def _approve_until_all_arrive(work: Work) -> None:
    """Runs that start by themselves leave a gap in which none is live."""

    def arrived() -> bool:
        work.approve(work.approvals())
        return work.arrived() == len(work.due)

    until(arrived, "every effect")
    work.finish()
