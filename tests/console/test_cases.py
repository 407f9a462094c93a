"""Cases on a running stack: their states, rulings, and who is asked for what."""

import csv
import io
import re
import secrets

import pytest

from casewright_contracts.rulings import RULINGS_MAX
from casewright_runtime.bus import BATCH_MAX
from tests.end_to_end.outside import http, until

POLICIES = """
- id: boat
  version: "1"
  effective_from: 2026-01-01
  required_documents:
    - {code: LOSS_STATEMENT, name: Loss statement}
    - {code: HARBOUR_REPORT, name: Harbour master report}
    - {code: SURVEY, name: Hull survey, when: {amount: {gt: 5000}}}
"""
OTHER_POLICY = POLICIES.replace("boat", "canoe")
ROW = {
    "case_id": "B-1",
    "status": "open",
    "policy_id": "boat",
    "incident_date": "2026-03-14",
    "claimant": "Zoë Quillfeather",
    "claimant_email": "zoe@example.com",
    "insured_ref": "",
    "amount": "100",
    "received_documents": "LOSS_STATEMENT",
}
TWINS = ({"insured_ref": "SL 12"}, {"case_id": "B-2", "insured_ref": "SL12"})
DENIED = {"receipts.csv": "case_id,document,status,at\nB-1,LOSS_STATEMENT,rejected,2026-04-01"}


def load(desk, *rows, files=()):
    folder, text = desk.stack.shell.folder / secrets.token_hex(4), io.StringIO()
    writer = csv.DictWriter(text, list(ROW))
    writer.writeheader()
    writer.writerows({**ROW, **row} for row in rows or [{}])
    folder.mkdir()
    files = {"cases.csv": text.getvalue(), "policies.yaml": POLICIES, **dict(files)}
    for name, content in files.items():
        (folder / name).write_text(content)
    desk.import_folder(folder)


def rule(desk, kind, case_id="B-1", status=200, **more):
    body = {"kind": kind, "reason": "I rang them.", **more}
    answer = desk.call("POST", "gateway", "/v1/rulings", params={"case_id": case_id}, json=body)
    assert answer.status_code == status, answer.text
    return answer.json()


def at_rest(desk, state, case_id="B-1"):
    """The case, once it has taken in its latest version and come to this state."""
    version = desk.call("GET", "gateway", f"/v1/cases/{case_id}").json()["version"]

    def look():
        case = desk.call("GET", "api", f"/v1/follow-ups/{case_id}").json()
        return case.get("state") == state and case["version"] == version and case

    return until(look, f"{case_id} to be {state}", 30)


def reasons(case):
    return [item["reason"] for item in case["open_items"]]


def pending(desk, case_id="B-1", *, besides=None):
    def look():
        found = desk.items("approval", "/v1/approvals", status="pending", case_id=case_id)
        return [each for each in found if not besides or each["run_id"] != besides["run_id"]]

    (approval,) = until(look, "a letter", 30)
    return approval


def body_of(approval):
    return approval["action"]["arguments"]["body"]


def asked(desk):
    load(desk)
    desk.approve(desk.investigate("B-1", "send_after_approval"))
    return at_rest(desk, "waiting_for_customer")


def letters(desk):
    return desk.items("approval", "/v1/approvals")


def test_a_case_goes_from_new_to_complete_and_is_found_by_state_and_name(desk):
    load(desk, {}, {"case_id": "B-2", "claimant": "Ian 100% O'Neil", "status": "closed"})
    assert at_rest(desk, "new")["name"] == "Zoë Quillfeather"
    at_rest(desk, "closed", "B-2")

    def listed(**query):
        return [each["case_id"] for each in desk.items("api", "/v1/follow-ups", limit=1, **query)]

    assert listed() == []
    assert listed(all=True) == ["B-1", "B-2"]
    assert listed(state="new") == listed(q="quill, zoe") == ["B-1"]
    assert listed(q="%") == listed(q="oneil") == ["B-2"]
    desk.call("PUT", "api", "/v1/follow-ups/B-2/assignee", json={"to": "kim"}).raise_for_status()
    assert (listed(assignee="kim"), listed(assignee="")) == (["B-2"], ["B-1"])

    draft = desk.investigate("B-1")
    assert reasons(at_rest(desk, "needs_person")) == ["not_sent"]
    desk.call("POST", "api", f"/v1/runs/{draft['run_id']}/send").raise_for_status()
    at_rest(desk, "waiting_for_approval")
    desk.approve(draft)
    waits = at_rest(desk, "waiting_for_customer")
    desk.investigate("B-1")
    assert at_rest(desk, "waiting_for_customer")["state_since"] == waits["state_since"]

    load(desk, {"received_documents": "LOSS_STATEMENT;HARBOUR_REPORT"})
    at_rest(desk, "complete")
    tally = desk.call("GET", "api", "/v1/case-tally").json()
    counts = {each["state"]: each["by_age"] for each in tally["states"] if any(each["by_age"])}
    assert counts == {"complete": [1, 0, 0, 0], "closed": [1, 0, 0, 0]}
    assert tally["completed"] == 1


def test_a_letter_that_a_later_run_did_not_repeat_still_counts_as_asking(desk):
    load(desk)
    first = desk.investigate("B-1", "send_after_approval")
    assert desk.investigate("B-1", "send_after_approval")["stop_reason"] == "already_queued"
    desk.approve(first)
    at_rest(desk, "waiting_for_customer")


def test_a_rejection_outlasts_reruns_and_failed_runs_until_a_person_settles_it(desk):
    load(desk)
    run = desk.investigate("B-1", "send_after_approval")
    desk.decide(desk.approval(run), "reject").raise_for_status()
    (item,) = at_rest(desk, "needs_person")["open_items"]
    assert (item["reason"], item["detail"]) == ("effect_rejected", "Checked.")

    desk.investigate("B-1")
    key, agent = {"Idempotency-Key": "no-model"}, {"mode": "agent"}
    assert desk.call("POST", "api", "/v1/cases/B-1/investigations", key, json=agent).is_error
    assert at_rest(desk, "needs_person")["open_items"] == [item]
    assert run["run_id"] in [each["run_id"] for each in desk.items("api", "/v1/attention")]

    note = {"note": "I asked by telephone."}
    desk.call("POST", "api", f"/v1/runs/{run['run_id']}/settle", json=note).raise_for_status()
    at_rest(desk, "waiting_for_customer")
    load(desk, {"amount": "200"})
    at_rest(desk, "waiting_for_customer")
    assert len(letters(desk)) == 1


def test_other_words_do_not_make_a_second_letter_but_another_address_does(desk):
    asked(desk)
    notice = {"notice.txt": "Subject: About {case_id}\n\nHello {name},\n{missing_documents}\n"}
    load(desk, {"claimant": "Zoë Quill-Feather"}, files=notice)
    at_rest(desk, "waiting_for_customer")
    assert len(letters(desk)) == 1

    old_link = re.search(r"http://\S+", body_of(letters(desk)[0]))[0]
    assert http.get(old_link).status_code == 200
    load(desk, {"claimant_email": "zoe@example.org"})
    assert pending(desk)["action"]["arguments"]["to"] == "zoe@example.org"
    assert http.get(old_link).status_code == 404


def test_to_waive_one_of_two_documents_asks_for_nothing_again(desk):
    load(desk, {"amount": "9000"})
    desk.approve(desk.investigate("B-1", "send_after_approval"))
    at_rest(desk, "waiting_for_customer")
    rule(desk, "waive", document="hull survey")
    assert at_rest(desk, "waiting_for_customer")["awaited"] == ["Harbour master report"]
    assert len(letters(desk)) == 1


def test_a_ruling_outlives_imports_and_undoing_it_brings_a_new_letter(desk):
    asked(desk)
    made = rule(desk, "accept", document="HARBOUR_REPORT")
    assert rule(desk, "accept", document="HARBOUR_REPORT")["version"] == made["version"]
    at_rest(desk, "complete")
    load(desk, {"amount": "300"})
    run = desk.run(at_rest(desk, "complete"))
    assert "rulings://B-1@1" in [each["ref"] for each in run["result"]["evidence"]]
    assert "I rang them" not in str(desk.ledger(run))

    rule(desk, "undo", undoes=1)
    assert "Harbour master report" in body_of(pending(desk))


@pytest.mark.parametrize("mode", ["workflow", "team"])
@pytest.mark.parametrize(
    ("kind", "awaited"),
    [("accept", []), ("waive", []), ("refuse", ["Loss statement"])],
)
def test_a_ruling_settles_a_conflict(desk, mode, kind, awaited):
    load(desk, {"received_documents": "LOSS_STATEMENT;HARBOUR_REPORT"}, files=DENIED)
    options = {"mode": mode, "notification_action": "send_after_approval"}
    desk.call("POST", "api", "/v1/cases/B-1/investigations", {"Idempotency-Key": "1"}, json=options)
    assert at_rest(desk, "needs_person")["decision"] == "CONFLICTING_EVIDENCE"

    told = {"message": "It is not signed"} if awaited else {}
    rule(desk, kind, document="LOSS_STATEMENT", **told)
    assert at_rest(desk, "waiting_for_approval" if awaited else "complete")["awaited"] == awaited
    if awaited:
        assert "It is not signed." in body_of(pending(desk))


@pytest.mark.parametrize(
    ("kind", "first"), [("close", "closed"), ("not_duplicate", "waiting_for_approval")]
)
def test_a_ruling_on_one_twin_wakes_the_other(desk, kind, first):
    load(desk, *TWINS)
    for case_id in ("B-1", "B-2"):
        desk.investigate(case_id, "send_after_approval")
        assert at_rest(desk, "needs_person", case_id)["decision"] == "POSSIBLE_DUPLICATE"
    rule(desk, kind, other_case="B-2")
    at_rest(desk, first)
    at_rest(desk, "waiting_for_approval", "B-2")


def test_a_date_that_is_filled_in_finds_its_twin_and_is_found_by_it(desk):
    load(desk, TWINS[0] | {"incident_date": ""}, TWINS[1])
    for case_id in ("B-1", "B-2"):
        desk.investigate(case_id, "send_after_approval")
    at_rest(desk, "waiting_for_approval", "B-2")
    rule(desk, "set_field", field="incident_date", value="2026-03-14")
    for case_id in ("B-1", "B-2"):
        assert at_rest(desk, "needs_person", case_id)["decision"] == "POSSIBLE_DUPLICATE"


def test_a_case_with_no_address_needs_a_person_and_keeps_its_deadline(desk):
    load(desk, {"claimant_email": ""}, files={"desk.yaml": "follow_up: {deadline: 10 days}"})
    desk.investigate("B-1", "send_after_approval")
    case = at_rest(desk, "needs_person")
    assert reasons(case) == ["cannot_act"] and case["deadline"]
    rule(desk, "set_field", field="email", value="zoe@example.net")
    assert pending(desk)["action"]["arguments"]["to"] == "zoe@example.net"


def test_a_letter_sent_by_post_stays_settled_while_the_same_is_missing(desk):
    load(desk, {"claimant_email": ""})
    run, note = desk.investigate("B-1", "send_after_approval"), {"note": "Sent by post."}
    desk.call("POST", "api", f"/v1/runs/{run['run_id']}/settle", json=note).raise_for_status()
    load(desk, {"claimant_email": "", "amount": "101"})
    at_rest(desk, "waiting_for_customer")


def test_do_not_contact_withdraws_the_letter_and_stops_a_persons_own(desk):
    load(desk)
    run = desk.investigate("B-1", "send_after_approval")
    rule(desk, "do_not_contact")
    assert reasons(at_rest(desk, "needs_person")) == ["do_not_contact"]
    until(lambda: desk.approval(run)["status"] == "stale", "the withdrawal")
    own = {"subject": "Hello", "body": "Are you there?"}
    answer = desk.call("POST", "api", "/v1/cases/B-1/letters", {"Idempotency-Key": "1"}, json=own)
    assert (answer.status_code, answer.json()["code"]) == (409, "contact_forbidden")
    assert "Undo that ruling" in rule(desk, "ask_again", status=422)["detail"]
    assert len(letters(desk)) == 1


def test_ask_again_makes_one_more_letter(desk):
    asked(desk)
    rule(desk, "ask_again")
    desk.decide(pending(desk)).raise_for_status()
    at_rest(desk, "waiting_for_customer")
    desk.investigate("B-1", "send_after_approval")
    assert [each["status"] for each in letters(desk)] == ["approved", "approved"]


def test_reopening_overrules_the_export_only_if_that_had_closed_it(desk):
    asked(desk)
    rule(desk, "close")
    load(desk, {"amount": "150"})
    at_rest(desk, "closed")
    rule(desk, "reopen")
    at_rest(desk, "waiting_for_customer")
    load(desk, {"status": "closed"})
    at_rest(desk, "closed")
    rule(desk, "reopen")
    at_rest(desk, "waiting_for_customer")
    assert len(letters(desk)) == 1


def test_a_policy_change_withdraws_only_the_letters_under_it_and_keeps_an_edit(desk):
    both = {"policies.yaml": POLICIES + OTHER_POLICY}
    rows = {}, {"case_id": "B-2", "policy_id": "canoe"}
    load(desk, *rows, files=both)
    first, other = desk.waiting("B-1"), desk.waiting("B-2")
    edit = {name: first[name] for name in ("approval_id", "digest")}
    edit |= {"subject": "Your boat", "body": f"Sorry about the gale.\n{body_of(first)}"}
    desk.call("POST", "api", f"/v1/runs/{first['run_id']}/edits", json=edit).raise_for_status()

    load(desk, *rows, files={"policies.yaml": POLICIES.replace("5000", "6000") + OTHER_POLICY})
    again = pending(desk, besides=first)
    assert body_of(again).startswith("Sorry about the gale.") and again["edited_by"]
    assert again["run_id"] in body_of(again) and first["run_id"] not in body_of(again)
    assert pending(desk, "B-2")["approval_id"] == other["approval_id"]
    desk.decide(again).raise_for_status()
    at_rest(desk, "waiting_for_customer")

    load(desk, *rows, files={"policies.yaml": POLICIES.replace("5000", "50") + OTHER_POLICY})
    assert "Hull survey" in body_of(pending(desk))


def test_a_policy_change_reaches_more_cases_than_one_batch_holds(desk):
    ids = [f"B-{number}" for number in range(BATCH_MAX + 5)]
    rows = [{"case_id": each} for each in ids]
    load(desk, *rows)
    for number, some in enumerate((ids[:200], ids[200:])):
        key = {"Idempotency-Key": str(number)}
        desk.call("POST", "api", "/v1/investigations", key, json={"case_ids": some})

    def all_are(state):
        return lambda: len(desk.items("api", "/v1/follow-ups", state=state)) == len(ids)

    until(all_are("needs_person"), "the drafts")
    lenient = "\n".join(line for line in POLICIES.splitlines() if "HARBOUR" not in line)
    load(desk, *rows, files={"policies.yaml": lenient})
    until(all_are("complete"), "every case")


def test_a_cancelled_letter_leaves_its_case_to_a_person(desk):
    load(desk)
    run = desk.investigate("B-1", "send_after_approval")
    desk.call("POST", "api", f"/v1/runs/{run['run_id']}/cancel").raise_for_status()
    assert reasons(at_rest(desk, "needs_person")) == ["withdrawn"]
    assert "Draft it again" in desk.signed_in().get("/console/case?id=B-1").text
    load(desk, {"amount": "200"})
    assert reasons(at_rest(desk, "needs_person")) == ["not_checked"]


def test_a_persons_letter_is_approved_sent_and_replayed_like_any_other(desk, tmp_path):
    before = asked(desk)
    (tmp_path / "letter.txt").write_text("We have moved to Quay 3.")
    key = ("--url", desk.urls["api"], "--api-key", desk.api_key)
    write = ("cases", "write", "B-1", "--subject", "Our address", "--body", tmp_path / "letter.txt")
    (run,) = desk.stack.shell.json(*write, *key)
    approval = desk.approval(run)
    assert not desk.mails(approval)
    assert at_rest(desk, "waiting_for_approval")["decision"] == before["decision"]
    assert "Quay 3" in desk.signed_in().get(f"/console/approvals/{approval['approval_id']}").text

    desk.decide(approval).raise_for_status()
    at_rest(desk, "waiting_for_customer")
    (mail,) = desk.mails(approval)
    assert (mail["To"], mail["Subject"]) == ("zoe@example.com", "Our address")
    desk.stack.shell.run("replay", run["run_id"], *key)

    (ruled,) = desk.stack.shell.json("cases", "rule", "B-1", "close", "--reason", "Paid.", *key)
    assert ruled["closed"]
    at_rest(desk, "closed")
    assert "Zoë" in desk.stack.shell.run("cases", "list", "--state", "closed", *key).stdout


@pytest.mark.parametrize(
    ("kind", "more", "says"),
    [
        ("waive", {}, "needs `document`"),
        ("close", {"document": "SURVEY"}, "takes no `document`"),
        ("waive", {"document": "passport"}, "It has LOSS_STATEMENT"),
        ("set_field", {"field": "colour", "value": "red"}, "It has: claimant,"),
        ("set_field", {"field": "incident_date", "value": "3/4/26"}, "2027-01-31"),
        ("set_field", {"field": "amount", "value": "1.800"}, "no thousands separator"),
        ("set_field", {"field": "email", "value": "a@b.c, d@e.f"}, "one address"),
        ("close", {"other_case": "B-9"}, "no other case 'B-9'"),
        ("not_duplicate", {}, "No other case looks like"),
        ("reopen", {}, "is open"),
        ("undo", {"undoes": RULINGS_MAX}, "No ruling with the number"),
    ],
)
def test_a_ruling_that_makes_no_sense_is_refused_with_its_cause(desk, kind, more, says):
    load(desk)
    assert says in str(rule(desk, kind, status=422, **more))
    assert desk.call("GET", "gateway", "/v1/cases/B-1").json()["version"] == 1
