"""Import, cases, runs, what needs a person and the overview, over plain HTTP."""

import html
import io
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path

from casewright_contracts.values import sha256
from tests.console import seeds
from tests.console.support import CASES, hidden
from tests.end_to_end.outside import MISSING, Case, until, write_desk

SEND = {"mode": "workflow", "notification_action": "send_after_approval"}
MEDICAL = b"""Medical report. Patient: Ada Quillfeather. Examined at the clinic after the accident.
Diagnosis: fracture of the left wrist. Treatment: a cast and physiotherapy. Signed, the doctor."""


def picked(folder):
    """As a browser sends a folder."""
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return [("folder", (str(p.relative_to(folder.parent)), p.read_bytes())) for p in paths]


def shows(visitor, path, text):
    return until(lambda: text in (page := visitor.get(path).text) and page, f"{text} on {path}", 60)


def led_to(answer):
    assert answer.status_code == 303, answer.text
    return answer.headers["location"]


def apply(visitor, path):
    led_to(visitor.submit(f"{path}/apply", {"expect": hidden(visitor.get(path), "expect")}))


def test_a_folder_is_imported_and_investigated_once_for_a_double_click(desk, stack, tmp_path):
    me = desk.signed_in()
    assert "policies.yaml" in me.get("/console/import").text
    assert "There are no cases yet" in me.get("/console/overview").text
    folder = write_desk(tmp_path / "my desk", CASES)
    summary = led_to(me.submit("/console/import", files=picked(folder)))
    apply(me, summary)
    assert "Investigate 3 cases" in me.get(summary).text
    with ThreadPoolExecutor(2) as pool:
        clicks = pool.map(lambda _: led_to(me.submit(f"{summary}/investigate", SEND)), range(2))
        (progress,) = set(clicks)
    assert "waiting for approval" in shows(me, progress, "3 of 3 done")
    assert len(desk.items("api", "/v1/runs")) == 3
    assert "Harbour master report" in me.get("/console/cases").text
    assert re.findall("<bdi>(B-.)<", me.get("/console/cases?q=b-2").text) == ["B-2"]
    overview = shows(me, "/console/overview", "an hour: 2,")
    assert "Waiting for approval</a></th><td><strong>2<" in overview

    run = desk.items("api", "/v1/runs")[0]["run_id"]
    stranger = stack.new_desk().signed_in()
    for path in (summary, progress, f"/console/runs/{run}", "/console/case?id=B-1"):
        assert (me.get(path).status_code, stranger.get(path).status_code) == (200, 404)


def test_problems_are_listed_by_file_line_and_column(desk, tmp_path):
    me, folder = desk.signed_in(), write_desk(tmp_path / "desk", CASES)
    table = folder / "cases.csv"
    table.write_text(table.read_text().replace("2026-03-14", "<script>", 1))
    loose = [("files", (path.name, path.read_bytes())) for path in folder.iterdir()]
    answer = me.get(led_to(me.submit("/console/import", files=loose)))
    assert re.search(r"(?s)<bdi>cases.csv</bdi>.*?>2</td>.*?<bdi>incident_date", answer.text)
    assert "<script>" not in answer.text
    other = me.submit("/console/import", files={"files": ("notes.txt", b"x" * 100_000)})
    assert "No pack recognises" in other.text
    assert "No cases yet" in me.get("/console/cases").text


def test_a_support_desk_comes_as_a_zip(desk):
    me, content = desk.signed_in(), io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for _, (path, data) in picked(Path(str(files("casewright_support") / "demo"))):
            archive.writestr(f"export/{path}", data)
    summary = led_to(me.submit("/console/import", files={"files": ("d.zip", content.getvalue())}))
    apply(me, summary)
    assert re.search(r"Imported \d+ cases", me.get(summary).text)
    case = re.search(r'href="(/console/case\?id=[^"]+)"', shows(me, "/console/cases", "?id="))[1]
    page = me.get(case).text
    assert 'value="agent"' in page and 'value="team"' not in page
    action = re.search(r'action="(/console/case/investigate[^"]+)"', page)[1]
    for _ in range(2):
        led_to(me.submit(html.unescape(action)))
    (run,) = desk.items("api", "/v1/runs")
    assert "Conclusion" in shows(me, f"/console/runs/{run['run_id']}", "The run stopped")


def test_a_draft_is_put_forward_rejected_and_settled(desk):
    desk.import_cases()
    me, run = desk.signed_in(), desk.investigate("B-1")
    path = f"/console/runs/{run['run_id']}"
    assert "Put this draft forward for sending" in me.get(path).text
    led_to(me.submit(f"{path}/send"))
    desk.decide(desk.approval(run), "reject").raise_for_status()
    shows(me, "/console/attention", "A reviewer rejected the action")
    assert "Rejected: 1, 100%" in me.get("/console/overview").text
    assert me.submit(f"{path}/settle", {"note": " "}).status_code == 422
    led_to(me.submit(f"{path}/settle", {"note": "<b>Phoned</b>", "back": "attention"}))
    assert "Nothing needs a person" in me.get("/console/attention").text
    assert "&lt;b&gt;Phoned" in me.get(path).text

    waiting = desk.investigate("B-2", "send_after_approval")
    led_to(me.submit(f"/console/runs/{waiting['run_id']}/cancel"))
    assert desk.run(waiting)["status"] == "CANCELLED"


def test_what_a_standing_approval_passed_is_not_counted_as_a_reviewers_work(desk, stack):
    decide = (
        "UPDATE approvals SET decided_at = now(), vouched_by = :by WHERE approval_id = :id"
        " RETURNING 1"
    )
    for by, status in ("std_1", "approved"), ("console", "approved"), ("key_1", "rejected"):
        (each,) = seeds.seed(desk, seeds.approval("B-1", status=status))
        stack.sql("approval", decide, by=by, id=each["approval_id"])

    assert "Approved as written: 1, 50%" in desk.signed_in().get("/console/overview").text


def test_a_run_short_of_evidence_says_what_to_do_and_cannot_be_hidden(desk, tmp_path):
    table = write_desk(tmp_path / "desk", CASES) / "cases.csv"
    table.write_text(table.read_text().replace("2026-03-14", ""))
    desk.import_folder(table.parent)
    me, run = desk.signed_in(), desk.investigate("B-1")

    page = shows(me, "/console/attention", "Insufficient evidence")
    shows(me, "/console/case?id=B-1", "Fill in the incident date")

    assert "Fill in the date" in page
    assert f"/console/runs/{run['run_id']}/settle" not in page
    led_to(me.submit(f"/console/runs/{run['run_id']}/settle", {"note": "Seen."}))
    assert "Insufficient evidence" in me.get("/console/attention").text
    assert "Fill in" not in desk.signed_in("kim", clearance=[]).get("/console/attention").text


def test_a_spent_budget_is_raised_by_an_administrator_alone(desk):
    desk.import_cases()
    body, key = {"contract": {"budgets": {"tool_calls": 1}}}, {"Idempotency-Key": "tight"}
    run = desk.call("POST", "api", "/v1/cases/B-3/investigations", key, json=body).json()
    me, kim = desk.signed_in(), desk.signed_in("kim", roles=["read", "investigate"])
    assert "higher budget" in shows(me, "/console/attention", "used up its budget")
    assert "higher budget" not in kim.get("/console/attention").text
    path, more = f"/console/runs/{run['run_id']}", {"budget": "tool_calls", "total": "50"}
    assert kim.submit(f"{path}/resume", more).status_code == 403
    led_to(me.submit(f"{path}/resume", more))
    assert desk.ended(run)["status"] == "SUCCEEDED"
    assert " of 50<" in me.get(path).text


def test_a_file_is_added_kept_from_the_uncleared_and_corrected(desk):
    desk.import_cases()
    me, kim = desk.signed_in(), desk.signed_in("kim", roles=["read", "import"])
    case, file = "/console/case?id=B-1", f"/console/case/files/{sha256(MEDICAL)}"
    upload = {"file": ("<i>\u202eé.txt", MEDICAL)}
    for told in ("added", "known"):
        assert led_to(me.submit("/console/case/documents?id=B-1", files=upload)).endswith(told)
    assert "<i>" not in shows(me, case, "Taken for:")
    download = me.get(f"{file}?id=B-1")
    assert download.content == MEDICAL
    assert download.headers["content-type"] == "application/octet-stream"
    assert download.headers["x-content-type-options"] == "nosniff"
    assert re.fullmatch(r"attachment; \S+_%C3%A9\.txt", download.headers["content-disposition"])
    assert me.get(f"{file}?id=B-2").status_code == 404

    correction = {"types": ["HARBOUR_REPORT"], "reason": "Misread."}
    assert file not in kim.get(case).text
    assert kim.get(f"{file}?id=B-1").status_code == 403
    assert kim.submit(f"{file}/correction?id=B-1", correction).status_code == 403
    led_to(me.submit(f"{file}/correction?id=B-1", correction))
    assert "Misread." in me.get(case).text
    assert desk.investigate("B-1")["result"]["decision"]["code"] == "DOCUMENTS_COMPLETE"


def test_a_deadline_makes_a_case_overdue_whatever_its_id(desk):
    desk.import_cases([Case("2026/7&x", MISSING)])
    me, this = desk.signed_in(), "id=2026%2F7%26x"
    shows(me, led_to(me.submit(f"/console/case/investigate?{this}&once={'0' * 32}")), "Needs a")
    path, overdue = f"/console/case/deadline?{this}", "/console/cases?overdue=true"
    assert me.submit(path, {"kind": "date", "on": ""}).status_code == 422
    assert (
        "2 Jan 2020" in me.get(led_to(me.submit(path, {"kind": "date", "on": "2020-01-02"}))).text
    )
    assert "2026/7&amp;x" in me.get(overdue).text
    led_to(me.submit(path, {"kind": "working", "days": "5"}))
    assert "Nothing is overdue" in me.get(overdue).text


def test_a_reader_is_offered_nothing_and_refused_everything(desk):
    desk.import_cases()
    run = f"/console/runs/{desk.investigate('B-1')['run_id']}"
    reader, zeros = desk.signed_in("kim", roles=["read"]), "0" * 32
    for path in ("/console/import", "/console/settings", "/console/case?id=B-1", run):
        page = reader.get(path)
        assert re.findall(r'method="post" action="([^"]+)"', page.text) == ["/console/sign-out"]
    form = {"note": "x", "reason": "x", "kind": "default", "outcome": "failed", "approval_id": "a"}
    on_case = ("investigate", "documents", "deadline", f"files/{zeros * 2}/correction")
    for path in (
        "/console/import",
        *(f"/console/import/{zeros}/{verb}" for verb in ("investigate", "columns", "close")),
        *(f"/console/settings/{name}?version=1&policy=0" for name in ("document", "letter")),
        "/console/settings/remove-samples",
        *(f"{run}/{verb}" for verb in ("send", "cancel", "settle", "outcome", "resume")),
        *(f"/console/case/{verb}?id=B-1&once={zeros}" for verb in on_case),
    ):
        answer = reader.post(path, data={"csrf": hidden(page, "csrf"), **form})
        assert (answer.status_code, "lacks the role" in answer.text) == (403, True), path
