"""What is to be put forward now that an effect has been delivered. Pure.

Each gets a run of its own, which rests on its case alone: the records that the delivered effect has
changed cannot withdraw it. That run starts in the transaction that records the delivery.
"""

from collections.abc import Iterator

from casewright_contracts.effects import FollowingEffect
from casewright_contracts.runs import InvestigationRequest, Status
from casewright_orchestrator.core.state import RunState


def due(
    before: RunState, after: RunState
) -> Iterator[tuple[InvestigationRequest, FollowingEffect]]:
    """Each effect in a delivered one's `then` gets a run, with the decision `FOLLOWS_EFFECT`.

    An `unknown` effect that is settled as delivered counts too. The same delivery always gives the
    same run, so a crash can neither lose nor double it.

    That run depends only on the case, so a new export that shows the refund does not withdraw it.
    If the case itself changes, it is withdrawn and submitted again. A `do_not_contact` ruling holds
    back a mail. If the following effect is rejected, expires or fails, the case has an open item
    until a person settles it.
    """
    for old, new in zip(before.effects, after.effects, strict=False):
        if new.status == old.status:
            continue
        if new.status == "delivered":
            for number, effect in enumerate(new.then, start=1):
                follows = FollowingEffect(
                    effect=effect, after_type=new.type, after_approval_id=new.approval_id
                )
                yield _request(after, f"after-{new.approval_id}-{number}"), follows
        elif (
            new.status == "stale" and after.origin.follows and after.status is not Status.CANCELLED
        ):
            # A change to the case withdrew it, and it is as true as before.
            yield _request(after, f"again-{after.run_id}"), after.origin.follows


def _request(run: RunState, request_id: str) -> InvestigationRequest:
    return InvestigationRequest(
        request_id=request_id,
        tenant_id=run.request.tenant_id,
        case_id=run.request.case_id,
        notification_action="send_after_approval",
    )
