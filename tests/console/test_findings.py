"""Findings follow clearance, and citations come with pictures of their pages."""

import html
import re

from casewright_contracts.values import sha256
from tests.console.seeds import PLAIN, approval, path, seed
from tests.console.support import REPORT
from tests.end_to_end.outside import MISSING, Case, write_desk
from tests.support.specimens import text_pdf

SECRET = "tibia"
OPEN = {"ref": "file://A/bill.pdf", "sha256": "a" * 64, "page": 1, "quote": "Bumper, 480 EUR"}
CLOSED = {
    "ref": f"file://A/{SECRET}.pdf",
    "sha256": "b" * 64,
    "page": 2,
    "quote": f"Fracture of the {SECRET}",
    "restricted": ["medical"],
}


def entry(number, content, **more):
    made = {"run_id": "r", "author_agent": "evidence", "created_at": "2026-01-01T00:00:00Z"}
    return {"entry_id": f"w{number}", "content": content, **made, **more}


def file(name, sha256, reason):
    found = {"type": "REPORT", "pages": [1], "counts": False, "reason": reason}
    return {"name": name, "sha256": sha256, "documents": [found]}


RESULT = PLAIN | {
    "decision": {"code": "MISSING", "explanation": f"A model says that the {SECRET} broke."},
    "evidence": [OPEN, CLOSED],
    "checklist": [
        {"name": "Report", "state": "missing", "reason": f"Not counted: {SECRET}.pdf. Unsigned."},
        {"name": "Bill", "state": "present", "reason": "Found in bill.pdf.", "file": "bill.pdf"},
    ],
    "files": [
        file("bill.pdf", OPEN["sha256"], "It has a total."),
        file(f"{SECRET}.pdf", CLOSED["sha256"], f"It is headed '{SECRET}'."),
        file("uncited.pdf", "c" * 64, f"An X-ray of a {SECRET}."),
    ],
    "judgements": [{"about": SECRET}],
    "escalation": {"status": "conflicting", "rationale": SECRET, "citations": [CLOSED["ref"]]},
    "team": {
        "agents": [],
        "workspace": [
            entry(1, "The case says that nobody was hurt."),
            entry(2, f"The {SECRET} is broken.", restricted=["medical"]),
            entry(3, f"It is the left {SECRET}.", entry_type="risk", evidence_refs=[CLOSED["ref"]]),
        ],
        "conflicts": [
            {
                "conflict_id": "c",
                "subject": SECRET,
                "agents_involved": ["evidence"],
                "description": f"On {SECRET}, they differ.",
                "evidence_refs": [],
                "resolution_status": "unresolved",
                "entries": ["w1", "w2"],
                "dissent": ["w1", "w2"],
            }
        ],
        "dissent": ["w1", "w2"],
        "missing_evidence": [f"A scan of the {SECRET}."],
        "supervisor": {"final_status": "conflict_detected", "rationale": f"See the {SECRET}."},
    },
}


def test_no_medical_text_reaches_a_reviewer_without_the_clearance(desk):
    (item,) = seed(desk, approval("A", result=RESULT))
    clerk = desk.signed_in("kim", clearance=["legal"])
    doctor = desk.signed_in("lee", clearance=["medical"]).get(path(item)).text

    shown = clerk.get(path(item)).text
    refused = clerk.submit(f"{path(item)}/reject", {"digest": item["digest"]}).text

    for page in (shown, refused, clerk.get("/console/queue").text):
        assert SECRET not in page
        assert CLOSED["sha256"] not in page
    assert path(item) not in clerk.get("/console/queue", params={"q": SECRET}).text
    for words in ("Restricted", OPEN["quote"], "Found in bill.pdf", "nobody was hurt", "a total"):
        assert words in shown
    for words in (CLOSED["quote"], "is broken", "they differ", "A scan of", "Unsigned", "headed"):
        assert words in doctor


def test_a_picture_is_a_jpeg_and_follows_tenant_and_clearance(desk, stack, tmp_path):
    folder = write_desk(tmp_path / "desk", [Case("B-1", MISSING)])
    lines = ["Medical report", "Patient: Ada Quillfeather", "Date of examination: 15 March 2026"]
    lines += [f"Diagnosis: fracture of the left {SECRET}", "Treatment: a cast for six weeks"]
    (folder / "documents" / "B-1").mkdir(parents=True)
    (folder / "documents" / "B-1" / "scan.pdf").write_bytes(text_pdf([*lines, "Dr Lee, signed"]))
    desk.import_folder(folder)
    item, owner, clerk = desk.waiting(), desk.signed_in(), desk.signed_in("kim", clearance=[])

    address = html.unescape(
        re.search(r'src="(/console/page-im.*?)"', owner.get(path(item)).text)[1]
    )
    picture = owner.get(address)

    assert picture.headers["content-type"] == "image/jpeg"
    assert picture.headers["x-content-type-options"] == "nosniff"
    assert not re.search("page-image|scan.pdf|Medical report", clerk.get(path(item)).text)
    assert clerk.get(address).status_code == 403
    assert stack.new_desk().signed_in().get(address).status_code == 404


def test_records_and_topics_are_named_in_words(desk):
    cited = [{"ref": ref, "sha256": "d" * 64} for ref in ("case://A/1@3", "correction://A/ff@1")]
    result = PLAIN | {
        "decision": {"code": "CONFLICT", "explanation": "On document:policereport, they differ."},
        "checklist": [{"code": "POLICE_REPORT", "name": "Police form", "state": "missing"}],
        "evidence": cited,
    }
    (item,) = seed(desk, approval("A/1", result=result))
    shown = html.unescape(re.sub(r"<[^>]*>", "", desk.signed_in().get(path(item)).text))

    for words in ("On “Police form”, they", "Case A/1, version 3", "A handler's correction"):
        assert words in shown
    assert "://" not in shown


def test_a_text_file_can_be_read_from_its_quotation_with_clearance_only(desk):
    desk.import_cases()
    note = b"Medical report\n\nPatient: Ann Lee\nDiagnosis: fracture of the tibia\nDr. Kay"
    for name, content in {"report.txt": REPORT, "note.txt": note}.items():
        desk.call("POST", "gateway", "/v1/cases/B-1/documents", files={"file": (name, content)})
    me, run = desk.signed_in(), desk.investigate("B-1")
    page = me.get(f"/console/runs/{run['run_id']}").text
    links = [html.unescape(x) for x in re.findall(r'href="(/console/page-text.*?)"', page)]

    assert "struck the quay wall" in me.get(next(x for x in links if sha256(REPORT) in x)).text
    closed = f"/console/page-text?case_id=B-1&page=1&sha256={sha256(note)}"
    assert SECRET in me.get(closed).text
    assert desk.signed_in("kim", name="Kim").get(closed).status_code == 403
