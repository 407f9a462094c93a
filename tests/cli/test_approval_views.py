from pathlib import Path

import pytest

from casewright_cli.commands.client_options import ClientOptions
from casewright_cli.views import approvals as view

pytestmark = pytest.mark.quick

APPROVAL = {
    "approval_id": "apr_01JABCDEFGHJKMNPQRSTVWXYZ0_1",
    "case_id": "T-1",
    "status": "pending",
    "risk": "high",
    **dict.fromkeys(("reviewer", "replaces", "replaced_by", "at_stake")),
    "votes": [],
    "votes_needed": 1,
    "escalated": False,
    "expires_at": "2027-01-01T12:00:00Z",
    "digest": "0" * 64,
    "earlier_rejections": [],
    "result": {},
    "action": {"type": "send_notification", "channel": "http", "arguments": {}},
}


def test_the_list_shows_the_risk_and_an_id_that_can_be_copied(capsys):
    view.show_list([APPROVAL])
    assert {"high", APPROVAL["approval_id"]} <= set(capsys.readouterr().out.split())


def test_an_approval_shows_its_risk(capsys, monkeypatch):
    monkeypatch.setattr(view, "show_result", lambda result: None)
    view.show_approval(APPROVAL)
    assert "Risk: high" in capsys.readouterr().out


def test_the_next_command_reaches_the_same_stack_and_shows_no_key(capsys):
    options = ClientOptions(home=Path("/srv/my desk"), api_key="cw_secret")
    decided = APPROVAL | {"status": "approved", "run_id": "run_1", "replaces": None}

    view.show_outcome(decided, options.same_stack)

    assert capsys.readouterr().out.endswith("casewright runs show run_1 --home '/srv/my desk'\n")
