"""Asks a pack for a case's team and urgency, also for the cases that an earlier release stored."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from casewright_contracts.follow_ups import Triage
from casewright_contracts.rules import Rules
from casewright_orchestrator.cases import case_rows
from casewright_orchestrator.cases.case_rows import COLUMNS, CaseRow
from casewright_orchestrator.core.state import RunState
from casewright_orchestrator.core.teams.combined_reads import CombinedReads
from casewright_orchestrator.storage import store
from casewright_runtime.bus import BATCH_MAX
from casewright_runtime.clock import now
from casewright_runtime.database import Database
from casewright_runtime.failures import Unhandleable
from casewright_runtime.logs import explain

_TAKE_UNTRIAGED = f"""
    UPDATE cases SET triaged_run = run_id
    WHERE (tenant_id, case_id) IN (
        SELECT tenant_id, case_id FROM cases WHERE run_id IS DISTINCT FROM triaged_run
        ORDER BY position LIMIT :limit FOR UPDATE SKIP LOCKED)
    RETURNING {COLUMNS}, run_id, pack
"""
_RUNS = "SELECT * FROM runs WHERE run_id = ANY(:ids)"

log = logging.getLogger("casewright.orchestrator")


def of_run(run: RunState, packs: Mapping[str, Rules[Any]]) -> Triage | None:
    """A pack's fault costs only the team: the case is still on the list of all teams."""
    rules = packs.get(run.pack or "")
    if not (rules and rules.triage and run.result) or run.removed:
        return None
    try:
        return rules.triage(
            rules.result.model_validate(run.result.model_dump()), CombinedReads(run)
        )
    except Exception as error:
        log.error("the case of %s gets no team: %s", run.run_id, explain(error))
        return None


async def catch_up(database: Database, packs: Mapping[str, Rules[Any]]) -> bool:
    """Takes a batch of the cases that an earlier release has concluded. True if more are left."""
    without = {name for name, rules in packs.items() if not rules.triage}
    async with database.transaction() as transaction:
        taken = await transaction.rows(_TAKE_UNTRIAGED, limit=BATCH_MAX)
        cases = {row.run_id: CaseRow.of(row) for row in taken if row.pack not in without}
        rows = await transaction.rows(_RUNS, ids=list(cases)) if cases else []
        observations = await store.observations_of(transaction, rows, whole=True)
        for row in rows:
            with suppress(Unhandleable, ValueError):  # A damaged run is reported when it is read.
                run = store.restore(row, observations[row.run_id]).state
                cases[row.run_id].triage = of_run(run, packs)
        case_rows.save_later(transaction, [case for case in cases.values() if case.triage], now())
    return len(taken) == BATCH_MAX
