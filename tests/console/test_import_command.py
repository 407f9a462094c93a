"""`import` morning after morning, and `PUT`, on the running stack."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

from casewright_cli.packs import demo_folder
from casewright_contracts.values import sha256
from tests.console.importing import zipped
from tests.console.support import CASES, REPORT
from tests.end_to_end.outside import MISSING, Case, until, write_desk

SEND = ("--investigate", "--send-after-approval")


def run(desk, *arguments, **options):
    where = ("--url", desk.urls["api"], "--api-key", desk.api_key)
    return desk.stack.shell.run(*map(str, arguments), *where, **options)


def runs_at_rest(desk):
    def found():
        runs = desk.items("api", "/v1/runs")
        return all(each["status"] != "RUNNING" for each in runs) and runs

    return sorted(each["case_id"] for each in until(found, "the runs"))


def put(desk, case_id, **fields):
    body = {"pack": "claims", "fields": fields}
    return desk.call("PUT", "gateway", f"/v1/cases/{case_id}", json=body)


def test_each_morning_starts_only_what_is_new_or_changed(desk, tmp_path):
    run(desk, "import", write_desk(tmp_path / "monday", CASES), *SEND)
    assert runs_at_rest(desk) == ["B-1", "B-2", "B-3"]

    folder = write_desk(tmp_path / "tuesday", [*CASES[:2], Case("B-4", MISSING)])
    (folder / "policies.yaml").unlink()
    (folder / "cases.csv").rename(folder / "Export (2).csv")
    scans = zipped({"Scans/b2 report.txt": REPORT, "Scans/payroll.txt": b"secret"})
    (folder / "post.zip").write_bytes(scans["buffer"])
    told = run(desk, "import", folder, "--dry-run", *SEND).stdout
    for line in ("1 created, 1 changed, 1 unchanged", "and kept: B-3", "post/Scans/payroll.txt"):
        assert line in told
    assert len(desk.items("gateway", "/v1/cases")) == 3

    imported = json.loads(run(desk, "import", folder, "--json", *SEND).stdout)
    assert len(imported["run_ids"]) == 2
    assert json.loads(run(desk, "import", folder, "--json", *SEND).stdout)["run_ids"] == []
    assert runs_at_rest(desk) == ["B-1", "B-2", "B-2", "B-3", "B-4"]
    asked = desk.call("POST", "gateway", "/v1/files/missing", json={"sha256": [sha256(b"secret")]})
    assert asked.json()["missing"], "a file of no case must not leave the disk"
    assert "policies.yaml" in run(desk, "import", folder, "--replace", exit_code=2).stderr


def test_a_case_that_was_looked_at_meanwhile_gets_no_second_run(desk):
    desk.import_cases()
    desk.investigate("B-1")
    (changed,) = put(desk, "B-1", claimant="Ada Quill").json()["cases"]
    until(lambda: len(desk.items("api", "/v1/runs")) == 2, "the run that starts by itself")
    body = {"case_ids": ["B-1", "B-2"], "unless_seen": {"B-1": changed["version"], "B-2": 1}}
    desk.call("POST", "api", "/v1/investigations", {"Idempotency-Key": "k"}, json=body)
    assert runs_at_rest(desk) == ["B-1", "B-1", "B-2"]


def test_put_adds_and_changes_one_case(desk):
    fields = {"incident_date": "2026-03-14", "received_documents": ["Loss statement"]}
    assert put(desk, "2026/7", **fields).json()["code"] == "bad_input"
    desk.import_cases()
    first, again = (put(desk, "2026/7", **fields).json() for _ in range(2))
    assert (first["created"], again["unchanged"], again["cases"]) == (1, 1, [])
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(lambda n: put(desk, "2026/7", **{f"fact_{n}": n}), range(5)))
    case = desk.call("GET", "gateway", "/v1/cases/2026/7").json()
    assert (case["version"], len(case["body"]["facts"])) == (6, 5)
    assert desk.investigate("2026/7")["result"]["decision"]["code"] == MISSING


def test_a_support_desk_keeps_what_a_folder_of_tickets_leaves_out(desk, tmp_path):
    desk.import_folder(demo_folder("support"))
    shutil.copy(demo_folder("support") / "tickets.csv", tmp_path)
    assert desk.import_folder(tmp_path)["shared_records_changed"] == 0


def test_only_the_samples_are_removed(desk):
    samples = desk.import_folder(demo_folder("claims"))["case_ids"]
    put(desk, samples[0], claimant="Someone real").raise_for_status()
    assert f"Removed {len(samples) - 1} sample" in run(desk, "remove-samples").stdout
    assert [each["case_id"] for each in desk.items("gateway", "/v1/cases")] == samples[:1]
    assert desk.investigate(samples[0])["result"]["decision"]["code"] != "POLICY_NOT_APPLICABLE"


def test_a_changed_policy_gives_each_open_case_one_more_run(desk, tmp_path):
    folder = write_desk(tmp_path / "desk", CASES[:2])
    run(desk, "import", folder, *SEND)
    assert runs_at_rest(desk) == ["B-1", "B-2"]
    with (folder / "policies.yaml").open("a") as policies:
        policies.write("    - {code: INVOICE, name: Invoice}\n")
    run(desk, "import", folder, *SEND)
    until(lambda: len(desk.items("api", "/v1/runs")) >= 4, "the new runs", 60)
    assert runs_at_rest(desk) == ["B-1", "B-1", "B-2", "B-2"]
