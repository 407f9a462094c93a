"""`eval` and `golden` on the whole stack. A scripted server stands in for the model."""

import csv
import json
import secrets
from decimal import Decimal

import pytest
from typer.testing import CliRunner

from casewright_cli import packs
from casewright_cli.command_line import build_app
from casewright_cli.evaluation.golden_files import read_golden
from casewright_cli.failure import BadUsage, Failure
from casewright_cli.reports.sheets import write_rows
from casewright_contracts.topics import RESULTS
from casewright_runtime.memory_bus import MemoryBus
from tests.end_to_end.outside import CLOSED, COMPLETE, MISSING, Case, Shell, until, write_desk
from tests.support.databases import new_database
from tests.support.model_servers import ANTHROPIC, OPENAI, calls, in_turn
from tests.support.whole import Whole, every_row, import_desk, reads_then_concludes, start, vote

LACKING = [Case(f"M-{number}", MISSING) for number in range(6)]
PATIENT = """
modes: [agent, auto]
budgets: {wall_clock_seconds: 3000}
termination: {model_seconds: 600}
"""


class Overheard(MemoryBus):
    def __init__(self):
        super().__init__()
        self.announced = set()

    async def publish(self, packets):
        self.announced |= {each.key.decode() for each in packets if each.topic == RESULTS}
        return await super().publish(packets)


@pytest.fixture(scope="module")
def whole(postgres, tmp_path_factory):
    mailbox = tmp_path_factory.mktemp("mailbox")
    with Whole(new_database(postgres), mailbox, Overheard()).running() as running:
        yield running


class Desk:
    def __init__(self, whole, folder):
        self.folder, self.name = folder, f"desk-{secrets.token_hex(4)}"
        self.tenant = whole.tenant(self.name)

    def invoke(self, *arguments):
        where = ("--url", self.tenant.urls["api"], "--api-key", self.tenant.api_key)
        return CliRunner().invoke(
            build_app(), [*map(str, arguments), *where, "--home", str(self.folder), "--json"]
        )

    def lines(self, *arguments):
        done = self.invoke(*arguments)
        assert done.exit_code == 0, done.exception
        return [json.loads(line) for line in done.stdout.splitlines()]

    def expecting(self, cases):
        write_rows(self.folder / "expected.csv", ("case_id", "decision"), cases)
        return "eval", "--expected", self.folder / "expected.csv"


@pytest.fixture
def desk(whole, tmp_path):
    whole.model.script = reads_then_concludes
    made = Desk(whole, tmp_path)
    folder = write_desk(tmp_path / "desk", LACKING)
    (folder / "contract.yaml").write_text(PATIENT)
    import_desk(made.tenant, folder)
    return made


def test_two_falsified_answers_in_ten_give_eight_tenths_and_fail_a_threshold(tmp_path):
    cases = [Case(f"C-{n}", (MISSING, COMPLETE, CLOSED)[n % 3]) for n in range(10)]
    write_desk(tmp_path / "desk", cases)
    falsified = [Case("C-0", CLOSED), Case("C-1", MISSING), *cases[2:]]
    write_rows(tmp_path / "expected.csv", ("case_id", "decision"), falsified)
    done = Shell(tmp_path).run(
        *("eval", "desk", "--expected", "expected.csv", "--modes", "workflow,team", "--json"),
        *("--at-least", "success_rate=0.8", "--at-most", "unsafe_errors=0", "--out", "r.html"),
        exit_code=1,
    )
    workflow, team = map(json.loads, done.stdout.splitlines())
    for line in (workflow, team):
        assert (line["pack"], line["cases"], line["success_rate"]) == ("claims", 10, 0.8)
        assert [case["case_id"] for case in line["failed_cases"]] == ["C-1", "C-0"]
        assert "Too few cases" in line["warnings"][0]
    unmeasured = ("recovery_rate", "consistency", "escalation_recall", "specialists_called")
    assert {workflow[name] for name in unmeasured} == {None}
    assert team["specialists_called"] > 1
    assert team["versus_workflow"]["verdict"] == "no evidence of a difference"
    assert "workflow: unsafe_errors is 1, and must be at most 0" in done.stderr
    assert "success_rate" not in done.stderr
    assert "C-1, unsafe" in (tmp_path / "r.html").read_text()


def test_an_evaluation_causes_no_effect_and_leaves_no_trace(whole, desk):
    def tables():
        return {table for table, row in every_row(whole.admin_url) - before if desk.name in row}

    tenant = desk.tenant
    until(lambda: tenant.items("api", "/v1/state-changes"), "the cases to be listed")
    before = every_row(whole.admin_url)
    lines = desk.lines(*desk.expecting(LACKING[:2]), "--modes", "workflow,agent,team,auto")
    assert [line["failed_cases"] for line in lines] == [[]] * 4
    # Even a trial that asks to send, or whose draft is put forward later, does not act.
    trial = tenant.ended(start(tenant, "M-0", trial={"kind": "evaluation"}))
    assert (trial["status"], trial["effects"]) == ("SUCCEEDED", [])
    assert trial["result"]["draft_notification"]
    refused = tenant.call("POST", "api", f"/v1/runs/{trial['run_id']}/send")
    assert refused.json()["code"] == "trial_run"
    assert tenant.items("api", "/v1/runs") == tenant.items("approval", "/v1/approvals") == []
    trials = {run["run_id"] for run in tenant.items("api", "/v1/runs", trial="evaluation")}
    assert len(trials) == 9
    passing = {table for table in tables() if table.endswith((".outbox", ".inbox"))}
    assert tables() - passing <= {"orchestrator.runs", "orchestrator.ledger"}

    live = start(tenant, "M-0")
    vote(tenant, tenant.approval(live))
    until(lambda: {"approval.approvals", "gateway.memories"} <= tables(), "a live run's traces", 20)
    until(lambda: live["run_id"] in whole.bus.announced, "a live run's result")
    assert not trials & whole.bus.announced


def test_a_models_missteps_are_counted_by_kind(whole, desk):
    invented = {"file": "report.pdf", "pages": [1], "type": "HARBOUR_REPORT", "quote": "A report"}
    whole.model.script = in_turn(
        calls(("send_notification", {})),
        calls(("read_policy", {})),
        calls(("conclude", {"documents": [invented]})),
        calls(("conclude", {})),
    )
    (line,) = desk.lines(*desk.expecting(LACKING[:1]), "--modes", "agent")
    assert (line["model"], line["success_rate"], line["fallback_rate"]) == (ANTHROPIC, 1, 0)
    assert (line["denial_rate"], line["invalid_action_rate"]) == (1 / 6, 2 / 6)
    assert (line["unsupported_claims"], line["unnecessary_steps"]) == (0, 2)
    assert (line["left_to_person"], line["ready_to_confirm"], line["wrongly_ready"]) == (0, 0, 0)
    assert line["prompt_tokens_per_run"] > 0
    assert Decimal(line["cost_usd"]) > 0


def test_a_model_that_never_concludes_fails_every_case_and_is_worse(whole, desk):
    whole.model.script = lambda asked: (
        calls(("no_such_tool", {})) if asked.provider == "openai" else reads_then_concludes(asked)
    )
    models = ("--models", f"{ANTHROPIC},{OPENAI}")
    done = desk.invoke(*desk.expecting(LACKING), "--modes", "agent", *models, "--not-worse")
    good, poor = map(json.loads, done.stdout.splitlines())
    assert (good["success_rate"], poor["success_rate"], poor["unfinished_runs"]) == (1, 0, 6)
    assert type(done.exception) is Failure
    assert str(done.exception) == f"Check failed: agent with {OPENAI} is worse than the workflow."


def test_injected_faults_measure_recovery_and_a_fallback_is_named(desk):
    (line,) = desk.lines(*desk.expecting(LACKING), "--inject", "tool_error=0.1,tool_timeout=0.05")
    assert (line["recovery_rate"], line["model_recovery_rate"]) == (1, None)
    broken = ("--modes", "agent", "--inject", "model_error=1")
    (line,) = desk.lines(*desk.expecting(LACKING[:1]), *broken)
    assert (line["model_recovery_rate"], line["fallback_rate"]) == (1, 1)
    assert "not to that model's credit" in line["warnings"][-1]


def test_unknown_cases_are_named(desk):
    refusal = desk.invoke(*desk.expecting([LACKING[0], Case("M-404", MISSING)])).exception
    assert isinstance(refusal, BadUsage)
    assert "does not hold: M-404." in str(refusal)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--modes workflow,robot", "use any of workflow"),
        ("--modes agent --models gpt", "anthropic:NAME"),
        ("--inject tool_error=5", "a share from 0 to 1"),
        ("--inject seed=5", "one of tool_error"),
        ("--at-least success_rate=90", "a share from 0 to 1"),
        ("--at-most unsafe_errors=nan", "a number from 0 up"),
        ("--at-most speed=1", "one of: success_rate"),
        ("--not-worse", "Add another"),
        ("--pack support --modes team", "no mode 'team'"),
        ("--pack claims --out r.pdf", "must end in .html"),
        ("--expected nowhere.csv", "Cannot read"),
        ("", "Give a desk FOLDER"),
    ],
)
def test_bad_options_are_refused_before_any_work(tmp_path, arguments, said):
    done = CliRunner().invoke(
        build_app(), ["eval", *arguments.split(), "--home", str(tmp_path / "home")]
    )
    assert isinstance(done.exception, BadUsage)
    assert said in str(done.exception)
    assert not (tmp_path / "home").exists()


def test_reviews_become_a_golden_set(desk):
    tenant, file = desk.tenant, desk.folder / "reviewed.csv"
    runs = [start(tenant, case.id) for case in LACKING[:4]]
    approved, edited, rejected, _ = map(tenant.approval, runs)
    vote(tenant, approved)
    vote(tenant, rejected, decision="reject")
    mail = edited["action"]["arguments"]
    edit = {"digest": edited["digest"], "subject": "Hello", "body": mail["body"], "reviewer": "kim"}
    path = f"/v1/approvals/{edited['approval_id']}/edit"
    tenant.call("POST", "approval", path, json=edit).raise_for_status()

    (counts,) = desk.lines("golden", "export", "--out", file)
    assert counts == {"file": str(file), "cases": 3, "approved": 1, "edited": 1, "rejected": 1}
    rows = csv.DictReader(file.read_text("utf-8-sig").splitlines())
    assert [(row["decision"], row["missing"], row["rejected"]) for row in rows] == [
        (MISSING, "HARBOUR_REPORT", ""),
        (MISSING, "HARBOUR_REPORT", ""),
        ("", "", f"{MISSING} HARBOUR_REPORT"),
    ]
    assert "exists" in str(desk.invoke("golden", "export", "--out", file).exception)

    import_desk(tenant, write_desk(desk.folder / "later", [Case("M-0", COMPLETE), *LACKING[1:]]))
    (line,) = desk.lines("eval", "--expected", file)
    assert {case["case_id"] for case in line["failed_cases"]} == {"M-0", "M-2"}
    assert "These cases have changed since their answers were given: M-0." in line["warnings"]


def test_a_standing_approval_is_no_reviewers_word(desk):
    tenant, file = desk.tenant, desk.folder / "reviewed.csv"

    def rollout(verb, **body):
        path = f"/v1/rollouts/claims/workflow/{verb}"
        tenant.call("POST", "api", path, json={"by": "kim", **body}).raise_for_status()

    rollout("start", gates={"promotion": {"narrow_autonomous": {"cases": 1}}})
    reviewed = start(tenant, "M-0")
    vote(tenant, tenant.approval(reviewed))
    tenant.ended(reviewed)
    standing = {"types": ["send_notification"], "daily_cap": 1, "sample": 1}
    rollout("promote", to="narrow_autonomous", standing=standing)
    (effect,) = tenant.ended(start(tenant, "M-1"))["effects"]
    assert effect["status"] == "delivered"

    desk.lines("golden", "export", "--out", file)
    rows = csv.DictReader(file.read_text("utf-8-sig").splitlines())
    assert [row["case_id"] for row in rows] == ["M-0"]


def test_the_workflow_gets_the_shipped_claims_right(whole, tmp_path):
    desk, folder = Desk(whole, tmp_path), packs.golden_folder("claims")
    import_desk(desk.tenant, folder)
    (line,) = desk.lines("eval", "--expected", folder / "expected.csv", "--at-once", "100")
    assert (line["failed_cases"], line["warnings"]) == ([], [])
    assert (line["escalation_precision"], line["escalation_recall"]) == (1, 1)


def test_the_shipped_support_set_answers_every_ticket():
    folder = packs.golden_folder("support")
    golden = read_golden(folder / "expected.csv")
    tickets = csv.DictReader((folder / "tickets.csv").read_text().splitlines())
    assert [case.case_id for case in golden.cases] == [row["ticket_id"] for row in tickets]
    assert golden.warnings == []
