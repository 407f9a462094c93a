from dataclasses import replace

import pytest

from casewright_contracts import messages as m
from casewright_contracts.proposals import Escalate
from casewright_orchestrator import service
from casewright_orchestrator.core import events
from casewright_orchestrator.core.turn import NotNow
from tests.orchestrator.test_effects import decided, finished
from tests.orchestrator.test_service import play_to, start
from tests.support.bench import Bench
from tests.support.toy_pack import RULES, Play, conclusion

pytestmark = pytest.mark.quick


def no_threats(mail, result, seen):
    if "police" in mail.body:
        yield f"{seen.opened.case_id} is no matter for the police."


def waiting():
    rules = replace(RULES, check_edit=no_threats)
    play = Play(rules, notification_action="send_after_approval").open()
    play.propose(conclusion())
    return play, play.sent[0]


def edit(request, subject="Overdue", body="Please bring it back.", digest=None):
    return events.Edited("ada", request.approval_id, digest or request.action.digest, subject, body)


def test_an_edit_is_a_new_action_and_a_retry_sends_only_its_bytes():
    play, first = waiting()
    play.apply(edit(first))
    withdrawal, second = play.sent
    assert (withdrawal.approval_id, withdrawal.reason) == (first.approval_id, "edited")
    assert (second.replaces, second.edited_by) == (first.approval_id, "ada")
    assert second.approval_id != first.approval_id
    assert second.action.open().arguments == {
        **first.action.open().arguments,
        "body": "Please bring it back.",
    }

    assert play.apply(decided(first)).ignored
    assert play.apply(decided(second, digest=first.action.digest)).ignored
    play.apply(decided(second))
    play.wait()
    assert [command.action for command in play.sent] == [second.action]
    play.apply(finished(second, "delivered"))
    assert play.outcome == ("SUCCEEDED", "effects_delivered")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"body": "We will call the police."}, "L-1 is no matter"),
        ({"body": "Pay at https://example.org/pay"}, "link"),
        ({"subject": "See WWW.example.org"}, "link"),
        ({"subject": "Hi\nBcc: eve@example.org"}, "one line"),
        ({"body": " "}, "between 1 and"),
        ({"body": "Bring it back."}, "changes nothing"),
        ({"digest": "0" * 64}, "another digest"),
    ],
)
def test_the_gate_refuses_an_edit_and_the_original_still_waits(change, reason):
    play, request = waiting()
    with pytest.raises(NotNow, match=reason):
        play.apply(edit(request, **change))
    play.apply(decided(request))
    assert play.sent[0].action == request.action


def test_what_is_approved_cannot_be_edited():
    play, request = waiting()
    play.apply(decided(request))
    with pytest.raises(NotNow, match="no such approval"):
        play.apply(edit(request))


async def test_a_person_sends_a_draft_and_settles_an_escalation(admin_url):
    async with Bench(service, admin_url, {"toy": RULES}).running() as bench:

        async def needing_a_person():
            items = (await bench.http.get("/v1/attention")).json()["items"]
            return [f"/v1/runs/{run['run_id']}" for run in items]

        overtaken = await start(bench, "a")
        await play_to(bench, Escalate(reason="Odd."))
        assert await needing_a_person() == [overtaken]
        draft = await start(bench, "b")
        await play_to(bench, conclusion())
        escalated = await start(bench, "c", case="L-2")
        await play_to(bench, Escalate(reason="Odd."))
        assert await needing_a_person() == [escalated]

        assert (await bench.http.post(f"{escalated}/send")).json()["code"] == "no_draft"
        settled = await bench.http.post(f"{escalated}/settle", json={"note": "Phoned."})
        assert settled.json()["settlement"]["note"] == "Phoned."
        assert await needing_a_person() == []

        assert (await bench.http.post(f"{draft}/send")).json()["status"] == "WAITING_APPROVAL"
        assert (await bench.http.post(f"{draft}/send")).json()["code"] == "already_put_forward"
        request = await bench.expect(m.RequestApproval)
        ids = {"approval_id": request.approval_id, "digest": request.action.digest}
        words = {"subject": "Late", "body": "Nul\x00"}
        edited = (await bench.http.post(f"{draft}/edits", json=ids | words)).json()
        assert edited["digest"] == (await bench.expect(m.RequestApproval)).action.digest

        tally = (await bench.http.get("/v1/tally")).json()
        assert tally["statuses"] == {"ESCALATED": 2, "WAITING_APPROVAL": 1}
        assert (tally["decisions"], tally["days"][-1]["runs"] > 0) == ({"OVERDUE": 1}, True)
