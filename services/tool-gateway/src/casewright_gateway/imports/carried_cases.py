"""Stores the cases that Kafka's requests carry, once each, and in each tenant's order.

They wait in a table, because a wait for the tenant's lock would hold up every read.
"""

import hmac
import logging
from collections.abc import Sequence
from functools import partial

from casewright_contracts.errors import BadInput
from casewright_contracts.messages import CaseStored, StoreCase
from casewright_contracts.observations import Fault
from casewright_contracts.runs import CarriedCase, InvestigationRequest
from casewright_contracts.values import clean_text
from casewright_gateway.imports.importer import ImportOptions, Imports
from casewright_runtime.access import Access, Caller
from casewright_runtime.connections import Row
from casewright_runtime.database import Transaction
from casewright_runtime.failures import Outage
from casewright_runtime.http.problems import HttpProblem
from casewright_runtime.logs import explain
from casewright_runtime.loops import TaskLoop
from casewright_runtime.roles import Role
from casewright_runtime.wire import Received

DETAIL_LENGTH_MAX = 2000

_KEEP = """
    INSERT INTO carried_cases (tenant_id, case_id, request, traceparent)
    VALUES (:tenant_id, :case_id, :request, :traceparent)
"""
_OLDEST = "SELECT * FROM carried_cases WHERE tenant_id = :tenant_id ORDER BY position LIMIT 1"
_TAKE = """
    DELETE FROM carried_cases WHERE tenant_id = :tenant_id AND position = :position RETURNING 1
"""

_UNSIGNED = Fault(
    code="case_not_signed",
    message="The case is not signed with an API key of this tenant that has the role `import`.",
)

log = logging.getLogger("casewright.gateway")


class _Taken(Exception):
    """Another replica has stored it, or it was erased."""


class CarriedCases:
    def __init__(self, imports: Imports, access: Access) -> None:
        self._imports = imports
        self._database = imports.database
        self._access = access
        self.tasks = TaskLoop("storing carried cases", self._start_due, interval_seconds=2)

    async def accept(self, commands: Sequence[Received[StoreCase]]) -> None:
        async with self._database.transaction() as transaction:
            rows = [
                {
                    "tenant_id": each.message.tenant_id,
                    "case_id": each.message.request.case_id,
                    "request": each.message.request.model_dump_json(),
                    "traceparent": each.traceparent,
                }
                for each in await transaction.unseen(commands)
            ]
            await transaction.execute_many(_KEEP, rows)
        self.tasks.wake()

    async def _start_due(self) -> None:
        for (tenant_id,) in await self._database.rows(
            "SELECT DISTINCT tenant_id FROM carried_cases"
        ):
            self.tasks.start(tenant_id, partial(self._store_all, tenant_id))

    async def _store_all(self, tenant_id: str) -> None:
        while rows := await self._database.rows(_OLDEST, tenant_id=tenant_id):
            request = InvestigationRequest.model_validate_json(rows[0].request)
            try:
                if refusal := await self._store(rows[0], request):
                    async with self._database.transaction() as transaction:
                        await _answer(rows[0], request, refusal, transaction)
            except _Taken:
                continue

    async def _store(self, row: Row, request: InvestigationRequest) -> Fault | None:
        case = request.case
        if case is None or (caller := await self._signer(request, case)) is None:
            return _UNSIGNED
        terms = ImportOptions(also=partial(_answer, row, request, None))
        try:
            await self._imports.case(caller, case.pack, request.case_id, case.fields, terms)
        except (Outage, _Taken):
            raise
        except HttpProblem as problem:
            if problem.code == "import_overtaken":
                raise
            cause = problem.detail
        except BadInput as bad:
            cause = str(bad)
        except Exception as error:
            log.error("a carried case of the pack %s failed: %s", case.pack, explain(error))
            cause = "The pack failed to read the case. The gateway's log names the fault."
        else:
            return None
        return Fault(code="invalid_case", message=clean_text(cause)[:DETAIL_LENGTH_MAX])

    async def _signer(self, request: InvestigationRequest, case: CarriedCase) -> Caller | None:
        for key_hash, caller in (
            await self._access.keys_with(request.tenant_id, Role.IMPORT)
        ).items():
            expected = request.signature_of(case.pack, case.fields, key_hash)
            if hmac.compare_digest(expected, case.signature):
                return caller
        return None


async def _answer(
    row: Row, request: InvestigationRequest, refusal: Fault | None, transaction: Transaction
) -> None:
    if not await transaction.rows(_TAKE, tenant_id=row.tenant_id, position=row.position):
        raise _Taken
    stored = CaseStored(tenant_id=row.tenant_id, request=request.without_fields(), refusal=refusal)
    transaction.send(stored, row.traceparent)
