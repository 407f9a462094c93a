"""The public page behind a letter's link."""

import html
import io
import json
import re
from datetime import timedelta
from zipfile import ZipFile

import pytest
from PIL import Image, ImageDraw, ImageFilter

from casewright_approval.uploads import links
from casewright_approval.uploads.progress import progress_of
from casewright_contracts.feedback import Feedback, FileFeedback
from casewright_contracts.follow_ups import Standing
from casewright_contracts.values import sha256
from casewright_runtime.clock import now
from tests.console.support import REPORT
from tests.end_to_end.outside import COMPLETE, CONTENTS, MISSING, Case, until, write_desk

DOUBTFUL = b"The boat broke from its mooring on 14 March 2026, and was found at the north quay."
INVOICE = b"""Invoice 4411

Northgate Garage
Bill to: Zoltan Quist
Date: 20 March 2026
Rear bumper 480.00 EUR
Total due: 480.00 EUR
"""
MEDICAL = b"Medical report\n\nPatient: Zoltan Quist\nDiagnosis: fracture of the tibia\nDr. Kay"


def link_in(approval):
    return re.search(r"http://[^\s'\"\\]+/upload/[\w.-]+\w", str(approval["action"]))[0]


@pytest.fixture
def approval(desk):
    desk.import_cases()
    return desk.waiting()


@pytest.fixture
def link(desk, approval):
    desk.approve(approval)
    desk.ended(approval)
    return link_in(approval)


@pytest.fixture
def visitor(stack):
    with stack.visitor() as browser:
        browser.headers["Accept"] = "text/html"
        yield browser


def send(visitor, link, *contents):
    return visitor.post(link, files=[("file", ("<b>scan.txt", each)) for each in contents])


def told(visitor, link, name, content):
    """The page's words, once the file has been read."""
    assert visitor.post(link, files={"file": (name, content)}).status_code == 303
    page = until(lambda: "Being read" not in (text := visitor.get(link).text) and text, name, 60)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())


def blurred_photo():
    picture, saved = Image.new("L", (900, 1200), "white"), io.BytesIO()
    ImageDraw.Draw(picture).multiline_text((60, 60), REPORT.decode(), font_size=26)
    picture.filter(ImageFilter.GaussianBlur(9)).save(saved, "JPEG")
    return saved.getvalue()


def files(desk, case_id="B-1"):
    return desk.call("GET", "gateway", f"/v1/cases/{case_id}").json()["files"]


def standing(desk):
    return desk.call("GET", "api", "/v1/follow-ups/B-1").json()


def test_unapproved_expired_and_made_up_links_get_the_same_page(stack, desk, approval, visitor):
    link = link_in(approval)
    answers = [visitor.get(link), send(visitor, link, REPORT)]
    desk.approve(approval)
    assert visitor.get(link).status_code == 200
    answers += [visitor.get(each) for each in (link[:-1], "/upload/%00", "/upload/a/b", "/upload/")]
    sql = "UPDATE approvals SET upload_until = now() WHERE tenant_id = :t RETURNING 1"
    stack.sql("approval", sql, t=desk.tenant_id)
    answers += [visitor.get(link), send(visitor, link, REPORT)]

    assert {(each.status_code, each.text) for each in answers} == {(404, answers[0].text)}
    assert files(desk) == []


def test_the_page_names_the_desk_the_case_and_what_is_missing_and_nothing_else(
    desk, approval, link, visitor
):
    page = visitor.get(link)
    for named in ("The Harbour Desk", "Your claim <bdi>B-1", "Harbour master report"):
        assert named in page.text
    private = {*CONTENTS, desk.tenant_id, "Loss statement", "/console/"} - {"Harbour master"}
    assert [each for each in private if each in page.text] == []
    assert page.headers["referrer-policy"] == "no-referrer"
    assert page.headers["cache-control"] == "no-store"
    assert "noindex" in page.headers["x-robots-tag"]
    assert "set-cookie" not in page.headers


def test_files_reach_that_case_alone_and_complete_it(desk, link, visitor):
    first, again = send(visitor, link, REPORT, b"A note."), send(visitor, link, REPORT)

    assert (first.status_code, first.headers["location"]) == (303, again.headers["location"])
    assert (len(files(desk)), files(desk, "B-2")) == (2, [])
    until(lambda: "We need nothing more" in visitor.get(link).text, "the thanks", 30)
    assert visitor.get(link).text.count("&lt;b&gt;scan.txt") == 2
    assert "Please send" not in visitor.get(link).text
    assert standing(desk)["decision"] == COMPLETE


def test_after_a_doubtful_file_the_page_stays_open_for_a_better_one(desk, link, visitor):
    send(visitor, link, DOUBTFUL)
    until(lambda: standing(desk)["status"] == "INSUFFICIENT_EVIDENCE", "the doubt", 60)
    until(lambda: not standing(desk)["checking"], "the end of the check", 60)

    page = visitor.get(link).text
    assert ("We need nothing more" in page, 'type="file"' in page) == (False, True)
    assert "someone will look at it" in page
    assert "Harbour master report" in page.partition("What you have sent")[0]
    assert "data-live" not in page
    send(visitor, link, REPORT)
    until(lambda: "We need nothing more" in visitor.get(link).text, "the thanks", 60)


def test_too_much_is_refused_with_a_page_and_nothing_is_stored(desk, link, visitor):
    for contents in (
        [b"x"] * (links.FILES_AT_ONCE_MAX + 1),
        [REPORT, bytes(links.FILE_BYTES_MAX + 1)],
        [bytes(links.FILE_BYTES_MAX)] * 3,
    ):
        refused = send(visitor, link, *contents)
        assert refused.status_code in (400, 413)
        assert "Nothing was sent. Please send up to 10 files" in refused.text
    assert send(visitor, link, b"").status_code == 422
    assert files(desk) == []


def test_a_link_takes_only_so_many_files_and_sendings(link, visitor):
    for _ in range(4):
        assert send(visitor, link, *[b"A note."] * (links.FILES.most // 4)).status_code == 303
    assert links.FILES.refusal in send(visitor, link, REPORT).text
    *_, last = [visitor.post(link) for _ in range(links.SENDINGS.most - 4)]
    assert (last.status_code, links.SENDINGS.refusal in last.text) == (429, True)
    assert visitor.get(link).status_code == 200


def test_each_file_is_told_what_became_of_it_and_why(link, visitor):
    blurred = told(visitor, link, "IMG_1.jpg", blurred_photo())
    assert "IMG_1.jpg Not accepted We could not read it." in blurred
    assert "We still need: Harbour master report" in blurred

    wrong = told(visitor, link, "bill.txt", INVOICE)
    assert "bill.txt Not accepted It does not seem to be one of the documents" in wrong

    right = told(visitor, link, "report.txt", REPORT)
    assert "report.txt Accepted Accepted as: Harbour master report." in right
    assert ("We still need" in right, "IMG_1.jpg" in right, "Quist" in right) == (
        False,
        True,
        False,
    )


def test_no_restricted_name_private_note_or_file_of_the_desk_is_shown(desk, link, visitor):
    own = {"file": ("internal memo.txt", INVOICE)}
    desk.call("POST", "gateway", "/v1/cases/B-1/documents", files=own).raise_for_status()
    page = told(visitor, link, "tibia.txt", MEDICAL)
    assert "A file Not accepted" in page
    assert [each for each in ("tibia", "edical", "Quist", "memo") if each in page] == []
    assert "memo" not in told(visitor, link, "mine.txt", INVOICE)

    told(visitor, link, "report.txt", REPORT)
    for reason, tell in (("Looks forged.", False), ("The stamp is cut off.", True)):
        body = {"sha256": sha256(REPORT), "types": [], "reason": reason, "tell_customer": tell}
        desk.call("POST", "gateway", "/v1/case-files/corrections?case_id=B-1", json=body)
        page = visitor.get(link).text
        assert (reason in page, "Accepted as" in page) == (tell, False)


def test_what_was_sent_shows_only_to_the_address_that_sent_it(stack, desk, link, visitor):
    assert "bill.txt" in told(visitor, link, "bill.txt", INVOICE)
    elsewhere = """
        UPDATE uploads SET recipient = 'other@example.com'
        WHERE approval_id IN (SELECT approval_id FROM approvals WHERE tenant_id = :t) RETURNING 1
    """
    stack.sql("approval", elsewhere, t=desk.tenant_id)

    assert "bill.txt" not in visitor.get(link).text


def test_the_page_gives_up_on_a_slow_reader_and_does_without_the_gateway(desk, link):
    case = Standing.model_validate(standing(desk))
    sent = [links.SentFile("a" * 64, "scan.pdf", now())]
    unread = Feedback(files={"a" * 64: FileFeedback(outcome="reading")})

    assert progress_of(case, unread, sent, now()).may_change
    late = progress_of(case, unread, sent, now() + timedelta(minutes=3))
    assert (late.may_change, late.files[0].told.outcome) == (False, "received")
    alone = progress_of(case, None, sent, now())
    assert [each.name for each in alone.needed] == ["Harbour master report"]
    assert alone.files[0].name is None


def test_the_export_says_who_supplied_each_file_and_who_moved_the_deadline(desk, link, visitor):
    kim = desk.signed_in("kim", name="Kim")
    kim.submit("/console/case/documents?id=B-1", files={"file": ("bill.txt", INVOICE)})
    told(visitor, link, "report.txt", REPORT)
    for body in ({"on": "2031-05-01"}, {"on": "2031-06-01"}, {}):
        desk.call("PUT", "api", "/v1/follow-ups/B-1/deadline", json=body).raise_for_status()

    archive = ZipFile(io.BytesIO(desk.call("GET", "approval", "/v1/exports?case_id=B-1").content))
    story = re.sub(r"<[^>]*>", "", html.unescape(archive.read("index.html").decode()))
    by = {each["name"]: each["supplied_by"] for each in json.loads(archive.read("files.json"))}
    changes = json.loads(archive.read("deadline.json"))["changes"]

    assert (by["bill.txt"], by["report.txt"][:12]) == ("reviewer:kim", "upload-link:")
    assert [(each["deadline"] or "")[:7] for each in changes] == ["2031-05", "2031-06", ""]
    assert changes[2]["before"] == changes[1]["deadline"]
    for words in ("by kim.", "by the customer's upload link.", "“tests” set it to 1 May 2031"):
        assert words in story


def test_the_export_names_who_imported_a_file(desk, tmp_path):
    scans = write_desk(tmp_path / "desk", [Case("B-1", MISSING)]) / "documents" / "B-1"
    scans.mkdir(parents=True)
    (scans / "report.txt").write_bytes(REPORT)
    desk.import_folder(tmp_path / "desk")

    archive = ZipFile(io.BytesIO(desk.call("GET", "approval", "/v1/exports?case_id=B-1").content))
    assert "by <bdi>the API key “tests”" in archive.read("index.html").decode()
