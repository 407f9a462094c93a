"""A case's mail, for the pages on which someone decides what goes to its customer."""

import asyncio

from casewright_approval.console.visits import Visit
from casewright_contracts.mail import ReceivedMail
from casewright_runtime.http.pages import Page

MAILS_MAX = 50


async def mail_of(visit: Visit, case_id: str) -> list[ReceivedMail]:
    """Newest first, with the unmatched mail that has come from its address."""
    gateway, query = visit.console.clients.gateway, {"case_id": case_id, "limit": MAILS_MAX}
    pages = await asyncio.gather(
        *(
            gateway.get(visit.caller, "/v1/mail", Page[ReceivedMail], state=state, **query)
            for state in (None, "unmatched")
        )
    )
    mails = (mail for page in pages for mail in page.items)
    return sorted(mails, key=lambda mail: mail.received_at, reverse=True)
