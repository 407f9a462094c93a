"""Rollouts on the real four services. The model is a scripted test double."""

import json
import secrets
from dataclasses import replace
from pathlib import Path

import asyncpg
import pytest
from typer.testing import CliRunner

from casewright_claims.planners import BRIEF, PLANNERS
from casewright_cli.command_line import build_app
from casewright_contracts.messages import ApprovalDecided
from casewright_contracts.topics import TOPIC_OF
from casewright_planning import Loop
from casewright_runtime.memory_bus import MemoryBus
from tests.end_to_end.outside import MISSING, Case, Shell, effects, until, write_desk
from tests.support.databases import new_database, sql
from tests.support.model_servers import ANTHROPIC, OPENAI, calls, in_turn
from tests.support.whole import Whole, import_desk, reads_then_concludes, start, vote

DECISIONS = TOPIC_OF[ApprovalDecided].name
STAGES = ("read_only", "supervised", "narrow_autonomous")
STANDING = {"types": ["send_notification"], "daily_cap": 50, "sample": 1}


class Holding(MemoryBus):
    """While `held` is a list, the approval service's decisions stay in flight."""

    held = None

    async def publish(self, packets):
        if self.held is not None and all(each.topic == DECISIONS for each in packets):
            self.held += packets
            return [True] * len(packets)
        return await super().publish(packets)

    async def release(self):
        held, self.held = self.held, None
        await self.publish(held)


@pytest.fixture(scope="module")
def whole(postgres, tmp_path_factory):
    mailbox = tmp_path_factory.mktemp("rollout") / "mail"
    with Whole(new_database(postgres), mailbox, Holding()).running() as it:
        it.mailbox = mailbox
        yield it
        assert it.dead_letters == []


class Desk:
    def __init__(self, whole, folder, planner):
        self.whole, self.planner = whole, planner
        self.name = f"desk-{secrets.token_hex(4)}"
        self.tenant = whole.tenant(self.name)
        cases = [Case(f"C-{number}", MISSING) for number in range(16)]
        self._unused = (case.id for case in cases)
        table = write_desk(folder / "desk", cases) / "cases.csv"
        header, *rows = table.read_text().splitlines()
        table.write_text("\n".join([f"{header},amount", *(f"{row},500" for row in rows)]))
        import_desk(self.tenant, table.parent)

    def ask(self, verb, method="POST", **body):
        path = f"/v1/rollouts/claims/{self.planner}/{verb}"
        return self.tenant.call(method, "api", path, json={"by": "kim", **body})

    def do(self, verb, method="POST", **body):
        answer = self.ask(verb, method, **body)
        assert answer.is_success, answer.text
        return answer.json()

    def view(self):
        return self.tenant.call("GET", "api", f"/v1/rollouts/claims/{self.planner}").json()

    def start(self, case_id=None, **body):
        return start(self.tenant, case_id or next(self._unused), **{"mode": self.planner, **body})

    def run(self, case_id=None, **body):
        return self.tenant.ended(self.start(case_id, **body))

    def decided(self, decision="approve", **body):
        run = self.start(**body)
        vote(self.tenant, self.tenant.approval(run), decision=decision)
        return self.tenant.ended(run)

    def waits_for_a_person(self, run):
        """An approval is stored together with the standing approval's verdict on it."""
        return self.tenant.approval(run)["status"] == "pending"

    def compared(self):
        pairs = f"""SELECT FROM orchestrator.rollout_pairs
            WHERE tenant_id = '{self.name}' AND state <> 'disagreed'"""
        until(lambda: not sql(self.whole.admin_url, pairs), "the comparisons")
        return self.view()

    def autonomous(self, **standing):
        """The workflow, which is compared with nothing and so starts as supervised."""
        self.do("start", gates=gates(1))
        self.decided()
        return self.do("promote", to="narrow_autonomous", standing=STANDING | standing)

    def was_mailed(self, run):
        ids = [effect["approval_id"] for effect in run["effects"]]
        return any(each in file.name for file in self.whole.mailbox.rglob("*") for each in ids)


def gates(cases, **rollback):
    return {"promotion": {stage: {"cases": cases} for stage in STAGES}, "rollback": rollback}


@pytest.fixture
def agent(whole, tmp_path):
    whole.model.script = reads_then_concludes
    return Desk(whole, tmp_path, "agent")


@pytest.fixture
def workflow(whole, tmp_path):
    return Desk(whole, tmp_path, "workflow")


def test_from_shadow_to_narrow_autonomy_and_back_when_it_degrades(whole, agent):
    tenant = agent.tenant
    agent.do("start", gates=gates(2, window=4, refusals=0.25))

    live = agent.decided(mode="workflow")
    agent.run(live["case_id"], mode="workflow", notification_action="draft")
    agent.compared()
    refused = agent.ask("promote", to="read_only")
    assert refused.json()["code"] == "gates_not_met"
    assert "disagreements: 0 of 1 case;" in refused.text and "Cases short: 1." in refused.text
    assert agent.was_mailed(live) and live["usage"]["model_calls"] == 0
    assert len(tenant.items("approval", "/v1/approvals")) == 1

    direct = agent.run()
    assert direct["effects"] == [] and "shadow" in direct["stop_detail"]
    assert tenant.call("GET", "api", f"/v1/follow-ups/{direct['case_id']}").json()["state"] == "new"
    agent.compared()
    assert agent.ask("promote", to="supervised").json()["code"] == "not_the_next_stage"
    agent.do("promote", to="read_only")

    assert agent.ask("promote", to="supervised").json()["code"] == "gates_not_met"
    drafts = [agent.run(), agent.run()]
    assert all(run["result"]["draft_notification"] and not run["effects"] for run in drafts)
    sending = tenant.call("POST", "api", f"/v1/runs/{drafts[0]['run_id']}/send")
    assert sending.json()["code"] == "withheld_by_rollout"
    agent.compared()
    agent.do("promote", to="supervised")

    assert [effects(agent.decided()) for _ in range(2)] == [["delivered"]] * 2
    agent.compared()
    standing = agent.do("promote", to="narrow_autonomous", standing=STANDING)["standing"]

    alone = agent.run()
    assert agent.was_mailed(alone)
    (entry,) = (e["payload"] for e in tenant.ledger(alone) if e["kind"] == "approval_decided")
    assert entry["standing"] == standing["id"] and "kim" in entry["reviewer"]
    assert agent.view()["fingerprint"]["models"] == [ANTHROPIC]

    # One good letter is approved and in flight when the model begins to reach for the mail itself.
    whole.bus.held = []
    in_flight = agent.start()
    until(lambda: whole.bus.held, "the standing approval")
    degraded = []
    for _ in range(2):
        first = iter([calls(("send_notification", {}))])
        whole.model.script = lambda asked, first=first: next(first, reads_then_concludes(asked))
        degraded.append(agent.start())
        tenant.approval(degraded[-1])
    rolled_back = agent.view()
    whole.portal.call(whole.bus.release)

    assert (rolled_back["stage"], rolled_back["standing"]) == ("supervised", None)
    change = rolled_back["history"][0]
    assert (change["action"], change["by"]) == ("rolled_back", "casewright")
    assert change["reason"].startswith("refusals: 2 of 4 cases")
    for run in (in_flight, *degraded):
        recalled = tenant.once(run, lambda now: now["effects"][0]["approval_id"].endswith("-01"))
        assert effects(recalled) == ["pending"]
        assert "effect_commanded" not in [entry["kind"] for entry in tenant.ledger(run)]
    assert agent.waits_for_a_person(agent.start())

    def asked_again():
        return tenant.items("approval", "/v1/approvals", run_id=in_flight["run_id"])[:-1]

    vote(tenant, until(asked_again, "the new approval")[0])
    assert agent.was_mailed(tenant.ended(in_flight))
    corrections = next(g for g in agent.view()["promotion"] if g["gate"] == "corrections")
    assert corrections["detail"].startswith("0 of 0 cases")
    changes = tenant.items("api", "/v1/audit/changes/orchestrator")
    assert [c["detail"]["stage"] for c in changes] == ["shadow", *STAGES, "supervised"]
    assert [v["fault"] for v in tenant.items("api", "/v1/audit/ledgers") if v["fault"]] == []


def test_a_disagreement_is_listed_blocks_promotion_and_goes_with_its_case(whole, agent):
    agent.do("start", gates=gates(1))
    whole.model.script = in_turn(calls(("escalate", {"reason": "Not sure."})))
    live = agent.run(mode="workflow", notification_action="draft")

    (found,) = agent.compared()["disagreements"]
    assert (found["case_id"], found["incumbent_run_id"]) == (live["case_id"], live["run_id"])
    assert found["candidate"].startswith("ESCALATED") and found["incumbent"].startswith(MISSING)
    assert agent.tenant.run(live) == live
    twin = agent.tenant.run({"run_id": found["candidate_run_id"]})
    assert (twin["trial"]["of"], twin["status"]) == (live["run_id"], "ESCALATED")
    assert agent.tenant.items("api", "/v1/runs") == [live]
    assert agent.tenant.items("api", "/v1/attention") == []
    assert [each["run_id"] for each in agent.tenant.items("api", "/v1/follow-ups")] == [
        live["run_id"]
    ]
    sending = agent.tenant.call("POST", "api", f"/v1/runs/{twin['run_id']}/send")
    assert sending.json()["code"] == "trial_run"
    assert "Too many: 1." in agent.ask("promote", to="read_only").text

    erasing = {"case_id": live["case_id"]}
    agent.tenant.call("POST", "api", "/v1/erasures/runs", json=erasing).raise_for_status()
    assert agent.view()["disagreements"] == []


def test_the_cap_holds_and_a_failed_review_demotes(workflow):
    workflow.autonomous(daily_cap=2)
    runs = [workflow.start() for _ in range(5)]

    sent = [workflow.tenant.ended(run) for run in runs if not workflow.waits_for_a_person(run)]
    assert [effects(run) for run in sent] == [["delivered"]] * 2
    good, bad = (sample["approval_id"] for sample in workflow.view()["samples"])
    assert workflow.do("reviews", approval_id=good, verdict="passed")["standing"]
    assert workflow.do("reviews", approval_id=bad, verdict="failed")["stage"] == "supervised"


def test_rejections_demote_a_supervised_planner(workflow):
    workflow.do("start", gates=gates(1, window=2, corrections=0.5))

    workflow.decided("reject")
    assert workflow.view()["stage"] == "supervised"
    workflow.decided("reject")
    assert workflow.view()["stage"] == "read_only"
    assert workflow.run()["effects"] == []
    workflow.do("end")
    assert workflow.waits_for_a_person(workflow.start())


def test_the_tenants_rules_and_a_persons_rejection_win(workflow):
    rejected = workflow.decided("reject")
    workflow.autonomous()
    tenant = workflow.tenant

    def under(*rules):
        body = {"never_the_requester": False, "rules": rules}
        tenant.call("PUT", "approval", "/v1/approval-rules", json=body).raise_for_status()
        return workflow.waits_for_a_person(workflow.start())

    again = workflow.start(rejected["case_id"])
    assert workflow.waits_for_a_person(again)
    assert workflow.waits_for_a_person(workflow.start(contract={"budgets": {"tool_calls": 20}}))
    assert under({"name": "Four eyes", "approvers": 2})
    assert not under({"name": "Only refunds", "types": ["issue_refund"], "approvers": 2})
    account = {"name": "Kim", "roles": ["approve"], "disabled": True}
    tenant.call("PUT", "approval", "/v1/reviewers/kim", json=account).raise_for_status()
    assert under()


def test_an_emergency_stop_takes_back_what_is_in_flight(whole, workflow):
    workflow.autonomous()
    whole.bus.held = []
    run = workflow.start()
    until(lambda: whole.bus.held, "the standing approval")

    workflow.tenant.call("POST", "api", "/v1/controls/revoke", json={"kind": "stop"})
    whole.portal.call(whole.bus.release)

    recalled = workflow.tenant.once(run, lambda r: r["effects"][0]["approval_id"].endswith("-01"))
    assert effects(recalled) == ["pending"]


def test_a_demotion_that_commits_during_the_command_wins(whole, workflow):
    """As another replica's would: the batch has read the old stage, and meets the lock."""
    workflow.autonomous()
    whole.bus.held = []
    run = workflow.start()
    until(lambda: whole.bus.held, "the standing approval")
    call = whole.portal.call
    other = call(asyncpg.connect, whole.admin_url)
    demoted = json.dumps({"stage": "supervised", "standing": None, "epoch": "new"})
    demote = f"""BEGIN; UPDATE orchestrator.rollouts SET state = state::jsonb || '{demoted}'
        WHERE tenant_id = '{workflow.name}'"""
    blocked = f"SELECT FROM pg_locks WHERE {other.get_server_pid()} = ANY(pg_blocking_pids(pid))"

    call(other.execute, demote)
    try:
        whole.portal.start_task_soon(whole.bus.release)
        until(lambda: sql(whole.admin_url, blocked), "the command to meet the lock", 30)
        call(other.execute, "COMMIT")
    finally:
        call(other.close)

    recalled = workflow.tenant.once(run, lambda r: r["effects"][0]["approval_id"].endswith("-01"))
    assert effects(recalled) == ["pending"]


def test_the_granters_money_limit_wins(workflow):
    workflow.autonomous()

    def with_limit(amount):
        account = {"name": "Kim", "roles": ["approve"], "money_limit": amount}
        workflow.tenant.call("PUT", "approval", "/v1/reviewers/kim", json=account)
        return workflow.waits_for_a_person(workflow.start())

    assert with_limit("499")
    assert not with_limit("500")


@pytest.mark.parametrize("part", ["prompt", "model"])
def test_the_first_changed_run_gets_no_standing_approval(whole, agent, monkeypatch, part):
    agent.do("start", gates=gates(1), incumbent="agent")
    agent.decided()
    agent.do("promote", to="narrow_autonomous", standing=STANDING)
    assert agent.waits_for_a_person(agent.start(model=OPENAI))
    assert agent.was_mailed(agent.run())

    if part == "prompt":
        monkeypatch.setitem(PLANNERS, "agent", Loop(replace(BRIEF, instructions="Be brief.")))
    else:
        monkeypatch.setitem(vars(whole.settings["agent-worker"]), "model", OPENAI)

    assert agent.waits_for_a_person(agent.start())
    after = agent.view()
    assert after["stage"] == "supervised"
    assert after["history"][0]["reason"].startswith(f"The {part} has changed")


def test_a_veto_a_refund_and_a_missing_role_are_refused(whole, workflow):
    record = {"band": "low", "level": "workflow", "digest": "0" * 64}
    workflow.do("record", "PUT", vetoes=["no_rollback"], **record)
    workflow.do("start", gates=gates(1))
    workflow.decided()
    asked = {"to": "narrow_autonomous", "standing": STANDING}

    assert workflow.ask("promote", **asked).json()["code"] == "vetoed"
    workflow.do("record", "PUT", vetoes=[], **record)
    assert workflow.ask("promote", **asked, by=" ").status_code == 422
    support = "/v1/rollouts/support/workflow"
    workflow.tenant.call("POST", "api", f"{support}/start", json={"by": "kim"})
    for name in ("issue_refund", "change_order"):
        body = asked | {"by": "kim", "standing": STANDING | {"types": ["send_reply", name]}}
        answer = workflow.tenant.call("POST", "api", f"{support}/promote", json=body)
        assert answer.json()["code"] == "not_routine"
    but_admin = "UPDATE access.api_keys SET roles = array_remove(roles, 'admin')"
    sql(whole.admin_url, f"{but_admin} WHERE tenant_id = '{workflow.name}'")
    assert workflow.ask("promote", **asked).json()["code"] == "role_required"


def test_a_submitted_veto_blocks_promotion_until_a_record_without_it(whole, workflow, tmp_path):
    def command(*arguments):
        where = ("--url", whole.urls["api"], "--api-key", workflow.tenant.api_key)
        return CliRunner().invoke(build_app(), [*map(str, arguments), *where])

    clear, vetoed = Path(__file__).parents[2] / "docs/decisions/claims.yaml", tmp_path / "a.yaml"
    vetoed.write_text(clear.read_text().replace("no_feedback: no", "no_feedback: yes"))
    promote = ("rollout", "promote", "claims", "workflow", "--to", "narrow-autonomous")
    promote += ("--by", "Kim", "--allow", "send_notification", "--daily-cap", "5")
    workflow.do("start", gates=gates(1))
    workflow.decided()

    record = json.loads(command("adr", vetoed, "--submit", "--json").stdout)

    view = workflow.view()
    assert (record["gates"], record["digest"]) == (view["gates"], view["record"]["digest"])
    assert "holds: no_feedback" in str(command(*promote).exception)
    assert workflow.view()["stage"] == "supervised"
    command("adr", clear, "--submit")
    assert "Vetoes: none" in command(*promote).stdout
    assert workflow.view()["stage"] == "narrow_autonomous"


def test_the_commands(whole, agent, tmp_path):
    shell = Shell(tmp_path)
    where = ("claims", "agent", "--url", whole.urls["api"], "--api-key", agent.tenant.api_key)
    (tmp_path / "gates.yaml").write_text("promotion:\n  read_only: {cases: 7, failures: 0.1}\n")
    (tmp_path / "typo.yaml").write_text("rollback: {windows: 5}\n")

    started = shell.run("rollout", "start", *where, "--by", "Kim", "--gates", "gates.yaml")
    assert "claims/agent: shadow" in started.stdout and "at most 10%" in started.stdout
    refused = shell.run(
        "rollout", "promote", *where, "--to", "read-only", "--by", "Kim", exit_code=1
    )
    assert "Cases short: 7." in refused.stderr
    typo = shell.run("rollout", "gates", *where, "typo.yaml", "--by", "Kim", exit_code=2)
    assert "windows" in typo.stderr
    assert json.loads(shell.run("rollout", "show", *where, "--json").stdout) == agent.view()
