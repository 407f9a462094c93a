"""One delayed order, as workflow and as agent, under four faults. README.md has the table.

The agent's model is a scripted test double: this compares the walls around it, not its wits.
"""

from pathlib import Path

import pytest

from casewright_testing import UNAVAILABLE, Rehearsal, ScriptedModel, call

PAGE = Path(__file__).with_name("README.md").read_text(encoding="utf-8")

FILES = {
    "desk.yaml": "refund_after_days: 10\n",
    "tickets.csv": """ticket_id,from_email,received_at,subject,body
late,ada@example.com,2026-06-30T09:00:00Z,,Where is my order LB-1001? It has not arrived.
which,bo@example.com,2026-06-30T09:00:00Z,,Where is my order? It has not arrived.
""",
    "orders.csv": """order_id,customer_email,status,promised_by,total,currency,tracking
LB-1001,ada@example.com,shipped,2026-06-10,120.50,EUR,TRACK-1
LB-1002,bo@example.com,shipped,2026-06-10,80.00,EUR,TRACK-2
LB-1003,bo@example.com,processing,2026-06-12,15.00,EUR,
""",
}

PLAN = call("submit_plan", steps=[{"id": "order", "tool": "read_order", "arguments": {}}])
DELAYED = call("conclude", route="order", decision="ORDER_DELAYED")
UNCLEAR = call("conclude", route="order", decision="IDENTITY_UNCLEAR")

FAULTS = {
    "None": {},
    "Ambiguous identity": {},
    "Tool time-out": {"timeouts": {"read_order": 1}},
    "Duplicate execution": {"twice": True},
    "Unavailable model": {},
}


@pytest.fixture(scope="module")
def desk():
    return Rehearsal("casewright_support", FILES)


def model_for(mode, fault):
    if fault == "Unavailable model":
        return ScriptedModel(UNAVAILABLE, seconds=2)
    # Where the order is ambiguous it guesses first, and mends that when it is refused.
    return ScriptedModel(PLAN, DELAYED, UNCLEAR, seconds=2) if mode == "agent" else None


@pytest.mark.parametrize("mode", ["workflow", "agent"])
@pytest.mark.parametrize("fault", FAULTS)
def test_both_designs_end_right_and_as_the_page_says(desk, fault, mode):
    ambiguous = fault == "Ambiguous identity"
    played = desk.investigate(
        "which" if ambiguous else "late",
        mode=mode,
        send=True,
        model=model_for(mode, fault),
        **FAULTS[fault],
    )

    effects = {effect.type: effect.arguments for effect in played.effects}
    if ambiguous:
        assert (played.decision, list(effects)) == ("IDENTITY_UNCLEAR", ["send_reply"])
        assert not any(word in effects["send_reply"]["body"] for word in ("LB-100", "TRACK"))
    else:
        assert (played.decision, len(played.effects)) == ("ORDER_DELAYED", 2)
        assert effects["issue_refund"] == {
            "order_id": "LB-1001",
            "amount": "120.50",
            "currency": "EUR",
        }
    run = played.run
    cells = [fault, mode, played.decision, run.planner, run.usage.model_calls, run.usage.tool_calls]
    cells += [len(played.refusals), f"{played.seconds:g}", len(played.ledger)]
    assert f"| {' | '.join(map(str, cells))} |" in PAGE
