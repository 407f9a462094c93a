"""What a mail may say of a refund, and which replies a person must read."""

import pytest

from casewright_contracts.effects import KnownEffect
from casewright_contracts.runs import Draft
from casewright_contracts.standing_approvals import StandingApproval
from casewright_support.rules import RULES
from casewright_testing import ScriptedModel, call
from tests.support_pack.desks import ORDERS, WHERE, desk

SAID_DONE = [
    "We have refunded you.",
    "Sorry, we\u2019ve credited your card, which will show in three days.",
    "As you asked we have paid you back.",
    "Your refund of 20.00 EUR has been\nissued and will arrive soon.",
    "The money is on its way.",
]
NOT_SAID_DONE = [
    "You will be refunded shortly.",
    "We have not refunded it yet.",
    "We will write once the refund has been issued.",
    "The payment was made by credit card.",
]


def refund(status, amount="20.00", **more):
    return KnownEffect(type="issue_refund", arguments={"amount": amount}, status=status, **more)


def objections(body, *known):
    return list(RULES.check_claims(Draft(subject="Your order", body=body), known))


@pytest.mark.parametrize("body", SAID_DONE)
def test_a_refund_is_stated_only_once_it_is_made(body):
    for status in ("pending", "approved", "unknown", "failed", "rejected", "expired"):
        assert objections(body, refund(status))
    assert not objections(body, refund("delivered", beside=True))
    assert not objections(body, refund("failed"), refund("delivered"))
    assert not objections(body, refund("failed", settled=True))


@pytest.mark.parametrize("body", NOT_SAID_DONE)
def test_a_handler_may_speak_of_a_refund_that_is_to_come(body):
    assert not objections(body, refund("pending"))


def test_a_reply_does_not_promise_the_refund_beside_it():
    assert "must not promise" in objections("We will Refund.", refund("pending", beside=True))[0]


def test_of_two_refunds_the_amount_tells_which_is_meant():
    known = refund("delivered"), refund("pending", "7.50")
    assert not objections("We have refunded 20 EUR.", *known)
    assert objections("We have refunded 7,50 EUR.", *known)


@pytest.mark.parametrize(
    ("change", "body"),
    [("cancel", "Your order has been canceled."), ("address", "We have updated your address.")],
)
def test_a_change_is_stated_only_once_it_is_made(change, body):
    waiting = KnownEffect(type="change_order", arguments={"change": change}, status="pending")
    assert objections(body, waiting)
    assert not objections(body, waiting.model_copy(update={"status": "delivered"}))
    assert not objections(body, refund("pending"))


@pytest.fixture(scope="module")
def shop():
    tickets = {
        "named": ("today", f"{WHERE} It is KB-70013."),
        "unnamed": ("late", WHERE),
        "conflict": ("both", f"{WHERE} It is KB-70019."),
    }
    delivered = "KB-70019,both@example.com,shipped,2027-03-01,2027-03-02,10,EUR,\n"
    return desk(tickets, orders=ORDERS + delivered)


def test_no_standing_approval_covers_a_caution_or_a_models_words(shop):
    standing = StandingApproval(
        id="std_1", scope="", granted_by="kim", types=("send_reply",), daily_cap=1, sample=0
    )
    plain, flagged = (shop.investigate(each, send=True) for each in ("named", "unnamed"))
    assert standing.covers(plain.effects[0], plain.run.result)
    assert not standing.covers(flagged.effects[0], flagged.run.result)
    (caution,) = flagged.run.result.cautions
    assert caution in flagged.run.result.decision.explanation

    model = ScriptedModel(call("word_reply", opening="Thanks for writing.", closing="Take care."))
    worded = shop.investigate("named", send=True, model=model)
    assert worded.run.result.wording
    assert not standing.covers(worded.effects[0], worded.run.result)


def test_an_open_order_with_a_delivery_date_goes_to_a_person(shop):
    played = shop.investigate("conflict", send=True)
    assert (played.decision, played.run.status) == ("NEEDS_PERSON", "ESCALATED")
    assert (played.run.result.refund, played.effects) == (None, [])
