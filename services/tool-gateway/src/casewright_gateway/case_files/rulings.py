"""Records a person's ruling as a part of its case, which no import changes."""

from fastapi import APIRouter, Request

from casewright_contracts.case_files import FileFacts
from casewright_contracts.rulings import (
    FOR_EVERY_PACK,
    RULINGS,
    RULINGS_MAX,
    CaseRulings,
    Choices,
    NewRuling,
    Ruling,
    RulingLog,
    RulingRefused,
    is_closed,
    of_kind,
)
from casewright_contracts.tools import CASE, NewRecord, Record, Scope, Tools
from casewright_contracts.values import Id, Json, clean
from casewright_gateway.case_files.file_access import CaseFolder, CaseFolders, require_clearance
from casewright_gateway.records.locks import WriteLocks
from casewright_gateway.records.revisions import record_entry, revise
from casewright_gateway.records.store import RecordStore
from casewright_gateway.request_bodies import parse, takes_json
from casewright_runtime.access import Caller
from casewright_runtime.clock import now
from casewright_runtime.http.callers import Importer, Reader
from casewright_runtime.http.problems import HttpProblem, not_found


def ruling_routes(case_folders: CaseFolders, writers: WriteLocks) -> APIRouter:
    router = APIRouter(prefix="/v1/rulings", tags=["rulings"])

    @router.get("")
    async def list_rulings(caller: Reader, case_id: Id) -> CaseRulings:
        """A case's rulings, and what a new one may name."""
        async with case_folders.case_folder(caller.tenant_id, case_id) as case_folder:
            case, log = await _read(case_folder.scope)
            book, standing = case_folder.tools.rulebook, log.standing
            return CaseRulings(
                case_id=case_id,
                version=case.version,
                rulings=await _as_shown_to(caller, case_folder, log.rulings),
                in_force=tuple(each.number for each in standing),
                closed=is_closed(
                    standing, by_its_fields=case_folder.tools.headline(case.body).closed
                ),
                choices=await book.choices(case_folder.scope) if book else Choices(),
            )

    @router.post("", openapi_extra=takes_json(NewRuling))
    async def rule(caller: Importer, case_id: Id, request: Request) -> CaseRulings:
        """Rule on a case, which then goes on by itself. One that stands already changes nothing."""
        new = NewRuling.model_validate(clean((await parse(request, NewRuling)).model_dump()))
        async with case_folders.case_folder(caller.tenant_id, case_id) as case_folder:
            case, log = await _read(case_folder.scope)
            try:
                checked = await _checked(case_folder.scope, case_folder.tools, case, log, new)
            except RulingRefused as why:
                raise HttpProblem(422, "ruling_refused", f"{why} Nothing was stored.") from None
            if new.kind in ("accept", "refuse"):
                require_clearance(caller, await _holding(caller, case_folder, checked["document"]))
        made = Ruling(
            **(dict(new) | checked), number=len(log.rulings) + 1, by=caller.key_id, at=now()
        )
        if not _stands_already(made, log):
            log = RulingLog(rulings=(*log.rulings, made))
            await _store(writers, caller.tenant_id, case_folder.tools, case, log)
        return await list_rulings(caller, case_id)

    return router


async def _read(scope: Scope) -> tuple[Record, RulingLog]:
    case, log = await scope.get(CASE, scope.case_id), await scope.get(RULINGS, scope.case_id)
    if case is None:
        raise not_found("case", scope.case_id)
    return case, RulingLog.model_validate(log.body if log else {})


async def _as_shown_to(
    caller: Caller, case_folder: CaseFolder, rulings: tuple[Ruling, ...]
) -> tuple[Ruling, ...]:
    """A colleague's reason may tell what a restricted file says."""
    if caller.clearance is None or all(each.by == caller.key_id for each in rulings):
        return rulings
    facts = [await case_folder.facts(file) for file in await case_folder.files()]
    if all(caller.may_see(file.restricted) for file in facts):
        return rulings
    withheld = {"reason": "Withheld: the case has a restricted file."}
    return tuple(r if r.by == caller.key_id else r.model_copy(update=withheld) for r in rulings)


async def _holding(caller: Caller, case_folder: CaseFolder, document: str) -> list[FileFacts]:
    """The files that were taken for it. Nobody rules on what they may not open."""
    if caller.clearance is None:
        return []
    facts = [await case_folder.facts(file) for file in await case_folder.files()]
    code = document.casefold()
    return [f for f in facts if any(each.type.casefold() == code for each in f.taken_for)]


async def _checked(
    scope: Scope, tools: Tools, case: Record, log: RulingLog, new: NewRuling
) -> Json:
    standing, by_its_fields = log.standing, tools.headline(case.body).closed
    closed = is_closed(standing, by_its_fields=by_its_fields)
    if len(log.rulings) >= RULINGS_MAX and new.kind != "close":
        raise RulingRefused(f"The case has {RULINGS_MAX} rulings. It can only be closed now.")
    if new.other_case and (new.other_case == case.id or not await scope.get(CASE, new.other_case)):
        raise RulingRefused(f"There is no other case '{new.other_case}'. Check its id.")
    if new.kind == "undo" and new.undoes not in {each.number for each in standing}:
        raise RulingRefused(f"No ruling with the number {new.undoes} stands. List the rulings.")
    if new.kind == "reopen":
        if not (closed or of_kind(standing, "reopen")):
            raise RulingRefused("The case is open.")
        return {"then": {"closed_by_its_fields": by_its_fields}}
    if new.kind == "ask_again" and closed:
        raise RulingRefused("The case is closed. Reopen it first.")
    if new.kind == "ask_again" and of_kind(standing, "do_not_contact"):
        raise RulingRefused("The customer is not to be contacted. Undo that ruling first.")
    if new.kind in FOR_EVERY_PACK:
        return {}
    if tools.rulebook is None:
        raise RulingRefused(f"This kind of case takes only these: {', '.join(FOR_EVERY_PACK)}.")
    return await tools.rulebook.check(scope, new)


def _stands_already(made: Ruling, log: RulingLog) -> bool:
    """To ask again is meant to be repeated, but not by a form that is sent twice."""
    if made.kind == "ask_again":
        last = log.rulings[-1] if log.rulings else None
        return bool(last and last.says_the_same(made) and (made.at - last.at).total_seconds() < 60)
    return any(each.says_the_same(made) for each in log.standing)


async def _store(
    writers: WriteLocks, tenant_id: str, tools: Tools, case: Record, log: RulingLog
) -> None:
    keys = tools.rulebook.keys(tools.ruled(case.body, log.standing)) if tools.rulebook else ()
    body = log.model_dump(mode="json", exclude_none=True)
    record = NewRecord(kind=RULINGS, id=case.id, body=body, keys=tuple(keys), case_id=case.id)
    async with writers.changing(tenant_id) as transaction:
        store = RecordStore(transaction, tenant_id, log.rulings[-1].by)
        stored = await store.load((CASE, case.id), (RULINGS, case.id))
        if stored[CASE, case.id].version != case.version:
            detail = "The case has changed just now. Nothing was stored. Look at it and try again."
            raise HttpProblem(409, "case_changed", detail)
        # Marked as an upload, no import can change or remove it.
        entry = record_entry(record, stored[CASE, case.id].pack)._replace(uploaded=True)
        if entry.address in stored:
            stored[entry.address] = stored[entry.address]._replace(uploaded=False)
        made = log.rulings[-1]
        await store.write(revise(stored, {entry.address: entry}), made.at, made.kind)
