"""The how-to's own files and command, as a reader would copy them."""

import csv
import re
import shlex
import subprocess
import sys
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs" / "bring-your-own-cases.md").read_text(encoding="utf-8")


def test_the_how_to_leads_from_an_export_to_a_report(tmp_path):
    for name, content in re.findall(r"^`(my-desk/\S+)`\n```\w+\n(.*?)```", PAGE, re.M | re.S):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content, encoding="utf-8")
    arguments = shlex.split(re.search(r"```sh\n\./run (.*)\n", PAGE)[1].replace(".html", ".csv"))

    command = [Path(sys.executable).with_name("casewright"), *arguments, "--home", "home"]
    subprocess.run(command, cwd=tmp_path, check=True)

    with (tmp_path / "report.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [(row["case_id"], row["decision"], row["missing_documents"]) for row in rows] == [
        ("00417", "DOCUMENTS_COMPLETE", ""),
        ("00418", "MISSING_REQUIRED_DOCUMENTS", "ACCIDENT_CERTIFICATE; REPAIR_ESTIMATE"),
    ]
    assert "scan0001.txt" in rows[0]["evidence"]
