"""Commands that start the embedded stack themselves, and stop it."""

import csv
import json
import os
import re
import signal
import zipfile
from email import message_from_bytes, policy

import pytest

from tests.end_to_end.outside import (
    CLOSED,
    COMPLETE,
    MISSING,
    Case,
    Shell,
    decision,
    effects,
    until,
    write_desk,
)

CASES = [Case("B-1", MISSING), Case("B-2", COMPLETE), Case("B-3", CLOSED)]


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    return Shell(tmp_path_factory.mktemp("commands"))


def test_the_demo_delivers_one_notice_however_often_it_runs(shell):
    story = shell.run("demo").stdout

    (file,) = (shell.home / "mailbox").glob("*.eml")
    mail = message_from_bytes(file.read_bytes(), policy=policy.default)
    assert "daniel.okafor@example.com" in mail["To"]
    assert "Proof of accident" in mail.get_body(["plain"]).get_content()
    assert "C-102" in story and mail["Subject"] in story
    assert re.search("C-102.*complete", story.partition("The claimant replied")[2], re.I)

    *_, sent = shell.json("demo")

    assert (sent["case_id"], effects(sent)) == ("C-102", ["delivered"])
    assert list((shell.home / "mailbox").glob("*.eml")) == [file]
    assert list(shell.home.rglob("postmaster.pid")) == []


def test_a_case_is_exported_from_a_home_whose_stack_is_not_running(shell, tmp_path):
    *_, sent = shell.json("demo")
    (effect,) = sent["effects"]

    shell.run("export", "C-102", "--out", tmp_path / "case.zip")

    with zipfile.ZipFile(tmp_path / "case.zip") as archive:
        letter = archive.read(f"letters/{effect['approval_id']}.txt")
        run, verdict = (
            json.loads(archive.read(f"runs/{sent['run_id']}/{name}.json"))
            for name in ("run", "verdict")
        )
        approval = json.loads(archive.read(f"approvals/{effect['approval_id']}.json"))
    assert b"Proof of accident" in letter
    assert (decision(run), verdict["fault"]) == (MISSING, None)
    assert (approval["status"], approval["run_id"]) == ("approved", sent["run_id"])


def test_investigate_gives_a_program_one_run_a_case_and_a_person_a_table(shell, tmp_path):
    desk = write_desk(tmp_path / "desk", CASES)
    mail_before = set(shell.home.glob("mailbox/*"))

    runs = shell.json("investigate", desk)
    table = shell.run("investigate", desk).stdout

    assert [Case(run["case_id"], decision(run)) for run in runs] == CASES
    assert [each["code"] for each in runs[0]["result"]["missing_documents"]] == ["HARBOUR_REPORT"]
    rows = {case.id: row for row in table.splitlines() for case in CASES if case.id in row}
    assert "Missing required documents" in rows["B-1"] and "Harbour master report" in rows["B-1"]
    assert "Documents complete" in rows["B-2"]
    assert "Case closed" in rows["B-3"]
    assert "3 cases: " in table
    assert set(shell.home.glob("mailbox/*")) == mail_before


def test_ctrl_c_keeps_what_investigate_has_done_and_a_log_shows_progress(shell, tmp_path):
    cases = [Case(f"M-{number}", MISSING) for number in range(1500)]
    desk, report = write_desk(tmp_path / "many", cases), tmp_path / "report.csv"
    options = "--at-once", "2", "--out", report, "--json", "--tenant", "many"
    command = shell.background("investigate", "investigate", desk, *options)
    command.start()
    try:
        until(lambda: re.search(r"Investigating: [1-9].* of 1,500", command.log_tail()), "progress")
        os.kill(command.pid, signal.SIGINT)
        until(lambda: not command.alive(), "the command to end")
    finally:
        command.stop()

    said = command.log_path.read_text()
    printed = [json.loads(line)["case_id"] for line in said.splitlines() if line.startswith("{")]
    with report.open(encoding="utf-8-sig") as file:
        status = {row["case_id"]: row["status"] for row in csv.DictReader(file)}
    assert command.returncode == 130
    assert f"{len(printed)} of 1,500 cases were investigated" in said
    assert printed
    assert status == {
        case.id: "SUCCEEDED" if case.id in printed else "NOT_INVESTIGATED" for case in cases
    }
    assert shell.json("runs", "list", "--status", "RUNNING", "--tenant", "many") == []


def test_a_folder_that_is_no_desk_is_refused_before_anything_is_started(tmp_path):
    shell = Shell(tmp_path)
    (tmp_path / "empty").mkdir()

    absent = shell.run("investigate", "absent", "--json", exit_code=2)
    empty = shell.run("investigate", "empty", "--json", exit_code=2)

    assert "absent does not exist" in absent.stderr
    assert "empty is not a desk folder" in empty.stderr and "cases" in empty.stderr
    assert absent.stdout == empty.stdout == ""
    assert not shell.home.exists()


def test_a_desk_with_a_fault_is_refused_with_the_file_and_the_cause(shell, tmp_path):
    desk = write_desk(tmp_path / "desk", CASES)
    (desk / "cases.csv").write_text("case_id,policy_id\nB-1,boat\n")

    refusal = shell.run("investigate", desk, "--json", exit_code=2)

    assert "cases.csv" in refusal.stderr and "incident_date" in refusal.stderr
    assert refusal.stdout == ""
