"""The tutorials and the how-tos, followed on one embedded stack.

Every command of a page is run, and must succeed. A test supplies only what the page leaves to its
reader, such as files and ids, and looks at what the page promises.
"""

import json
import os
import re
import shutil
import zipfile
from base64 import b64encode
from contextlib import chdir
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import pytest
import yaml

from casewright_cli import packs
from casewright_cli.servers.process import free_port
from tests.end_to_end.outside import Shell, until
from tests.manual import pages
from tests.manual.pages import DOCS, INDEX, OURS, ROOT
from tests.manual.reader import Reader, casewright, objects
from tests.support.model_servers import ModelServer, calls

# A test is named after the page that it follows. On a long page it stops at the next of these
# headings, where the test of that name takes over.
SECTIONS = {
    "other_desks": ("bring-your-own-cases.md", "A desk for mortgages, onboarding or anything else"),
    "corrections": ("cases.md", "Correcting a file"),
    "deadlines": ("cases.md", "Deadlines"),
    "export": ("cases.md", "Exporting a case"),
    "agent_models": ("teams.md", "Switch an agent to a model"),
    "own_team": ("teams.md", "Give a pack a team"),
    "replay": ("evaluation.md", "Replay past runs"),
    "decision_records": ("evaluation.md", "Write a decision record"),
    "rollout": ("evaluation.md", "Grant autonomy in stages"),
    "backups": ("operating.md", "Backups"),
    "rotating_keys": ("operating.md", "Rotating keys"),
    "erasure": ("audit.md", "Erasing a case"),
}
NOT_FOLLOWED_HERE = {
    "deployment": "It needs Docker, a cluster or Kafka. See tests/deploy and tests/packaging.",
    "mail": "It needs a provider's account. tests/gateway has its own SMTP and IMAP servers.",
    "support_desk": "tests/support_pack investigates that desk.",
    "your_own_tools": "It needs a shop. tests/end_to_end/test_support.py has one.",
    "your_own_pack": "tests/pack_kit/test_tutorial.py starts a stack with its pack.",
    "your_own_agent": "tests/governed/test_runs.py has the stack that it needs.",
    "own_team": "tests/planning/test_team_tutorial.py plays its pack.",
}
HEADER = "Claim No;Date of loss;Customer;E-mail;Claimed;Documents in\n"
SPARE = [f"M-{number}" for number in range(100, 120)]
ANSWERS = "case_id,decision\n00417,DOCUMENTS_COMPLETE\n00418,MISSING_REQUIRED_DOCUMENTS\n"


def model(asked):
    """A test double that is right about the spare claims."""
    if "Police report" not in asked.text:
        reads = ("read_policy", "read_receipts", "find_duplicates", "list_documents")
        return calls(*((name, {}) for name in reads))
    conclusion = {
        "decision": "MISSING_REQUIRED_DOCUMENTS",
        "explanation": "The report is missing.",
        "policy_version": "2026.1",
        "missing": ["ACCIDENT_CERTIFICATE"],
    }
    return calls(("conclude", conclusion))


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """`up --embedded`, in a folder that has the first how-to's desk and the packs."""
    shell = Shell(tmp_path_factory.mktemp("manual"))
    page = (DOCS / "bring-your-own-cases.md").read_text("utf-8")
    for name, content in re.findall(r"^`(my-desk/\S+)`\n```\w+\n(.*?)```", page, re.M | re.S):
        (shell.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (shell.folder / name).write_text(content, "utf-8")
    (shell.folder / "answers.csv").write_text(ANSWERS)
    (shell.folder / "packs").symlink_to(ROOT / "packs")
    with ModelServer(model) as server:
        shell.env |= {**server.env("openai:one"), "CASEWRIGHT_EMBEDDING_MODEL": "none"}
        up = shell.background("up", "up", "--embedded", "--port", "0")
        up.start()
        try:
            endpoints = shell.home / "endpoints.json"
            until(endpoints.exists, "the stack")
            with patch.dict(os.environ, shell.env, clear=True), chdir(shell.folder):
                import_spare_cases()
                yield json.loads(endpoints.read_text())
        finally:
            up.stop()


def part_of_the_manual(name):
    """Its page, the heading where it starts, and those where it ends."""
    file, start = SECTIONS.get(name, (f"{name.replace('_', '-')}.md", None))
    ends = [heading for each, heading in SECTIONS.values() if each == file]
    return ROOT / "README.md" if name == "readme" else DOCS / file, start, ends


@pytest.fixture
def page(stack, request):
    """A reader of the page or section that the test is named after."""
    path, start, ends = part_of_the_manual(request.node.name.removeprefix("test_"))
    # One provider's SDK is enough: loading the other costs seconds.
    models = {
        "anthropic:claude-sonnet-5-5": "openai:one",
        "anthropic:NAME,openai:NAME": "openai:one,openai:two",
    }
    values = {"FOLDER": "my-desk", "DESK": "my-desk", **models}
    reader = Reader(path, {"http://localhost:8080": stack["api"]}, values, start, ends)
    assert reader.waiting, "There is no command to follow."
    yield reader
    assert not reader.waiting, "The test did not reach these commands."


def import_spare_cases():
    """Claims that lack their police report, for pages that need a run or an approval."""
    desk = shutil.copytree("my-desk", "spare", ignore=shutil.ignore_patterns("documents"))
    rows = (f"{each};21.04.2026;Ann Roe;ann@example.com;900,00 €;Claim form\n" for each in SPARE)
    Path(desk, "cases.csv").write_text(HEADER + "".join(rows), "utf-8")
    casewright("import", desk)


def waiting_approval(run, *options):
    approval_id = run["effects"][0]["approval_id"]
    until(
        lambda: approval_id in casewright("approvals", "list", "--json", *options), "the approval"
    )
    return approval_id


def submitted(*options):
    (run,) = objects("submit", SPARE.pop(), *options)
    return run


def new_approval():
    return waiting_approval(submitted("--send-after-approval"))


def approval(approval_id):
    return objects("approvals", "show", approval_id)[0]


def mail(stack, approval_id):
    file = Path(stack["mailbox"], f"{approval_id}.eml")
    until(file.exists, "the mail")
    return file.read_text()


def test_every_how_to_with_commands_is_followed():
    section = INDEX.read_text("utf-8").split("## Tutorials")[1].split("## Reference")[0]
    names = [each.replace("-", "_") for each in re.findall(r"\]\(([\w-]+)\.md\)", section)]
    unfollowed = {
        name
        for name in (*names, *SECTIONS)
        if any(each.program in OURS for each in pages.shell_commands(*part_of_the_manual(name)))
        and f"test_{name}" not in globals()
    }
    assert unfollowed == set(NOT_FOLLOWED_HERE)


def test_replay(page):
    """It comes first, while there are few runs to replay."""
    run = submitted()
    policies = Path("my-desk/policies.yaml").read_text("utf-8")
    Path("new-policies.yaml").write_text(policies.replace("gt: 5000", "gt: 500"), "utf-8")
    Path("contract.yaml").write_text(pages.blocks(DOCS / "agents.md", "yaml")[0], "utf-8")
    page.values["RUN_ID"] = run["run_id"]
    assert "same" in page.through("replay RUN_ID")
    assert run["case_id"] in page.through("replay --policies")
    page.finish()


def test_readme(page, stack):
    page.values["NAME"] = "leave-requests"
    assert "Only then was it delivered" in page.through("demo")
    run = json.loads(page.through("curl"))
    # This home has cases of its own, and the page says what to add then.
    page.options = ["--tenant", "tenant-samples"]
    approval_id = waiting_approval(run, *page.options)
    page.values |= {"RUN_ID": run["run_id"], "APPROVAL_ID": approval_id}
    assert "chen.wei@example.com" in page.through("approvals show")
    page.through("approvals approve")
    assert "To: chen.wei@example.com" in mail(stack, approval_id)
    page.through("runs show")
    page.options = []
    page.finish()


def test_bring_your_own_cases(page):
    Path("report.html").unlink(missing_ok=True)
    page.finish()
    assert "Repair estimate" in Path("report.html").read_text("utf-8")


def test_cases(page):
    case_id = submitted()["case_id"]
    page.values["CASE_ID"] = case_id
    assert "ACCIDENT_CERTIFICATE" in page.through("cases rule ")
    page.finish()
    until(lambda: case_id in casewright("cases", "list", "--state", "complete"), "the case")
    assert case_id in casewright("cases", "list", "--assignee", "kim")


def test_other_desks(page):
    Path("examples").symlink_to(ROOT / "examples")
    page.finish()
    assert "The pay slip for October 2026 is still missing." in Path("mortgage.html").read_text()


def test_console(page):
    page.through("reviewers add", typed="twelve letters and more\n")
    assert "Kim Park" in page.through("reviewers list")
    page.finish()


def test_approvals(page, stack):
    Path("rules.yaml").write_text(pages.blocks(DOCS / "approvals.md", "yaml")[0])
    approved, rejected, edited, first, second = (new_approval() for _ in range(5))
    body = approval(edited)["action"]["arguments"]["body"]
    Path("letter.txt").write_text(f"Please send the police report.\n\n{body}", "utf-8")
    ids = iter([approved, approved, rejected, edited, first])
    page.values |= {"ID": lambda: next(ids), "ID:DIGEST": f"{second}:{approval(second)['digest']}"}
    page.through("approvals approve-many")
    statuses = [approval(each)["status"] for each in (approved, rejected, edited, first, second)]
    assert statuses == ["approved", "rejected", "stale", "approved", "approved"]
    assert "Please send the police report." in mail(stack, approval(edited)["replaced_by"])
    try:
        assert "Large refunds" in page.through("approvals rules show")
    finally:
        Path("no-rules.yaml").write_text("never_the_requester: false\nrules: []\n")
        casewright("approvals", "rules", "set", "no-rules.yaml")
    assert page.finish().strip() == stack["webhook_secret"]


def test_integration(page, stack, monkeypatch, capsys):
    """tests/integration runs its programs."""
    nowhere = f"http://127.0.0.1:{free_port()}"
    page.addresses["http://127.0.0.1:9000"] = nowhere
    page.values["examples/integration/desk"] = str(ROOT / "examples/integration/desk")
    page.values["acme"] = "connected"
    key = page.through("keys create").strip()
    with monkeypatch.context() as exported:
        exported.setenv("CASEWRIGHT_URL", stack["api"])
        exported.setenv("CASEWRIGHT_API_KEY", key)
        exec(pages.blocks(DOCS / "integration.md", "python")[0], {})
        assert capsys.readouterr().out.endswith("\nMISSING_REQUIRED_DOCUMENTS\n")
    assert page.through("cases webhook").startswith("whsec_")
    page.finish()
    assert nowhere in casewright("cases", "webhook", "--tenant", "connected")
    assert "has no state" in casewright("cases", "webhook", "--remove", "--tenant", "connected")


def test_deadlines(page):
    casewright("submit", "C-102")
    assert "C-102" in page.through("cases deadline")
    page.finish()


def test_corrections(page):
    assert "doc00218.pdf" in page.through("files")
    page.finish()


def test_export(page):
    page.finish()
    with zipfile.ZipFile("C-102.zip") as archive:
        assert {"index.html", "SHA256SUMS"} <= set(archive.namelist())


def test_api(page):
    assert json.loads(page.finish())["result"]["decision"]["code"] == "MISSING_REQUIRED_DOCUMENTS"


def test_agents(page):
    page.through("controls lift stop")
    assert "qwen3" in page.finish()
    casewright("controls", "lift", "model", "openai:qwen3")


def test_teams(page):
    results = {run["case_id"]: run["result"] for run in map(json.loads, page.finish().splitlines())}
    assert results["C-103"]["escalation"]["status"] == "escalation_required"
    assert results["C-104"]["team"]["conflicts"]


def test_agent_models(page):
    assert "drafting" in page.through("investigate")
    page.finish()


def test_evaluation(page, stack):
    run = submitted("--send-after-approval")
    casewright("approvals", "approve", approval_id := waiting_approval(run))
    mail(stack, approval_id)
    page.values["NAME"] = "tenant-demo"
    page.through("golden export")
    assert run["case_id"] in Path("reviewed.csv").read_text("utf-8")
    assert "agent" in page.finish()


def test_decision_records(page):
    bundled = DOCS / "decisions" / "claims.yaml"
    sections = yaml.load(bundled.read_text("utf-8"), yaml.BaseLoader).values()
    answers = "".join(f"{answer}\n" for section in sections for answer in section.values())
    page.through("adr --save", typed=answers)
    page.through("adr --template")
    shutil.copy(bundled, "answers.yaml")
    assert "fixed_workflow" in page.finish()


def test_rollout(page, stack):
    def gates_are_met():
        (rollout,) = objects("rollout", "show", "claims", "agent")
        return all(gate["met"] for gate in rollout["promotion"])

    def promote():
        until(gates_are_met, "the gates")
        page.through("rollout promote")

    page.through("rollout show")
    stages = ("read_only", "supervised", "narrow_autonomous")
    Path("gates.yaml").write_text(json.dumps({"promotion": {s: {"cases": 1} for s in stages}}))
    casewright("rollout", "gates", "claims", "agent", "gates.yaml", "--by", "Kim Lee")
    page.values["0.1"] = "1"  # Sample every mail, so that there is one to review.
    submitted()
    promote()
    submitted("--mode", "agent")
    promote()
    run = submitted("--mode", "agent", "--send-after-approval")
    casewright("approvals", "approve", waiting_approval(run))
    promote()

    alone = submitted("--mode", "agent", "--send-after-approval")["effects"][0]["approval_id"]
    assert "To: ann@example.com" in mail(stack, alone)
    page.values["APPROVAL_ID"] = alone
    assert "has ended" in page.finish()


def test_operating(page):
    parked = {
        "code": "invalid_json",
        "reason": "It is no JSON.",
        "topic": "casewright.investigation.requests",
        "partition": None,
        "offset": None,
        "headers_base64": {},
        "value_base64": b64encode(b"{").decode(),
        "value_text": "{",
        "truncated": False,
    }
    letter = {"id": "parked-1", "source": "/casewright/orchestrator", "data": parked}
    letter["time"] = datetime.now(UTC).isoformat()
    with Path("home/dead-letters.jsonl").open("a") as file:
        file.write(json.dumps(letter) + "\n")
    page.values |= {"ID": "parked-1", "ID…": "parked-1"}
    assert "It is no JSON." in page.through("dead-letters show")
    page.finish()


def test_audit(page):
    submitted()
    page.through("audit checkpoint")
    assert Path("monday.jsonl").stat().st_size
    assert "tenant-demo" in page.finish()


def test_erasure(page):
    (run,) = objects("submit", "C-102")
    page.through("erase", typed="y\n", terminal=True)
    assert objects("runs", "show", run["run_id"])[0]["removed"] == "erased"
    page.through("retention run", typed="y\n", terminal=True)
    casewright("import", packs.demo_folder("claims"))


def test_backups(page):
    page.finish()
    assert Path("monday.backup").stat().st_size > 10_000


def test_rotating_keys(page, monkeypatch):
    Path("stopped-home").mkdir()
    before = Path(shutil.copy("home/secrets.json", "stopped-home")).read_text()
    with monkeypatch.context() as stopped:
        stopped.setenv("CASEWRIGHT_HOME", "stopped-home")
        page.through("keys rotate promote")
    assert Path("stopped-home/secrets.json").read_text() != before

    casewright("keys", "create", "--tenant", "acme")
    new_secret = page.through("keys rotate-secret add")
    page.finish()
    assert casewright("keys", "secret", "--tenant", "acme") == new_secret
