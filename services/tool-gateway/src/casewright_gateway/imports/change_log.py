"""Records in the change log what an import does to contracts, policies and other shared records."""

from collections import defaultdict
from collections.abc import Sequence

from casewright_contracts.tools import CASE
from casewright_contracts.values import digest
from casewright_gateway.records.contract_file import CONTRACTS
from casewright_gateway.records.revisions import Revision
from casewright_runtime.changes import ChangeLog
from casewright_runtime.database import Transaction

CHANGES = ChangeLog("gateway")
NAMED_MAX = 50


async def record_import(
    transaction: Transaction, tenant_id: str, revisions: Sequence[Revision], by: str
) -> None:
    """The `gateway` log records imports of `contract.yaml`, policies and other shared records.

    For each kind of record it has the counts, the first 50 ids with version and hash, and a digest
    of all. It is sealed with `CASEWRIGHT_KEY_PROOF`.
    """
    by_kind = defaultdict(list)
    for each in revisions:
        if each.after.kind != CASE and each.after.case_id is None:
            by_kind[each.after.kind].append(each)
    for kind, changed in sorted(by_kind.items()):
        versions = [(after.id, after.version, after.sha256) for _, after in changed]
        detail = {
            "created": sum(before is None for before, _ in changed),
            "changed": sum(before is not None and after.exists for before, after in changed),
            "removed": sum(not after.exists for _, after in changed),
            "records": versions[:NAMED_MAX],
            "digest": digest(versions),
        }
        what = "contract" if kind == CONTRACTS else "shared_records"
        await CHANGES.append(transaction, tenant_id, what, kind, by, detail)
