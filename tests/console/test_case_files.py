"""A case's files, corrections and export, on the running stack."""

import io
import json
import zipfile

import pytest

from casewright.client import Client
from casewright_cli.desks.upload import upload_desk
from casewright_cli.packs import demo_folder
from casewright_contracts.marks import mark_of
from casewright_contracts.values import sha256
from casewright_runtime.clock import now
from casewright_runtime.delegated_tokens import LIFE, DelegatedToken
from casewright_runtime.signing import KeyRing
from tests.console.support import CASES, HANDLER
from tests.end_to_end.outside import COMPLETE, MISSING, Case, until, write_desk
from tests.support.specimens import text_pdf

NOTE = text_pdf(["Shopping list", "Quinces, rope and tar", "Milk", "Eggs", "Bread", "Butter"])
PAGE = b"<html><script>alert(1)</script><p>Quinces</p></html>"
FILES = "/v1/case-files"


def get(desk, path="", key=None, case_id="B-1"):
    headers = {"X-API-Key": key or desk.api_key}
    return desk.call("GET", "gateway", FILES + path, headers, params={"case_id": case_id})


def correct(desk, content, types, reason="I rang the harbour.", key=None):
    body = {"sha256": sha256(content), "types": types, "reason": reason}
    headers = {"X-API-Key": key or desk.api_key}
    path = f"{FILES}/corrections?case_id=B-1"
    return desk.call("POST", "gateway", path, headers, json=body)


def attach(desk, name, content):
    sent = desk.call("POST", "gateway", "/v1/cases/B-1/documents", files={"file": (name, content)})
    sent.raise_for_status()
    until(lambda: all(f["pages"] is not None for f in get(desk).json()["files"]), "reading", 120)


def delegated(desk, *clearance):
    """What the console sends for a reviewer."""
    secrets = json.loads((desk.stack.shell.home / "secrets.json").read_text())
    who = {"tenant_id": desk.tenant_id, "key_id": "reviewer:kim", "name": "Kim"}
    made = DelegatedToken(**who, roles=HANDLER, clearance=clearance, until=now() + LIFE)
    return made.signed(KeyRing.parse(secrets["key_proof"]))


def mirror(desk, folder):
    with Client(desk.urls["api"], desk.api_key) as client:
        return upload_desk(client, folder, replace=True)


@pytest.fixture(scope="module")
def filed(stack):
    desk = stack.new_desk()
    desk.import_cases()
    attach(desk, "note.pdf", NOTE)
    attach(desk, "évil; \u202efdp.html", PAGE)
    return desk


def test_cases_are_paged_and_searched_by_id_and_by_value(desk):
    ids = ["100%", "A/1", "Ö" * 200]
    desk.import_cases([Case(each, MISSING) for each in ids])

    def found(**query):
        return [each["case_id"] for each in desk.items("gateway", "/v1/cases", limit=1, **query)]

    assert found() == found(q="quillFEATHER") == ids
    assert (found(q="%"), found(q="a/"), found(q="claimant_email")) == (["100%"], ["A/1"], [])
    assert desk.call("GET", "gateway", "/v1/cases?cursor=_").status_code == 422
    assert desk.call("GET", "gateway", "/v1/cases/A/1").json()["case_id"] == "A/1"


def test_a_file_is_served_inert_and_its_pages_are_drawn_anew(filed):
    page = get(filed, f"/{sha256(PAGE)}")
    assert (page.content, page.headers["content-type"]) == (PAGE, "application/octet-stream")
    assert page.headers["content-disposition"].startswith('attachment; filename="_vil_fdp.html"')
    assert page.headers["x-content-type-options"] == "nosniff"
    assert get(filed, f"/{sha256(NOTE)}/pages/1").content.startswith(b"\xff\xd8")
    assert "Quinces" in get(filed, f"/{sha256(NOTE)}/pages/1/text").json()["text"]
    for path in (f"/{sha256(PAGE)}/pages/1", f"/{sha256(NOTE)}/pages/2/text"):
        assert get(filed, path).json()["code"] == "page_not_found"


def test_a_quotation_is_marked_on_its_pages_picture(filed):
    def picture(*marks):
        path = f"{FILES}/{sha256(NOTE)}/pages/1"
        return filed.call("GET", "gateway", path, params={"case_id": "B-1", "mark": marks})

    plain = picture().content
    assert picture(mark_of("pitch")).content == plain
    highlighted = picture(mark_of("pitch"), mark_of("rope and tar")).content
    assert highlighted.startswith(b"\xff\xd8")
    assert highlighted != plain
    assert picture("rope").status_code == 422


@pytest.mark.parametrize("rest", ["", "/pages/1", "/pages/1/text"])
def test_a_file_is_reached_only_through_its_case_and_with_clearance(filed, desk, rest):
    path = f"/{sha256(NOTE)}{rest}"
    assert get(filed, path, case_id="B-2").json()["code"] == "file_not_found"
    desk.import_cases()
    assert get(desk, path).json()["code"] == "file_not_found"
    assert get(filed, path, delegated(filed)).json()["code"] == "clearance_required"
    assert get(filed, path, delegated(filed, "medical")).status_code == 200


def test_without_clearance_nothing_is_quoted_corrected_or_exported(filed):
    assert correct(filed, NOTE, [], "It is about quinces.").status_code == 200
    assert "quinces" in get(filed).text
    assert "quinces" not in get(filed, key=delegated(filed)).text.lower()
    assert correct(filed, NOTE, ["INVOICE"], key=delegated(filed)).status_code == 403
    refused = filed.signed_in("kim", roles=HANDLER).get("/console/export?case_id=B-1")
    assert (refused.status_code, "needs the clearance" in refused.text) == (403, True)
    cleared = filed.signed_in("doc", roles=["read"], clearance=["medical"])
    assert cleared.get("/console/export?case_id=B-1").content.startswith(b"PK")


REPORT = [
    "Eastmoor Constabulary",
    "Road Traffic Collision Report",
    "Report number: 55102",
    "Location: Quarry Road",
    "Date of collision: 14 November 2031",
    "Vehicle registration: WV61 KPD",
    "The vehicle left the carriageway and struck a wall at the foot of the hill.",
    "Reporting officer: PC Adeyemi, badge 212",
]


def test_a_diagnosis_restricts_a_file_of_any_type_and_hides_its_name(desk):
    desk.import_cases()
    report = text_pdf([*REPORT, "The driver is epileptic."])
    attach(desk, "quarry.pdf", report)
    kim = desk.signed_in("kim", roles=HANDLER)
    refused = get(desk, f"/{sha256(report)}", delegated(desk))
    assert refused.status_code == 403
    assert "quarry" not in refused.text + kim.get("/console/case?id=B-1").text.lower()


def test_a_file_that_is_marked_later_is_hidden_in_earlier_runs(desk):
    desk.import_cases()
    attach(desk, "quarry.pdf", text_pdf(REPORT))
    kim, run = desk.signed_in("kim", roles=HANDLER), desk.investigate("B-1")
    page = f"/console/runs/{run['run_id']}"
    assert "quarry.pdf" in kim.get(page).text

    correct(desk, text_pdf(REPORT), ["MEDICAL_REPORT"]).raise_for_status()

    shown = kim.get(page).text
    assert "quarry.pdf" not in shown
    assert "Road Traffic Collision" not in shown


def test_any_handler_may_ask_again_for_a_broken_file_without_seeing_it(desk):
    desk.import_cases()
    broken, kim = b"%PDF-1.7 and nothing more", delegated(desk)
    attach(desk, "scan.pdf", broken)
    assert correct(desk, broken, ["INVOICE"], key=kim).status_code == 403
    assert correct(desk, broken, [], key=kim).status_code == 200
    assert get(desk, f"/{sha256(broken)}", kim).status_code == 403


def test_a_file_not_read_yet_is_restricted(desk):
    desk.import_cases()
    attach(desk, "note.pdf", NOTE)
    forget = "DELETE FROM texts WHERE tenant_id = :tenant RETURNING 1"
    desk.stack.sql("gateway", forget, tenant=desk.tenant_id)
    assert "not been read yet" in get(desk, f"/{sha256(NOTE)}", delegated(desk)).json()["detail"]


def test_a_pack_that_does_not_describe_files_gets_plain_facts(desk):
    ticket = desk.import_folder(demo_folder("support"))["case_ids"][0]
    desk.call("POST", "gateway", f"/v1/cases/{ticket}/documents", files={"file": ("a", PAGE)})
    listed = get(desk, key=delegated(desk), case_id=ticket).json()
    assert (listed["types"], [each["restricted"] for each in listed["files"]]) == ([], [[]])
    body = {"sha256": sha256(PAGE), "types": [], "reason": "So."}
    refused = desk.call("POST", "gateway", f"{FILES}/corrections?case_id={ticket}", json=body)
    assert refused.json()["code"] == "correction_refused"


@pytest.mark.parametrize(
    ("content", "types", "reason", "code"),
    [
        (NOTE, ["BANANA"], "Why not.", "correction_refused"),
        (NOTE, [], " \n", "correction_refused"),
        (b"never sent", [], "Why not.", "file_not_found"),
    ],
    ids=["type", "reason", "file"],
)
def test_a_bad_correction_is_refused(filed, content, types, reason, code):
    assert correct(filed, content, types, reason).json()["code"] == code


def test_a_corrected_case_is_checked_again_and_its_whole_story_is_exported(desk, tmp_path):
    folder = write_desk(tmp_path / "desk", CASES)
    (folder / "documents/B-1").mkdir(parents=True)
    (folder / "documents/B-1/note.pdf").write_bytes(NOTE)
    (folder / "documents/B-1/page.html").write_bytes(PAGE)
    mirror(desk, folder)
    first = desk.waiting()
    edit = {"subject": "<b>Your claim</b>", "body": first["action"]["arguments"]["body"] + "Bye."}
    edit |= {key: first[key] for key in ("approval_id", "digest")}
    edited = desk.call("POST", "api", f"/v1/runs/{first['run_id']}/edits", json=edit)
    path = f"/v1/approvals/{edited.raise_for_status().json()['approval_id']}"
    until(lambda: desk.call("GET", "approval", path).is_success, "the edit")
    sent = desk.call("GET", "approval", path).json()
    desk.decide(sent).raise_for_status()

    def runs():
        return desk.items("api", "/v1/runs", case_id="B-1")

    until(lambda: runs()[-1]["effects"][-1]["status"] == "delivered", "the mail")

    wrong = correct(desk, NOTE, ["INVOICE"], "<script>x</script>").json()
    right = correct(desk, NOTE, ["HARBOUR_REPORT"]).json()
    assert (right["version"], right["changed"]) == (wrong["version"] + 1, True)
    assert correct(desk, NOTE, ["HARBOUR_REPORT"]).json() == {**right, "changed": False}
    assert mirror(desk, folder)["changed"] == 0
    (folder / "documents/B-1/page.html").unlink()
    mirror(desk, folder)
    assert get(desk, f"/{sha256(PAGE)}").status_code == 404
    until(lambda: (runs()[0]["result"] or {}).get("decision", {}).get("code") == COMPLETE, "a run")

    answer = desk.call("GET", "approval", "/v1/exports?case_id=B-1").raise_for_status()
    archive = zipfile.ZipFile(io.BytesIO(answer.content))
    members = {name: archive.read(name) for name in archive.namelist()}
    manifest = dict(
        line.split("  ")[::-1] for line in members.pop("SHA256SUMS").decode().splitlines()
    )
    assert manifest == {name: sha256(content) for name, content in members.items()}
    assert members["files/001-note.pdf"] == NOTE
    assert members["former-files/001-page.html.bin"] == PAGE
    for approval in (first, sent):
        assert manifest[f"actions/{approval['approval_id']}.json"] == approval["digest"]
    letter = f"letters/{sent['approval_id']}.txt"
    assert [name for name in members if name.startswith("letters/")] == [letter]
    (mail,) = desk.mails(sent)
    head, _, text = members[letter].decode().partition("\n\n")
    assert head.startswith(f"From: {mail['From']}\nTo: {mail['To']}")
    assert text.split() == mail.get_body(["plain"]).get_content().split()

    kinds = [each["kind"] for each in json.loads(members["records.json"])]
    assert (kinds.count("correction"), kinds.count("policy")) == (2, 1)
    for run_id in {name.split("/")[1] for name in members if name.startswith("runs/")}:
        entries = list(map(json.loads, members[f"runs/{run_id}/ledger.jsonl"].splitlines()))
        verdict = json.loads(members[f"runs/{run_id}/verdict.json"])
        assert (verdict["entries"], verdict["fault"]) == (len(entries), None)
        for each in entries:
            assert sha256(bytes.fromhex(each["salt"]) + each["payload"].encode()) == each["digest"]
        result = json.loads(members[f"runs/{run_id}/run.json"])["result"] or {"evidence": []}
        whole = [each for each in result["evidence"] if not each["ref"].startswith("policy")]
        assert {each["sha256"] for each in whole} <= set(manifest.values())

    index = members["index.html"].decode()
    assert "&lt;b&gt;Your claim" in index and "Edited by" in index and "I rang the harbour" in index
    assert "<script" not in index and "<b>" not in index


def test_another_tenant_gets_neither_export_nor_ledger(filed, desk):
    assert desk.call("GET", "approval", "/v1/exports?case_id=B-1").status_code == 404
    run_id = filed.investigate("B-2")["run_id"]
    for rest in ("exact", "verdict"):
        assert desk.call("GET", "api", f"/v1/runs/{run_id}/ledger/{rest}").status_code == 404


def test_the_commands_correct_and_export(filed, tmp_path):
    def run(*words, **options):
        reach = ("--url", filed.urls["api"], "--api-key", filed.api_key)
        return filed.stack.shell.run(*words, *reach, **options)

    run("correct", "B-1", "note.pdf", "--type", "INVOICE", "--reason", "It has prices.")
    assert get(filed).json()["files"][0]["correction"]["types"] == ["INVOICE"]
    run("export", "B-1", "--out", str(tmp_path / "case.zip"))
    assert b"It has prices." in zipfile.ZipFile(tmp_path / "case.zip").read("index.html")
