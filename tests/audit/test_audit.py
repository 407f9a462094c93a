"""Checkpoints, the comparison of a run with its ledger, and the logs of changes."""

import json

import pytest

from casewright_cli.audit import checkpoint_files
from casewright_cli.audit.auditors import HomeAuditor
from casewright_cli.stack.admin import ask_access
from casewright_orchestrator.admin import checkpoints
from casewright_runtime.changes import ChangeLog
from casewright_runtime.signing import KeyRing, new_key
from tests.end_to_end.outside import COMPLETE, MISSING, Case
from tests.support.bench import KEYS
from tests.support.whole import import_desk

CASES = [Case(f"A-{n}", MISSING) for n in range(5)]
RUNS, LEDGER = "orchestrator.runs", "orchestrator.ledger"


def of(run):
    return f"WHERE run_id = '{run['run_id']}'"


def test_a_checkpoint_finds_runs_that_were_deleted_or_rolled_back(desk, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "PAGE", 2)
    desk.load(*CASES)
    whole, row_only, back, grown, _ = (desk.investigate(case.id) for case in CASES)
    desk.sql(f"CREATE TABLE public.earlier AS SELECT * FROM {RUNS} {of(back)}")
    desk.call("POST", "api", f"/v1/runs/{back['run_id']}/send").raise_for_status()
    file, of_all = tmp_path / "checkpoint", tmp_path / "all"
    assert desk.json("audit", "checkpoint", "--out", file)[0]["runs"] == 5
    home = HomeAuditor(desk.whole.admin_url, KEYS)
    checkpoint_files.write(home, of_all)
    desk.call("POST", "api", f"/v1/runs/{grown['run_id']}/send").raise_for_status()
    desk.investigate(CASES[4].id)
    assert desk.faults("--checkpoint", file) == {}

    desk.sql(f"""
        DELETE FROM {LEDGER} {of(whole)}; DELETE FROM {RUNS} {of(whole)};
        DELETE FROM {RUNS} {of(row_only)};
        DELETE FROM {RUNS} {of(back)}; INSERT INTO {RUNS} SELECT * FROM public.earlier;
        DELETE FROM {LEDGER} {of(back)} AND seq > (SELECT ledger_length FROM public.earlier)
    """)

    assert desk.faults() == {}
    found = desk.faults("--checkpoint", file)
    assert found.keys() == {run["run_id"] for run in (whole, row_only, back)}
    assert "deleted" in found[row_only["run_id"]] and "rolled back" in found[back["run_id"]]
    assert {each["run_id"] for each in checkpoint_files.compare(home, of_all)[0]} == found.keys()

    first, second, third = file.read_text().splitlines()
    for lines, said in [
        ([first, second], "cut off"),
        ([], "empty"),
        ([first, third], "a page is missing"),
        ([second, third], "a page is missing"),
        ([first.replace(whole["run_id"], grown["run_id"]), second, third], "was changed"),
        (["case_id,status"], "is no checkpoint"),
        (of_all.read_text().splitlines(), "not this tenant's"),
    ]:
        file.write_text("\r\n".join(lines))
        assert said in str(desk.command("audit", "verify", "--checkpoint", file).exception)


def test_a_state_that_differs_from_its_ledger_is_found_and_stays_found(desk):
    cases = [Case(f"A-{n}", COMPLETE) for n in range(2)]
    desk.load(*cases, CASES[2], CASES[3])
    status, blanked = (desk.investigate(case.id) for case in cases)
    letter, erased = (desk.investigate(case.id, "send_after_approval") for case in CASES[2:4])
    desk.json("erase", CASES[3].id, "--yes")
    desk.sql(f"""
        UPDATE {RUNS} SET status = 'CANCELLED', state = replace(state, 'SUCCEEDED', 'CANCELLED')
            {of(status)};
        UPDATE {LEDGER} SET payload = NULL, salt = NULL {of(blanked)} AND seq = 2;
        UPDATE {RUNS} SET state = replace(state, 'example.com', 'example.org') {of(letter)};
        UPDATE {RUNS} SET state = replace(state, '"stale"', '"failed"') {of(erased)}
    """)
    expected = {
        status["run_id"]: "the run's status differs from its ledger",
        blanked["run_id"]: "the payload of entry 2 was removed",
        letter["run_id"]: "an effect of the run differs from its ledger",
        erased["run_id"]: "the run's tombstone was changed",
    }
    assert desk.faults() == expected

    assert desk.json("retention", "run", "--days", 0, "--yes")[0]["runs"] == 0
    desk.json("erase", cases[1].id, "--yes")
    expected[blanked["run_id"]] = "before its erasure, the payload of entry 2 was removed"
    assert desk.faults() == expected


def test_a_decision_that_differs_from_its_ledger_is_found(desk):
    desk.load(CASES[0])
    run = desk.investigate(CASES[0].id)
    desk.sql(f"UPDATE {RUNS} SET state = replace(state, '{MISSING}', '{COMPLETE}') {of(run)}")

    assert desk.faults() == {run["run_id"]: "the run's decision differs from its ledger"}


def test_changes_are_listed_in_order_with_who_made_them(desk, other_desk):
    folder = desk.load(CASES[0])
    import_desk(desk, folder)
    policies = folder / "policies.yaml"
    policies.write_text(policies.read_text().replace("Loss statement", "Statement of loss"))
    (folder / "contract.yaml").write_text("budgets: {tool_calls: 9}\n")
    import_desk(desk, folder)
    desk.call("PUT", "approval", "/v1/approval-rules", json={"rules": []}).raise_for_status()
    kim = {"name": "Kim", "roles": ["read"]}
    desk.call("PUT", "approval", "/v1/reviewers/kim", json=kim).raise_for_status()
    desk.call("POST", "api", "/v1/controls/revoke", json={"kind": "tool", "name": "read_page"})
    key_id, _ = desk.new_key()
    for _ in range(2):  # Without the ledger key, as an earlier release's instructions have it.
        ask_access(desk.whole.admin_url, lambda access: access.revoke_key(key_id))

    changes = desk.json("audit", "changes")

    assert [c["kind"] for c in changes if c["kind"] != "shared_records"] == [
        *("webhook_secret", "api_key", "contract", "approval_rules", "reviewer", "revocation"),
        *("api_key", "api_key"),
    ]
    of_policies = [c["detail"] for c in changes if c["name"] == "policy"]
    assert [(d["created"], d["changed"]) for d in of_policies] == [(1, 0), (0, 1)]
    assert {c["by"] for c in changes if c["log"] != "access"} == {desk.key_id}
    assert desk.webhook_secret not in json.dumps(changes)
    assert {c["tenant_id"] for c in other_desk.json("audit", "changes")} == {other_desk.id}
    home = HomeAuditor(desk.whole.admin_url, KEYS)
    assert sum(c["tenant_id"] == desk.id for c in home.changes()) == len(changes)
    assert desk.json("audit", "verify")[0]["unsealed"] == 1
    desk.new_key()
    assert desk.json("audit", "verify")[0]["unsealed"] == 1


@pytest.mark.parametrize(
    ("tampering", "fault"),
    [
        ("UPDATE approval.changes SET changed_by = 'x' {} AND seq = 2", "change 2 was edited"),
        ("DELETE FROM approval.changes {} AND seq = 2", "change 2 is missing"),
        ("DELETE FROM approval.changes {} AND seq = 3", "change 3"),
        ("DELETE FROM approval.change_seals {}", "does not match its seal"),
        (
            "DELETE FROM approval.changes {0} AND seq = 3;"
            " UPDATE approval.change_seals SET length = 2 {0}",
            "does not match its seal",
        ),
    ],
)
def test_tampering_with_changes_is_found_even_after_the_next_change(desk, tampering, fault):
    def change(name):
        body = {"name": name, "roles": []}
        desk.call("PUT", "approval", "/v1/reviewers/kim", json=body).raise_for_status()

    for name in "abc":
        change(name)
    desk.sql(tampering.format(f"WHERE tenant_id = '{desk.id}'"))
    assert list(desk.faults()) == [f"changes/approval/{desk.id}"]
    change("d")
    assert fault in desk.faults()[f"changes/approval/{desk.id}"]
    desk.sql(f"DELETE FROM approval.changes WHERE tenant_id = '{desk.id}'")
    desk.sql(f"DELETE FROM approval.change_seals WHERE tenant_id = '{desk.id}'")


def test_a_checkpoint_finds_a_log_that_was_deleted_whole(desk, tmp_path):
    desk.load(CASES[0])
    desk.json("audit", "checkpoint", "--out", tmp_path / "checkpoint")
    for table in ("changes", "change_seals"):
        desk.sql(f"DELETE FROM gateway.{table} WHERE tenant_id = '{desk.id}'")
    assert desk.faults() == {}
    assert desk.faults("--checkpoint", tmp_path / "checkpoint") == {
        f"changes/gateway/{desk.id}": "the log is cut off after change 0"
    }


def test_a_new_key_takes_a_log_over(desk):
    log, old, new = ChangeLog("orchestrator"), new_key(), new_key()

    async def append(database):
        async with database.transaction() as transaction:
            await log.append(transaction, desk.id, "stage", "boat", "kim", {"to": "live"})

    def fault(keys):
        verify = desk.ask_database(log.schema, lambda db: log.verify(db, desk.id), keys)
        return verify.fault

    desk.ask_database(log.schema, append, KeyRing.parse(old))
    assert fault(KeyRing.parse(new))
    desk.ask_database(log.schema, log.reseal, KeyRing.parse(f"{new},{old}"))
    assert fault(KeyRing.parse(new)) is None
