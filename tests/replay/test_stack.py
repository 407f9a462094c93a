"""Runs made by the real services, replayed through the API."""

import json
from dataclasses import replace
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from casewright_claims.planners import PLANNERS
from casewright_claims.rules import RULES
from casewright_cli import packs
from casewright_cli.command_line import build_app
from casewright_cli.failure import Failure
from casewright_contracts.proposals import Conclude
from casewright_orchestrator.core import gate
from casewright_testing import Rehearsal
from tests.replay import desk
from tests.support.databases import new_database, sql
from tests.support.whole import Whole, every_row, held_clock, import_desk, start, vote

STATEMENT = "Loss statement\nOn 14 March 2026 my boat struck the quay. Nobody was hurt.\n"


@pytest.fixture(scope="module")
def stack(postgres, tmp_path_factory):
    folder = tmp_path_factory.mktemp("replay")
    whole = Whole(new_database(postgres), folder, automatic_runs=False)
    with held_clock(datetime.now(UTC)), whole.running():
        yield SimpleNamespace(whole=whole, folder=folder)


def tenant_of(stack, name, files=None):
    tenant, folder = stack.whole.tenant(name), desk.write_desk(stack.folder / name)
    for path, text in (files or {}).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    import_desk(tenant, folder)
    return tenant


def draft(tenant, case_id, **body):
    return tenant.ended(start(tenant, case_id, notification_action="draft", **body))


@pytest.fixture(scope="module")
def plain(stack):
    """Each case, investigated by the workflow and by the team."""
    tenant = tenant_of(stack, "plain")
    asked = [(case, mode) for case in desk.CASE_IDS for mode in ("workflow", "team")]
    runs = [start(tenant, case, notification_action="draft", mode=mode) for case, mode in asked]
    tenant.runs = {key: tenant.ended(run) for key, run in zip(asked, runs, strict=True)}
    return tenant


@pytest.fixture(scope="module")
def modelled(stack):
    tenant = tenant_of(stack, "modelled")
    tenant.agent = draft(tenant, "lacking", mode="agent")
    assert tenant.agent["usage"]["model_calls"] == 1
    return tenant


@pytest.fixture
def replay(tmp_path):
    def run(tenant, *arguments, exit_code=0, as_json=True, **files):
        for option, text in files.items():
            (file := tmp_path / f"my-{option}.yaml").write_text(text)
            arguments += (f"--{option}", str(file))
        where = "--url", tenant.urls["api"], "--api-key", tenant.api_key, "--home", str(tmp_path)
        done = CliRunner().invoke(
            build_app(), ["replay", *arguments, *where, *["--json"] * as_json]
        )
        if not isinstance(done.exception, Failure | None):
            raise done.exception
        assert (done.exception.exit_code if done.exception else 0) == exit_code, done.output
        if exit_code == 2:
            return str(done.exception)
        return [json.loads(line) for line in done.stdout.splitlines()] if as_json else done.stdout

    return run


def verdicts(found):
    return [each["verdict"] for each in found]


def test_workflow_and_team_runs_are_derived_to_their_last_entry(plain, replay):
    found = replay(plain, "--all")

    assert verdicts(found) == ["same"] * len(plain.runs)
    assert all(each["derived"] == each["entries"] > 4 for each in found)


def test_recorded_answers_stand_in_for_the_model(stack, modelled, replay):
    team = draft(modelled, "summer", mode="team", contract={"team": {"models": {"all": "default"}}})
    asked = len(stack.whole.model.requests)

    assert team["usage"]["model_calls"]
    assert verdicts(replay(modelled, modelled.agent["run_id"], team["run_id"])) == ["same"] * 2
    assert len(stack.whole.model.requests) == asked


def test_a_letter_with_its_upload_link_is_derived_through_edit_approval_and_delivery(stack, replay):
    tenant = tenant_of(stack, "letters")
    run = start(tenant, "lacking")
    first = tenant.approval(run)
    words = first["action"]["arguments"]
    edit = {"digest": first["digest"], "subject": "Dear skipper", "body": words["body"]}
    path = f"/v1/runs/{run['run_id']}/edits"
    edit["approval_id"] = first["approval_id"]
    edited = tenant.call("POST", "api", path, json=edit).raise_for_status().json()
    path = f"/v1/approvals/{edited['approval_id']}"
    tenant.once(run, lambda _: tenant.call("GET", "approval", path).is_success)
    vote(tenant, edited)
    assert tenant.ended(run)["stop_reason"] == "effects_delivered"
    repeat = tenant.ended(start(tenant, "lacking"))

    sent, repeated = replay(tenant, run["run_id"], repeat["run_id"])

    assert "/upload/" in words["body"]
    assert sent["verdict"] == "same"
    assert repeated["verdict"] == "unknown"
    assert "the case's other runs" in repeated["reason"]


def reworded(request):
    proposal = PLANNERS["workflow"](request)
    if isinstance(proposal, Conclude):
        proposal.result["decision"]["explanation"] = "Because."
    return proposal


def test_a_changed_planner_is_a_difference(plain, replay, monkeypatch):
    monkeypatch.setattr(packs, "planners", lambda: {"claims": {"workflow": reworded}})
    run_id = plain.runs["small", "workflow"]["run_id"]

    (found,) = replay(plain, run_id, exit_code=1)

    (difference,) = found["differences"]
    assert difference["path"] == "allowed.proposal.result.decision.explanation"
    assert 'replayed: "Because."' in replay(plain, run_id, exit_code=1, as_json=False)


def test_a_changed_gate_is_a_difference(plain, modelled, replay, monkeypatch):
    monkeypatch.setattr(gate, "READS_AT_ONCE_MAX", 1)

    for tenant, run in ((plain, plain.runs["small", "workflow"]), (modelled, modelled.agent)):
        (found,) = replay(tenant, run["run_id"], exit_code=1)
        assert "known_action" in found["differences"][0]["replayed"]


def test_a_new_version_of_a_pack_differs_only_by_what_it_does(plain, replay, monkeypatch):
    run_id, rules = plain.runs["small", "workflow"]["run_id"], replace(RULES, version="99")
    monkeypatch.setattr(packs, "rules", lambda: {"claims": rules})
    assert verdicts(replay(plain, run_id)) == ["same"]

    rules = replace(rules, verify=lambda result, seen: ["Never."])
    (found,) = replay(plain, run_id, exit_code=1)
    assert "this is 99" in found["reason"]


def test_a_planner_that_may_call_out_is_not_run(plain, replay, monkeypatch):
    async def calls_out(request):
        pytest.fail("It was run.")

    monkeypatch.setattr(packs, "planners", lambda: {"claims": {"workflow": calls_out}})

    (found,) = replay(plain, plain.runs["small", "workflow"]["run_id"])

    assert found["verdict"] == "unknown"


def test_erased_revoked_and_tampered_runs_are_named_as_such(stack, replay):
    tenant = tenant_of(stack, "troubled")
    runs = [draft(tenant, case) for case in ("small", "middling", "large")]
    tenant.call("POST", "api", "/v1/erasures/runs", json={"case_id": "small"}).raise_for_status()
    for table, column, run in (("ledger", "payload", runs[1]), ("runs", "state", runs[2])):
        sql(
            stack.whole.admin_url,
            "SET session_replication_role = replica;"
            f"UPDATE orchestrator.{table} SET {column} = replace({column}, 'Loss', 'Boss')"
            f" WHERE run_id = '{run['run_id']}'",
            script=True,
        )
    revoked = {"kind": "tool", "name": "read_policy"}
    tenant.call("POST", "api", "/v1/controls/revoke", json=revoked).raise_for_status()
    draft(tenant, "early")

    found = replay(tenant, exit_code=1)

    assert verdicts(found) == ["unknown", "different", "different", "unknown"]
    words = "erased", "does not verify", "not what its ledger leads to", "a revocation"
    assert all(word in each["reason"] for word, each in zip(words, found, strict=True))
    assert verdicts(replay(tenant, "--case", "middling", policies=desk.LOWER)) == ["unknown"]


@pytest.mark.parametrize(
    ("policies", "changed"),
    [
        (desk.POLICIES, set()),
        (desk.LOWER, {"middling", "lacking"}),
        (desk.HIGHER, {"large"}),
        (desk.MOVED, {"early", "summer"}),
        (desk.TOWED, {"small"}),
    ],
    ids=["unchanged", "lower", "higher", "dates and regions", "another field"],
)
def test_other_policies_name_what_a_fresh_investigation_changes(
    plain, replay, tmp_path, policies, changed
):
    fresh = Rehearsal("casewright_claims", desk.write_desk(tmp_path / "copy", policies))
    expected = {}
    for (case, mode), run in plain.runs.items():
        now = desk.decided(fresh.investigate(case, mode=mode).run.result.model_dump())
        if now != desk.decided(run["result"]):
            expected[run["run_id"]] = now

    found = replay(plain, policies=policies)

    assert {each["run_id"]: desk.changed_reads(each) for each in found} == expected
    assert {(each["case_id"], each["verdict"]) for each in found} == {
        (case, "changed") for case in changed
    }


def test_it_cannot_tell_what_a_model_would_make_of_another_policy(modelled, replay):
    (found,) = replay(modelled, modelled.agent["run_id"], policies=desk.LOWER)

    assert found["verdict"] == "unknown"
    assert "A model would be shown something else" in found["reason"]


def test_files_limit_what_is_told_and_restricted_ones_what_is_shown(stack, replay, monkeypatch):
    files = {"documents/small/a.txt": STATEMENT, "documents/small/b.txt": "Some other words."}
    tenant = tenant_of(stack, "filed", files)
    run = draft(tenant, "small")
    assert any(each.get("restricted") for each in run["result"]["evidence"])
    more = desk.POLICIES.replace("code: HARBOUR_REPORT", "code: MOORING_PERMIT")

    assert verdicts(replay(tenant, "--all", policies=desk.LOWER)) == ["same"]
    (found,) = replay(tenant, policies=more)
    assert "searched for other documents" in found["reason"]

    monkeypatch.setattr(packs, "planners", lambda: {"claims": {"workflow": reworded}})
    (found,) = replay(tenant, exit_code=1)
    assert [(d["recorded"], d["replayed"]) for d in found["differences"]] == [(None, None)]


def test_a_tighter_contract_stops_the_runs_that_needed_more(plain, replay):
    found = replay(plain, contract="{modes: [workflow], budgets: {tool_calls: 3}}")

    assert {each["case_id"] for each in found} == set(desk.CASE_IDS) - {"closed"}
    assert verdicts(found) == ["changed"] * len(found)
    assert {each["after"]["stop_reason"] for each in found} == {"budget_spent"}
    assert replay(plain, contract="{modes: [workflow], budgets: {tool_calls: 4}}") == []


def test_a_looser_contract_needs_look_ups_that_were_never_made(stack, replay):
    tenant = tenant_of(stack, "tight", {"contract.yaml": "budgets: {tool_calls: 0}"})
    assert draft(tenant, "lacking", mode="auto")["stop_reason"] == "budget_spent"

    (found,) = replay(tenant, contract="budgets: {tool_calls: 12}")

    assert found["verdict"] == "unknown"
    assert "a look-up that it never made" in found["reason"]


def test_a_contract_that_a_model_never_sees_is_answered_for_an_agent(modelled, replay):
    contract = "termination: {no_progress_steps: 9}"

    assert verdicts(replay(modelled, modelled.agent["run_id"], contract=contract)) == ["same"]


def test_replay_changes_nothing(stack, plain, replay):
    def stored():
        rows = every_row(stack.whole.admin_url)
        return {row for row in rows if not row[0].endswith((".outbox", ".inbox"))}

    plain.items("api", "/v1/state-changes")  # Numbers those that are new.
    before = stored()
    replay(plain)
    assert replay(plain, policies=desk.LOWER, contract="budgets: {tool_calls: 3}")

    assert stored() == before


def test_filters_narrow_and_another_tenants_run_does_not_exist(plain, modelled, replay):
    assert len(replay(plain, "--case", "middling", policies=desk.LOWER)) == 2
    assert "no run to replay" in replay(plain, "--since", "2999-01-01", exit_code=2)
    assert "There is no run run_" in replay(plain, modelled.agent["run_id"], exit_code=2)


@pytest.mark.parametrize(
    ("option", "text", "words"),
    [
        ("policies", "", "expected a list of policy versions"),
        ("policies", desk.POLICIES.replace("gt:", "over:"), "my-policies.yaml, line 8"),
        ("contract", "", "holds no contract"),
        ("contract", "budgets: {tool_cals: 3}", "my-contract.yaml, line 1"),
        ("contract", "authority: {allowed_tools: [read_polcy]}", "read_policy"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(plain, replay, option, text, words):
    assert words in replay(plain, exit_code=2, **{option: text})
