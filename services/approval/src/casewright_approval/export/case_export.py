"""A case's archive, gathered from the three services as the caller. It holds:

- `index.html`: the case's story, with links to the rest. It runs and loads nothing.
- `records/` and `records.json`: every version of the case, its parts and its corrections, and the
  other records that a run cited or looked up by id. Each is the exact text that was hashed.
- `files/`, `former-files/` and `files.json`: its files, also those that an import removed, with who
  supplied each and when. All but common documents and pictures get the ending `.bin`.
- `deadline.json`: the deadline in force, and each time that someone set or cleared it.
- `runs/RUN/`: `run.json`, the whole `ledger.jsonl`, and the verifier's `verdict.json`.
- `approvals/`: each approval with its votes, edits and reasons.
- `actions/`: the exact bytes that each approval's digest is of.
- `letters/`: the recipient, subject and body of each mail that was delivered.
- `mail/` and `mail.json`: the mail that has come in, as it came, and who dealt with it.
- `SHA256SUMS`: the hash of every other member, for `sha256sum -c`.

It is no snapshot: a run that is still working is exported as far as it has come. A case that an
import has removed cannot be exported until it is imported again.
"""

from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import IO

from casewright_approval.approvals import queries
from casewright_approval.console.rendering import fill
from casewright_approval.console.views import people
from casewright_approval.export.archive import Archive
from casewright_approval.export.ledgers import Ledgers
from casewright_approval.service_clients import ServiceClient, ServiceClients
from casewright_contracts.approvals import ApprovalItem
from casewright_contracts.case_files import CaseHistory, FileFacts, RecordVersion, ReliedOn
from casewright_contracts.effects import MAIL
from casewright_contracts.follow_ups import DeadlineHistory
from casewright_contracts.letterheads import Address
from casewright_contracts.mail import ReceivedMail
from casewright_contracts.runs import EffectView, Run
from casewright_contracts.tools import FILE
from casewright_runtime.access import Caller
from casewright_runtime.clock import now
from casewright_runtime.database import Database
from casewright_runtime.http.downloads import safe_name
from casewright_runtime.http.pages import Item, Page
from casewright_runtime.http.problems import HttpProblem

AT_ONCE = 100
GATEWAY_SECONDS = 120

_DOCUMENTS = {"pdf", "jpg", "jpeg", "png", "tif", "tiff", "heic", "webp", "docx", "txt", "eml"}


async def assemble(
    database: Database, clients: ServiceClients, caller: Caller, case_id: str, file: IO[bytes]
) -> None:
    made_at = now()
    with closing(Archive(file, made_at)) as archive:
        # Asked first with no runs, so that a refusal comes before the work.
        first = await _history(clients.gateway, caller, case_id, ReliedOn())
        archive.require_room(sum(each.size for each in (*first.files, *first.former_files)))

        runs = await _oldest_first(clients.orchestrator, caller, "/v1/runs", Page[Run], case_id)
        ledgers, verdicts = Ledgers(clients.orchestrator, caller, archive), {}
        for run in runs:
            folder = f"runs/{run.run_id}"
            verdicts[run.run_id] = await ledgers.copy(run.run_id, f"{folder}/ledger.jsonl")
            await archive.add_json(f"{folder}/verdict.json", verdicts[run.run_id])
            await archive.add_json(f"{folder}/run.json", run)

        approvals = await _approvals(database, caller, case_id)
        effects = {effect.approval_id: effect for run in runs for effect in run.effects}
        for approval_id, text in ledgers.actions.items():
            await archive.add(f"actions/{safe_name(approval_id)}.json", text.encode())
        for item in approvals:
            await archive.add_json(f"approvals/{item.approval_id}.json", item)
        letters = await _add_letters(archive, approvals, effects)

        history = await _history(clients.gateway, caller, case_id, ledgers.relied_on)
        records = await _add_records(archive, history.records)
        arrivals = _arrivals(history.records)
        files = await _add_files(archive, clients.gateway, caller, history, arrivals)
        mails = await _add_mail(archive, clients.gateway, caller, case_id)
        deadlines = await clients.orchestrator.get(
            caller, "/v1/deadline-history", DeadlineHistory, case_id=case_id
        )
        await archive.add_json("deadline.json", deadlines)
        actors = [each.changed_by for each in arrivals.values()]
        actors += [each.by for each in deadlines.changes]
        index = fill(
            "export.html",
            caller=caller,
            made_at=made_at,
            history=history,
            records=records,
            files=files,
            cited_paths={r.sha256: p for p, r in records} | {f.sha256: p for p, f in files},
            runs=runs,
            verdicts=verdicts,
            approvals=approvals,
            effects=effects,
            letters=letters,
            mails=mails,
            arrivals=arrivals,
            deadlines=deadlines,
            names=await people.names_in(database, caller.tenant_id, actors),
        )
        await archive.add("index.html", index.encode())
        await archive.add_manifest()


async def _history(
    gateway: ServiceClient, caller: Caller, case_id: str, relied_on: ReliedOn
) -> CaseHistory:
    return await gateway.post(
        caller,
        "/v1/case-files/history",
        CaseHistory,
        params={"case_id": case_id},
        json=relied_on.model_dump(),
        timeout=GATEWAY_SECONDS,
    )


async def _oldest_first(
    service_client: ServiceClient, caller: Caller, path: str, pages: type[Page[Item]], case_id: str
) -> list[Item]:
    found: list[Item] = []
    cursor = None
    while True:
        page = await service_client.get(
            caller, path, pages, case_id=case_id, cursor=cursor, limit=AT_ONCE
        )
        found += page.items
        if not (cursor := page.next):
            return found[::-1]


async def _approvals(database: Database, caller: Caller, case_id: str) -> list[ApprovalItem]:
    found: list[ApprovalItem] = []
    while page := await queries.newest_first(
        database,
        now(),
        tenant_id=caller.tenant_id,
        status=None,
        run_id=None,
        case_id=case_id,
        before=found[-1].approval_id if found else None,
        limit=AT_ONCE,
    ):
        found += page
    return sorted(found, key=lambda item: (item.requested_at, item.approval_id))


async def _add_letters(
    archive: Archive, approvals: Sequence[ApprovalItem], effects: dict[str, EffectView]
) -> dict[str, str]:
    """The mail that was delivered. Gives each one's member by its approval's id."""
    names = {}
    for item in approvals:
        effect = effects.get(item.approval_id)
        if item.action["channel"] == MAIL and effect and effect.status == "delivered":
            names[item.approval_id] = f"letters/{item.approval_id}.txt"
            text = "To: {to}\nSubject: {subject}\n\n{body}".format_map(item.action["arguments"])
            for header, key in (("Reply-To", "reply_to"), ("From", "sender")):
                if isinstance(given := item.action["arguments"].get(key), dict):
                    text = f"{header}: {Address.model_validate(given)}\n{text}"
            await archive.add(names[item.approval_id], text.encode())
    return names


async def _add_mail(
    archive: Archive, gateway: ServiceClient, caller: Caller, case_id: str
) -> list[ReceivedMail]:
    """What has come in, oldest first. The attachments are among the case's files."""
    mails = await _oldest_first(gateway, caller, "/v1/mail", Page[ReceivedMail], case_id)
    if any(each.withheld for each in mails):
        detail = "A mail of this case is restricted. Ask someone who has the clearance."
        raise HttpProblem(403, "clearance_required", detail)
    for mail in (each for each in mails if each.may_download):
        path = f"/v1/mail/{mail.mail_id}/raw"
        answer = await gateway.call(caller, "GET", path, timeout=GATEWAY_SECONDS)
        await archive.add(f"mail/{mail.mail_id}.eml", answer.content)
    if mails:
        await archive.add_json("mail.json", mails)
    return mails


async def _add_records(
    archive: Archive, records: Sequence[RecordVersion]
) -> list[tuple[str, RecordVersion]]:
    # Numbered, since ids may differ only in what a file's name cannot hold.
    named = [
        (f"records/{number:04}-{safe_name(f'{each.kind}-v{each.version}')}.json", each)
        for number, each in enumerate(records, start=1)
    ]
    for name, record in named:
        await archive.add(name, record.text.encode())
    listed = [{"path": name, **each.model_dump(exclude={"text"})} for name, each in named]
    await archive.add_json("records.json", listed)
    return named


def _arrivals(records: Sequence[RecordVersion]) -> dict[str, RecordVersion]:
    """The first version of each file's record, by the file's hash. A later one only renames it."""
    newest_first = sorted(records, key=lambda each: -each.version)
    return {each.id.rpartition("/")[2]: each for each in newest_first if each.kind == FILE}


async def _add_files(
    archive: Archive,
    gateway: ServiceClient,
    caller: Caller,
    history: CaseHistory,
    arrivals: Mapping[str, RecordVersion],
) -> list[tuple[str, FileFacts]]:
    named = [
        (f"{folder}/{number:03}-{_inert(safe_name(each.name))}", each)
        for folder, files in (("files", history.files), ("former-files", history.former_files))
        for number, each in enumerate(files, start=1)
    ]
    query = {"case_id": history.case_id, "former": True}
    for name, file in named:
        path = f"/v1/case-files/{file.sha256}"
        answer = await gateway.call(caller, "GET", path, params=query, timeout=GATEWAY_SECONDS)
        await archive.add(name, answer.content, compress=False)
    listed = [
        {
            "path": name,
            **dict(each),
            "supplied_by": arrivals[each.sha256].changed_by,
            "supplied_at": arrivals[each.sha256].valid_from,
        }
        for name, each in named
    ]
    await archive.add_json("files.json", listed)
    return named


def _inert(name: str) -> str:
    """A claimant's web page or program must not run at the examiner's double click."""
    return name if name.rpartition(".")[2].lower() in _DOCUMENTS else f"{name}.bin"
