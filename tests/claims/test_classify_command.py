"""`casewright documents classify`, as a user runs it."""

import json
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

DEMO = Path(str(files("casewright_claims") / "demo"))
BUNDLE = DEMO / "documents" / "C-112" / "doc00218.pdf"


def classify(*arguments: object) -> subprocess.CompletedProcess[str]:
    command = [Path(sys.executable).with_name("casewright"), "documents", "classify", *arguments]
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)


def test_each_file_gets_a_line_in_the_order_given(tmp_path: Path) -> None:
    empty, huge = tmp_path / "empty.pdf", tmp_path / "huge.pdf"
    empty.touch()
    with huge.open("wb") as file:
        file.truncate(101 * 1024 * 1024)
    done = classify(BUNDLE, empty, huge, "--json", "--home", tmp_path / "home")
    assert done.returncode == 0
    bundle, *unreadable = map(json.loads, done.stdout.splitlines())
    assert list(bundle) == ["file", "readable", "documents"]
    assert list(bundle["documents"][0]) == [
        "type",
        "pages",
        "counts",
        "reason",
        "verdict",
        "fields",
    ]
    assert [(each["type"], each["pages"], each["counts"]) for each in bundle["documents"]] == [
        ("LOSS_STATEMENT", [1], True),
        ("REPAIR_ESTIMATE", [2], True),
        ("ACCIDENT_CERTIFICATE", [3], False),
    ]
    assert [(e["file"], e["readable"]) for e in unreadable] == [
        (str(empty), False),
        (str(huge), False),
    ]
    assert "100 MiB" in unreadable[1]["reason"]
    assert not (tmp_path / "home").exists()


def test_a_desks_own_type_is_found_and_shown_in_a_table(tmp_path: Path) -> None:
    desk = shutil.copytree(DEMO, tmp_path / "desk")
    with (desk / "policies.yaml").open("a") as policies:
        policies.write(
            "    - {code: TOW_SLIP, name: Towing slip,"
            " description: A recovery firm's record of towing a vehicle to a yard.}\n"
        )
    slip = tmp_path / "0007.txt"
    slip.write_text(
        "Towing Slip\nNorthway Recovery\nDate: 4 June 2026\nVehicle: red saloon, TE57 CAR\n"
        "Towed from: Quarry Lane\nTowed to: Northway yard\nDistance: 14 km\nDriver: Sam Pike\n"
    )
    done = classify(slip, "--desk", desk)
    assert done.returncode == 0
    assert ["TOW_SLIP", "yes"] in [line.split()[2:4] for line in done.stdout.splitlines()]


def test_a_wrong_path_is_bad_input(tmp_path: Path) -> None:
    (tmp_path / "cases.csv").touch()
    for arguments, says in [
        ([BUNDLE, tmp_path / "gone.pdf"], "gone.pdf does not exist"),
        ([tmp_path], "is a folder"),
        ([BUNDLE, "--desk", tmp_path], "policies.yaml"),
    ]:
        done = classify(*arguments, "--json")
        assert (done.returncode, done.stdout) == (2, "")
        assert says in done.stderr
