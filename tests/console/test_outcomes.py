"""An approved action shows what came of it, and why."""

import pytest

from tests.console.seeds import approval, path, seed
from tests.end_to_end.outside import MISSING, Case, until


def test_a_delivered_letter_reads_delivered(desk):
    desk.import_cases()
    letter, me = desk.waiting(), desk.signed_in()
    desk.approve(letter)
    until(lambda: "It was delivered." in me.get(path(letter)).text, "the delivery")

    assert 'badge good">Delivered' in me.get("/console/queue?status=approved").text


@pytest.mark.parametrize(
    ("reply", "shown"), [("550 No such user", 'bad">Failed'), ("451 Try later", 'warn">Delayed')]
)
def test_a_letter_that_the_mail_server_refuses_says_so_and_why(desk, stack, reply, shown):
    desk.import_cases([Case("B-1", MISSING)])
    letter, me = desk.waiting(), desk.signed_in()
    stack.refusals[letter["approval_id"]] = reply
    desk.approve(letter)
    until(lambda: shown in me.get(path(letter)).text, "the refusal")

    queue = "/console/queue"
    for page in (path(letter), f"{queue}?status=approved", f"{queue}?done={letter['approval_id']}"):
        text = me.get(page).text
        assert shown in text
        assert reply[:3] in text
        assert 'good">Approved' not in text
        assert "notice good" not in text
    assert "It is at work" not in me.get(f"/console/runs/{letter['run_id']}").text


def test_an_outcome_that_cannot_be_looked_up_is_not_shown_as_good(desk):
    (lost,), me = seed(desk, approval("B-1")), desk.signed_in()
    me.submit(f"{path(lost)}/approve", {"digest": lost["digest"]})

    assert "cannot be looked up just now" in me.get(path(lost)).text


def test_a_draft_is_not_offered_for_sending_once_its_letter_waits(desk):
    desk.import_cases()
    draft, me = f"/console/runs/{desk.investigate('B-1')['run_id']}", desk.signed_in()
    assert "Put this draft forward" in me.get(draft).text

    desk.waiting("B-1")
    assert "Put this draft forward" not in me.get(draft).text
