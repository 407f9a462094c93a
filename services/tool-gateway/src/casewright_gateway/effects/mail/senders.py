"""From which addresses each tenant may send. A shared mail server would vouch for any of them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from casewright_contracts.letterheads import Address, Letterhead
from casewright_gateway.effects.mail.mime import Sender

_ENTRY = re.compile(r"([A-Za-z0-9][A-Za-z0-9._-]*)=([!-?A-~]*@[\w-]+(?:\.[\w-]+)*)")


def parse_senders(text: str) -> dict[str, list[str]]:
    by_tenant: dict[str, list[str]] = {}
    for entry in re.sub(r"\s*=\s*", "=", text).replace(",", " ").split():
        found = _ENTRY.fullmatch(entry)
        if found is None or set(found[2]) & set(';:<>()"\\*'):
            raise ValueError("write it as acme=claims@acme.example, beta=@beta.example")
        by_tenant.setdefault(found[1], []).append(found[2])
    return by_tenant


@dataclass(frozen=True)
class Senders:
    default: Sender | None = None
    """Every tenant may use its address."""
    granted: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By tenant: addresses, and domains that begin with `@`."""
    is_enforced: bool = False
    """Not for the mailbox folder, from which nothing leaves."""

    def allow(self, tenant_id: str, address: str) -> bool:
        """A tenant may send from `CASEWRIGHT_MAIL_FROM`, and from what it has been granted.

        An import that names another sender is refused, and the gateway checks again before it
        sends. The mailbox folder takes any sender.
        """
        allowed = [
            *self.granted.get(tenant_id, ()),
            *([self.default.address] if self.default else []),
        ]
        local, _, domain = address.lower().rpartition("@")
        # Some relays take these for a route to another domain.
        whole_domain = [] if set(local) & set("%!") else [f"@{domain}"]
        return not self.is_enforced or bool(
            {f"{local}@{domain}", *whole_domain} & set(map(str.lower, allowed))
        )

    def letterhead(self, tenant_id: str, own: Letterhead) -> Letterhead:
        """With the sender that the desk's mail gets, if any is set."""
        granted = (each for each in self.granted.get(tenant_id, ()) if not each.startswith("@"))
        name, address = "", own.sender.address if own.sender else next(granted, None)
        if self.default and address in (None, self.default.address):
            name, address = self.default.name, self.default.address
        if address is None:
            return own
        name = (own.sender.name if own.sender else "") or own.name or name
        return own.model_copy(update={"sender": Address(name=name, address=address)})
