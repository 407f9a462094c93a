"""Checks the web hooks that casewright sends."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from casewright.errors import BadWebhook
from casewright_contracts.approvals import ApprovalEvent
from casewright_contracts.errors import describe
from casewright_contracts.state_changes import StateChangedEvent

_EVENT: TypeAdapter[ApprovalEvent | StateChangedEvent] = TypeAdapter(
    Annotated[ApprovalEvent | StateChangedEvent, Field(discriminator="type")]
)


def verify_webhook(
    body: bytes | str, headers: Mapping[str, str], secret: str | Sequence[str]
) -> ApprovalEvent | StateChangedEvent:
    """The event in a request's raw body, if the secret has signed it in the last five minutes.

    Otherwise raises `BadWebhook`. While a secret is being changed, give both.
    """
    secrets = [secret] if isinstance(secret, str) else secret
    if not secrets or not all(each.startswith("whsec_") and len(each) >= 38 for each in secrets):
        raise ValueError("That is no web hook secret: one is whsec_ and at least 32 characters.")
    if not isinstance(body, bytes | str):
        raise TypeError("Give the request's raw body: the signature covers its exact bytes.")
    faults = [_fault(Webhook(each), body, dict(headers.items())) for each in secrets]
    if all(faults):
        raise BadWebhook(f"The web hook does not verify: {faults[0]}.")
    try:
        return _EVENT.validate_json(body)
    except ValidationError as error:
        raise BadWebhook(f"It is signed, but is no event of ours: {describe(error)}.") from None


def _fault(webhook: Webhook, body: bytes | str, headers: dict[str, str]) -> str | None:
    try:
        webhook.verify(body, headers, json_parse=False)
    except WebhookVerificationError as error:
        return str(error)
    except ValueError:
        return "it is malformed"
    return None
