"""The systems that carry out effects on the HTTP channel, by effect type and tenant."""

from collections.abc import Mapping, Sequence

from casewright_contracts.effects import Action
from casewright_gateway.connectors.tools_file import EVERY_TENANT, EffectEntry
from casewright_gateway.effects.http import KEY, TENANT, HttpTarget, Receiver
from casewright_gateway.outbound.credentials import Credentials
from casewright_gateway.outbound.urls import UrlTemplate

_OUR_HEADERS = ("idempotency-key", "content-type", "content-length", "connection")


class Receivers:
    def __init__(self) -> None:
        self._declared: dict[tuple[str, str], Receiver] = {}

    def declare(self, effect_type: str, entry: EffectEntry, credentials: Credentials) -> None:
        """Raises `ValueError`."""
        url = _url(entry.url, credentials)
        outcome_url = None if entry.outcome_url is None else _url(entry.outcome_url, credentials)
        if outcome_url and KEY not in outcome_url.names:
            raise ValueError("`outcome_url` needs {key}, where the idempotency key goes.")
        _check_headers(entry.headers)
        receiver = Receiver(url, outcome_url, credentials.headers(entry.headers), entry.seconds)
        for tenant in entry.tenants:
            if self._declared.setdefault((effect_type, tenant), receiver) is not receiver:
                raise ValueError(f"two systems are declared for '{tenant}'. Keep one.")

    def targets(self, action: Action) -> Sequence[HttpTarget]:
        for tenant in (action.tenant_id, EVERY_TENANT):
            if receiver := self._declared.get((action.type, tenant)):
                return [HttpTarget(receiver, action.tenant_id)]
        return []

    async def close(self) -> None:
        for receiver in set(self._declared.values()):
            await receiver.close()


def _url(template: str, credentials: Credentials) -> UrlTemplate:
    url = UrlTemplate(template, credentials)
    for name in url.names - {KEY, TENANT}:
        raise ValueError(f"{{{name}}} means nothing here. Use {{key}} or {{tenant_id}}.")
    return url


def _check_headers(headers: Mapping[str, str]) -> None:
    for name in headers:
        if name.lower() in _OUR_HEADERS:
            raise ValueError(f"leave the header {name} out: the gateway sets it.")
