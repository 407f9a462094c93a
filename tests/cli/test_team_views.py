import csv
from datetime import UTC, datetime

import pytest

from casewright_cli import reports
from casewright_cli.commands.planner_options import request_fields
from casewright_cli.failure import BadUsage
from casewright_cli.views import runs as view
from casewright_contracts.workspace import WorkspaceEntry, conflicts_in

pytestmark = pytest.mark.quick

ODD = "[red]<b>\x1b[2J\nConflicts"
CONFLICT = "On cover, policy finds 'yes' but evidence finds 'no'."


def agent(name, parent, **fields):
    usual = {"status": "success", "by": "code", "models": [], "steps": 2, "tool_calls": 0}
    return {"id": name, "name": name, "parent": parent, "errors": [], **usual, **fields}


def finding(entry_id, author, stance, content, **fields):
    made = {"entry_id": entry_id, "run_id": "run_1", "created_at": datetime.now(UTC)}
    said = {"subject": "cover", "stance": stance, "content": content}
    return WorkspaceEntry(author_agent=author, **made, **said, **fields)


@pytest.fixture
def run():
    entries = [
        finding("w1", "policy", "no", "Withdrawn.", superseded_by="w2"),
        finding("w2", "policy", "yes", "Covered."),
        finding("w3", "evidence", "no", ODD),
    ]
    team = {
        "workspace": [entry.model_dump(mode="json") for entry in entries],
        "conflicts": [conflict.model_dump(mode="json") for conflict in conflicts_in(entries)],
        "missing_evidence": ["The police report."],
        "supervisor": {"final_status": "conflict_detected", "rationale": "They differ."},
    }
    return {
        **dict.fromkeys(("stop_reason", "stop_detail", "fallback")),
        "run_id": "run_1",
        "case_id": "C-1",
        "mode": "team",
        "planner": "team",
        "status": "ESCALATED",
        "effects": [],
        "models": ["openai:m"],
        "usage": {"model_calls": 1, "cost_usd": "0"},
        "agents": [
            agent("root", None) | {"name": "lead"},
            agent("policy", "root"),
            agent("drafting", "root"),
            agent("evidence", "policy", by="model", models=["openai:m"]),
        ],
        "result": {
            "decision": {"code": "UNCLEAR", "explanation": "See the team."},
            "recommended_action": {"type": "none"},
            "draft_notification": None,
            "evidence": [],
            "team": team,
        },
    }


def test_a_run_shows_its_tree_and_its_dissent_as_plain_text(run, capsys):
    refused = {"kind": "refused", "payload": {"agent": "evidence", "by": {"check": "provenance"}}}

    view.show_run(run, [refused, refused])

    shown = capsys.readouterr().out
    lines = [" ".join(line.split()) for line in shown.splitlines()]
    top = lines.index("lead success code 2")
    assert lines[top + 1 : top + 4] == [
        "├─ policy success code 2",
        "│ └─ evidence success openai:m 2 provenance (2)",
        "└─ drafting success code 2",
    ]
    assert {f"Unresolved. {CONFLICT}", "The police report."} <= set(lines)
    assert "Dissent: w3 (evidence) [red]<b>\ufffd[2J Conflicts" in lines
    assert lines.count("Conflicts") == 1
    assert "Withdrawn" not in shown


def test_the_table_and_the_reports_name_models_and_conflicts(run, capsys, tmp_path):
    view.show_decisions([run])
    reports.write(tmp_path / "r.csv", [run], "desk")
    reports.write(tmp_path / "r.html", [run], "desk")

    shown, page = capsys.readouterr().out, (tmp_path / "r.html").read_text()
    assert CONFLICT in shown
    assert "A model was called for evidence." in shown
    (row,) = csv.DictReader((tmp_path / "r.csv").read_text("utf-8-sig").splitlines())
    assert (row["agents_by_model"], row["unresolved_conflicts"]) == ("evidence", CONFLICT)
    assert "Dissent: w3 (evidence) [red]&lt;b&gt;" in page


def test_agents_are_switched_singly(capsys):
    fields = request_fields("team", "openai:a", ["all", "policy=openai:b"])

    assert fields["contract"] == {"team": {"models": {"all": "default", "policy": "openai:b"}}}
    assert not capsys.readouterr().err


@pytest.mark.parametrize("switches", [None, ["policy=openai:b"]])
def test_a_model_that_no_agent_uses_is_warned_of(switches, capsys):
    request_fields("team", "openai:a", switches)

    assert "no agent uses openai:a" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("mode", "switches", "advice"),
    [
        ("workflow", ["policy"], "--mode team"),
        ("team", ["openai:a"], "NAME=MODEL"),
        ("team", ["policy=gpt"], "NAME=MODEL"),
        ("team", ["policy", "policy=openai:a"], "two models"),
    ],
)
def test_a_bad_switch_says_what_to_write(mode, switches, advice):
    with pytest.raises(BadUsage, match=advice):
        request_fields(mode, None, switches)
