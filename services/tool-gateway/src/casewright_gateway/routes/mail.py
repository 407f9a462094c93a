"""The routes for mail that has come in."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from casewright_contracts.mail import (
    MailDone,
    MailFiling,
    MailId,
    Mailroom,
    MailState,
    ReceivedMail,
)
from casewright_contracts.values import Id
from casewright_gateway.mail_in import rows
from casewright_gateway.mail_in.handler_actions import MailActions
from casewright_gateway.mail_in.ingest import MailIngest
from casewright_gateway.mail_in.poller import Watcher
from casewright_gateway.request_bodies import parse, takes_bytes, takes_json
from casewright_runtime.http.callers import Importer, Reader
from casewright_runtime.http.downloads import attachment
from casewright_runtime.http.pages import Page, Position
from casewright_runtime.http.problems import HttpProblem


def mail_routes(room: MailIngest, watchers: Sequence[Watcher]) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["mail"])

    @router.post("/mail", openapi_extra=takes_bytes("message/rfc822"))
    async def take_mail(caller: Importer, request: Request) -> ReceivedMail:
        """Take one raw mail. Safe to repeat. An unreadable one is kept, with its `problem`.

        The body is `message/rfc822`, of up to 100 MiB.
        """
        if not (content := await request.body()).strip():
            detail = "The body is empty. Send the whole mail: curl --data-binary @reply.eml"
            raise HttpProblem(422, "invalid_request", detail)
        return await MailActions(room, caller).get(await room.take(caller.tenant_id, content))

    @router.get("/mail")
    async def list_mail(
        caller: Reader,
        state: MailState | None = None,
        case_id: Id | None = None,
        cursor: Position = None,
        limit: Annotated[int, Query(ge=1, le=500)] = 25,
    ) -> Page[ReceivedMail]:
        """Received mail, newest first and 25 to a page.

        The `unmatched` mail of a case is that which comes from its address.
        """
        before, sender = int(cursor) if cursor else None, None
        if state == "unmatched" and case_id:
            case = await room.directory.get(caller.tenant_id, case_id)
            case_id, sender = None, (case and case.email) or ""
        found = await rows.newest_first(
            room.database,
            caller.tenant_id,
            limit + 1,
            state=state,
            case_id=case_id,
            sender=sender,
            before=before,
        )
        positions, handling = list(found)[:limit], MailActions(room, caller)
        return Page(
            items=[await handling.shown(found[each]) for each in positions],
            next=str(positions[-1]) if len(found) > limit else None,
        )

    @router.get("/mailroom")
    async def mailroom(caller: Reader) -> Mailroom:
        """How the tenant's mailboxes stand, and how much mail waits for a person."""
        its_own = [each for each in watchers if each.account.tenant_id == caller.tenant_id]
        return Mailroom(
            mailboxes=tuple([await each.state() for each in its_own]),
            makes_cases=bool(await room.pack_for_new_cases(caller.tenant_id)),
            **await rows.count_waiting(room.database, caller.tenant_id),
        )

    @router.get("/mail/{mail_id}")
    async def get_mail(caller: Reader, mail_id: MailId) -> ReceivedMail:
        """One mail. If it is `unmatched`, `suggestions` names the cases that may fit.

        A mail about someone's health is restricted, as a file would be.
        """
        return await MailActions(room, caller).get(mail_id)

    @router.get("/mail/{mail_id}/raw", response_class=Response)
    async def download_mail(caller: Reader, mail_id: MailId) -> Response:
        """The mail as it came, as an attachment.

        If it has attachments, you need the clearance for restricted files.
        """
        name, content = await MailActions(room, caller).download(mail_id)
        return Response(content, 200, attachment(name), "application/octet-stream")

    @router.post("/mail/{mail_id}/case", openapi_extra=takes_json(MailFiling))
    async def file_mail(caller: Importer, mail_id: MailId, request: Request) -> ReceivedMail:
        """File a mail with a case, move it to another, or make a case of it.

        Its attachments move with it. Only what earlier runs have quoted from it stays behind.
        """
        return await MailActions(room, caller).file(mail_id, await parse(request, MailFiling))

    @router.post("/mail/{mail_id}/done", openapi_extra=takes_json(MailDone))
    async def deal_with_mail(caller: Importer, mail_id: MailId, request: Request) -> ReceivedMail:
        """A person has dealt with it. Its case goes on; with no case, it is set aside."""
        return await MailActions(room, caller).done(mail_id, await parse(request, MailDone))

    return router
