"""A desk's letterhead and its logos, as records."""

import base64
from collections.abc import Callable, Iterator
from typing import NamedTuple

from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.letterheads import Letterhead, Stationery
from casewright_contracts.tools import NewRecord
from casewright_contracts.values import sha256
from casewright_gateway.records.lookups import Lookup, find_by_key
from casewright_gateway.records.stored_records import StoredRecords
from casewright_runtime.database import Database

LETTERHEAD = "casewright.letterhead"
"""Its id is the pack's name."""

LOGO = "casewright.logo"
"""Its lookup key is its hash. Earlier ones stay, for the letters that were sent with them."""


class StoredLogo(NamedTuple):
    media_type: str
    content: bytes


def letterhead_records(
    stationery: Stationery, stored: StoredRecords, pack: str, may_send_from: Callable[[str], bool]
) -> Iterator[NewRecord]:
    """A sender that was allowed once holds up no later import. Its mail is held instead."""
    new = stationery.letterhead
    old = Letterhead.model_validate(body := stored.bodies(LETTERHEAD, [pack]).get(pack, {}))
    if new.sender and new.sender != old.sender and not may_send_from(new.sender.address):
        message = (
            f"this tenant may not send from {new.sender.address}. Have an administrator grant"
            " it in CASEWRIGHT_MAIL_SENDERS; or leave `sender` out, and give it as `reply_to`."
        )
        raise BadInput(Problem(file="desk.yaml", message=message))
    if body or new != old:
        yield NewRecord(kind=LETTERHEAD, id=pack, body=new.model_dump(mode="json"))
    if logo := new.logo:
        body = {"media_type": logo.media_type, "base64": base64.b64encode(stationery.logo).decode()}
        yield NewRecord(kind=LOGO, id=f"{pack}/{logo.sha256}", body=body, keys=(logo.sha256,))


async def stored_logo(database: Database, tenant_id: str, content_hash: str) -> StoredLogo | None:
    lookup = Lookup.of(tenant_id, LOGO, "key", content_hash)
    async with database.transaction(by_key=True) as transaction:
        found = (await find_by_key(transaction, [lookup]))[lookup]
    for body in (each.record().body for each in found):
        if sha256(content := base64.b64decode(body["base64"])) == content_hash:
            return StoredLogo(body["media_type"], content)
    return None
