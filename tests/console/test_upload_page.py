"""The public page behind a letter's link."""

import re

import pytest

from casewright_approval.uploads import links
from tests.console.support import REPORT
from tests.end_to_end.outside import COMPLETE, CONTENTS, until

DOUBTFUL = b"The boat broke from its mooring on 14 March 2026, and was found at the north quay."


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


def test_the_page_shows_what_is_missing_and_nothing_else(desk, approval, link, visitor):
    page = visitor.get(link)
    assert "Harbour master report" in page.text
    private = {*CONTENTS, "B-1", desk.tenant_id, "Loss statement", "/console/"} - {"Harbour master"}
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
    assert "scan" not in visitor.get(link).text
    assert standing(desk)["decision"] == COMPLETE


def test_after_a_doubtful_file_the_page_stays_open_for_a_better_one(desk, link, visitor):
    send(visitor, link, DOUBTFUL)
    until(lambda: standing(desk)["status"] == "INSUFFICIENT_EVIDENCE", "the doubt", 60)
    until(lambda: not standing(desk)["checking"], "the end of the check", 60)

    page = visitor.get(link).text
    assert ("We need nothing more" in page, 'type="file"' in page) == (False, True)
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
