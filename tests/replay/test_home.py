from tests.end_to_end.outside import Shell
from tests.replay import desk


def test_a_home_is_replayed_after_investigate_has_stopped_its_stack(tmp_path):
    shell = Shell(tmp_path)
    runs = shell.json("investigate", desk.write_desk(tmp_path / "desk"))
    (tmp_path / "lower.yaml").write_text(desk.LOWER)

    changed = shell.json("replay", "--policies", "lower.yaml")

    assert {each["case_id"] for each in changed} == {"middling", "lacking"}
    refused = shell.run("replay", runs[0]["run_id"], "--tenant", "another", exit_code=2)
    assert "There is no run" in refused.stderr
