"""The manual's steps that give a new pack the mode `team`."""

import re
from pathlib import Path

from casewright_cli.commands.pack import new
from casewright_testing import Rehearsal

PAGE = (Path(__file__).parents[2] / "docs" / "teams.md").read_text()


def test_a_new_pack_with_the_manuals_blocks_decides_as_its_workflow_does(tmp_path, monkeypatch):
    new("buying", tmp_path)
    for path, text in re.findall(
        r"^`(\S+)`, continued:\n\n```python\n(.*?)^```", PAGE, re.M | re.S
    ):
        (tmp_path / path).write_text(f"{(tmp_path / path).read_text()}\n{text}")
    monkeypatch.syspath_prepend(tmp_path / "src")
    desk = Rehearsal("buying")
    *decided, lacking = [desk.investigate(case, mode="team") for case in desk.case_ids]
    assert [each.decision for each in decided] == ["WITHIN_LIMIT", "OVER_LIMIT"]
    assert [each.decision for each in decided] == [
        desk.investigate(each.run.case_id).decision for each in decided
    ]
    assert (lacking.run.status, lacking.decision) == ("ESCALATED", None)
