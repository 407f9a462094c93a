from dataclasses import replace

import pytest

from casewright_contracts.effects import MAIL, Effect
from casewright_orchestrator.core import events, next_effects
from tests.orchestrator.test_effects import CHANGED, decided, finished
from tests.support.toy_pack import RULES, Play, conclusion

NOTICE = Effect(
    type="notice", channel=MAIL, arguments={"to": "a@example.com", "subject": "Done", "body": ""}
)


def with_a_notice(*given):
    return [each.model_copy(update={"then": (NOTICE,)}) for each in RULES.effects(*given)]


def event_for(request, step):
    if step in ("approved", "rejected", "expired"):
        return decided(request, step)
    if step.startswith("found "):
        return events.Settled("me", step.removeprefix("found "), None)
    return {"changed": CHANGED, "cancelled": events.Cancelled("me")}.get(step) or finished(
        request, step
    )


@pytest.mark.parametrize(
    ("steps", "follows_after"),
    [
        (["approved", "delivered", "delivered"], [1]),
        (["approved", "unknown", "found delivered", "delivered"], [2]),
        (["approved", "cancelled", "delivered"], [2]),
        (["approved", "failed", "delivered"], [2]),
        (["approved", "unknown", "found failed"], []),
        (["approved", "failed"], []),
        (["approved", "stale"], []),
        *(([end], []) for end in ("rejected", "expired", "changed", "cancelled")),
    ],
)
def test_an_effect_follows_a_delivery_and_nothing_else(steps, follows_after):
    play = Play(replace(RULES, effects=with_a_notice), notification_action="send_after_approval")
    play.open().propose(conclusion())
    (request,) = play.sent
    assert "notice" not in request.action.text

    followed = []
    for number, step in enumerate(steps):
        before = play.run
        play.apply(event_for(request, step))
        followed += [(number, due.effect) for _, due in next_effects.due(before, play.run)]

    assert followed == [(number, NOTICE) for number in follows_after]
