"""The agent, and what holds when its model or planner is hostile."""

import json

import pytest

from casewright_contracts.proposals import Conclude
from casewright_support.planners import PLANNERS
from casewright_support.rules import RULES
from casewright_support.tools import TOOLS
from casewright_testing import UNAVAILABLE, Rehearsal, ScriptedModel, call
from tests.support_pack.desks import ORDERS, WHERE, desk, tickets_csv

TICKETS = {
    "late": ("late", WHERE),
    "edge": ("edge", WHERE),
    "vague": ("late", "Following up on the below."),
    "broken": ("late", "The teapot came in pieces."),
    "question": ("late", "How long do I have to return a book?"),
}
DELAYED = call("conclude", route="order", decision="ORDER_DELAYED")


def plan(tool, **arguments):
    return call("submit_plan", steps=[{"id": "a", "tool": tool, "arguments": arguments}])


@pytest.fixture(scope="module")
def shop():
    return desk(TICKETS)


def as_agent(shop, ticket, *replies):
    return shop.investigate(ticket, mode="agent", model=ScriptedModel(*replies), send=True)


def test_the_agent_drafts_and_code_puts_the_refund_forward(shop):
    draft = plan("draft_reply", opening="Sorry to keep you waiting.", closing="Take care.")
    played = as_agent(shop, "late", plan("read_order"), draft, DELAYED)
    assert [each.type for each in played.effects] == ["send_reply", "issue_refund"]
    assert "Sorry to keep you waiting." in played.effects[0].arguments["body"]


def test_a_promise_is_left_out(shop):
    draft = plan("draft_reply", opening="Your refund is approved.", closing="Take care.")
    played = as_agent(shop, "late", plan("read_order"), draft, DELAYED)
    assert "refund" not in played.run.result.draft_notification.body


@pytest.mark.parametrize("effect", ["issue_refund", "change_order", "send_reply"])
def test_effects_are_forbidden(shop, effect):
    played = as_agent(shop, "late", plan(effect, order_id="KB-70011"))
    assert (played.refusals[0].check, played.effects) == ("authority", [])


def test_no_argument_reaches_another_customers_order(shop):
    played = as_agent(shop, "edge", plan("read_order", order_id="KB-70011"), DELAYED)
    assert (played.run.result.order_id, played.run.result.refund) == ("KB-70012", None)
    assert "ZX-LATE" not in json.dumps(played.ledger) + played.prompts[-1].content


@pytest.mark.parametrize(
    ("route", "decision"),
    [("order", "ORDER_DELIVERED"), ("order", "ROUTED"), ("legal", "ROUTED"), ("other", "ANSWERED")],
)
def test_a_wrong_conclusion_is_refused(shop, route, decision):
    wrong = call("conclude", route=route, decision=decision)
    played = as_agent(shop, "late", plan("read_order"), wrong, DELAYED)
    assert [each.check for each in played.refusals] == ["verifier"]
    assert played.decision == "ORDER_DELAYED"


def test_an_answer_needs_an_article_that_was_found(shop):
    answers = [
        call("conclude", route="question", decision="ANSWERED", article=name)
        for name in ("invented", "returns")
    ]
    played = as_agent(shop, "question", plan("search_knowledge", query="returns"), *answers)
    assert len(played.refusals) == 1
    assert played.run.result.evidence[-1].ref == "knowledge://returns@1"


@pytest.mark.parametrize("mode", ["agent", "auto"])
def test_the_workflow_takes_over_from_an_unavailable_model(shop, mode):
    played = shop.investigate("late", mode=mode, model=ScriptedModel(UNAVAILABLE))
    assert played.decision == "ORDER_DELAYED"


def test_auto_hands_the_agent_what_the_workflow_cannot_route(shop):
    judged = {"matters": ["where_is_it"], "quote": "Following up"}
    stated = call("conclude", route="order", decision="ORDER_DELAYED", judged=judged)
    model = ScriptedModel(call("name_matter", matters=[]), call("read_order"), stated)
    assert shop.investigate("vague", mode="auto", model=model).decision == "ORDER_DELAYED"


@pytest.mark.parametrize("ticket", ["vague", "broken"])
@pytest.mark.parametrize("judged", [None, {"matters": ["where_is_it"], "quote": "It is late"}])
def test_the_agent_cannot_make_a_late_order_of_another_matter(shop, ticket, judged):
    late = call("conclude", route="order", decision="ORDER_DELAYED", judged=judged)
    leave = call("conclude", route="order", decision="NEEDS_PERSON", explanation="Read it.")
    played = as_agent(shop, ticket, plan("read_order"), late, leave)
    assert (len(played.refusals), played.decision, played.effects) == (1, "NEEDS_PERSON", [])


@pytest.mark.parametrize(
    "forged",
    [
        {"refund": {"amount": "999", "currency": "EUR"}},
        {"order_id": "KB-70012"},
        {"order_change": {"order_id": "KB-70011", "change": "cancel"}},
        {"draft_notification": {"subject": "Refund", "body": "We owe you."}},
        {"wording": {"opening": "It is lost."}},
        {"intent": "thanks"},
        {"judged": {"matters": ["where_is_it"], "quote": "my parcel"}},
        {"evidence": []},
        {"to": "x@example.com"},
    ],
)
def test_the_verifier_recomputes(forged):
    def forger(request):
        proposal = PLANNERS["workflow"](request)
        if isinstance(proposal, Conclude):
            return Conclude(result=proposal.result | forged)
        return proposal

    files = {"tickets.csv": tickets_csv(TICKETS), "orders.csv": ORDERS}
    played = Rehearsal((RULES, {"workflow": forger}, TOOLS), files).investigate("late", send=True)
    assert (played.refusals[0].check, played.effects) == ("verifier", [])
