"""A file that is too large to store is a problem of its case, not of the desk."""

import pytest

from casewright.client import Client
from casewright_cli.desks.upload import upload_desk
from casewright_cli.failure import BadUsage
from tests.console.support import CASES
from tests.end_to_end.outside import until, write_desk


def enlarge(file, size):
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("ab") as sparse:
        sparse.truncate(size)


@pytest.fixture
def folder(tmp_path):
    folder = write_desk(tmp_path / "desk", CASES)
    enlarge(folder / "documents/B-1/film.mp4", 150 * 10**6)
    enlarge(folder / "documents/B-1/disk.img", 3 * 10**9)
    return folder


def assert_only_those_files_have_a_problem(desk):
    def read():
        files = desk.call("GET", "gateway", "/v1/case-files?case_id=B-1").json()["files"]
        return all(file["pages"] is not None for file in files) and files

    assert len(desk.items("gateway", "/v1/cases")) == len(CASES)
    run = desk.investigate("B-1")
    problems = {file["name"]: file["problem"] for file in until(read, "reading", 60)}
    assert set(problems) == {"film.mp4", "disk.img"}
    assert all("larger than 100 MiB" in problem for problem in problems.values())
    assert run["status"] == "INSUFFICIENT_EVIDENCE"


def test_from_the_command_line(desk, folder):
    with Client(desk.urls["api"], desk.api_key) as client:
        [warning] = upload_desk(client, folder, replace=False)["warnings"]
    assert "documents/B-1/disk.img, documents/B-1/film.mp4" in warning
    assert_only_those_files_have_a_problem(desk)


def test_from_the_browser(desk, folder, page):
    desk.open_console(page)
    page.get_by_role("navigation", name="Console").get_by_role("link", name="Import").click()
    page.get_by_label("A whole folder").set_input_files(folder)
    page.get_by_role("button", name="Continue").click()
    page.get_by_text("and so not stored").wait_for()
    page.get_by_label("Investigate the new").uncheck()
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("heading", name="Imported").wait_for()
    assert_only_those_files_have_a_problem(desk)


def test_a_table_that_is_too_large_still_stops_the_import(desk, folder):
    enlarge(folder / "cases.csv", 150 * 10**6)
    refusal = pytest.raises(BadUsage, match=r"cases\.csv.*larger than 100 MiB")
    with Client(desk.urls["api"], desk.api_key) as client, refusal:
        upload_desk(client, folder, replace=False)
