"""Starts runs for the cases of an import, but not for those that were looked at meanwhile."""

from collections.abc import Mapping, Sequence

from casewright_orchestrator.core.state import Phase, RunState
from casewright_orchestrator.runs.engine import Engine, Submission
from casewright_orchestrator.storage import store

_OF_CASES = "tenant_id = :tenant AND case_id = ANY(:cases)"

# The follower starts a changed case's run under this lock, so only one of us does.
_LOCK = f"SELECT 1 FROM cases WHERE {_OF_CASES} ORDER BY case_id FOR UPDATE"
_LATEST = f"""
    SELECT DISTINCT ON (case_id) run_id, state FROM runs WHERE {_OF_CASES} AND trial IS NULL
    ORDER BY case_id, run_id DESC
"""


async def submit_unless_seen(
    engine: Engine, submissions: Sequence[Submission], versions: Mapping[str, int]
) -> list[RunState]:
    """The run of each case, which may be one that has its version already, or is about to."""
    requests = [each.request for each in submissions]
    named = {"tenant": requests[0].tenant_id, "cases": [each.case_id for each in requests]}
    async with engine.batch() as batch:
        await batch.transaction.execute(_LOCK, **named)
        latest = map(store.read_state, await batch.transaction.rows(_LATEST, **named))
        # A run that only drafts does not stand in for one that is to put its letter forward.
        actions = ("send_after_approval", requests[0].notification_action)
        able = (run for run in latest if run.request.notification_action in actions)
        runs = {r.request.case_id: r for r in able if _sees(r, versions.get(r.request.case_id))}
        if rest := [each for each in submissions if each.request.case_id not in runs]:
            runs |= {run.request.case_id: run for run in (await engine.start(batch, rest))[0]}
    return [runs[each.case_id] for each in requests]


def _sees(run: RunState, version: int | None) -> bool:
    if version is None or run.unplanned:
        return False
    if run.case_version is None:
        return run.phase in (Phase.QUEUED, Phase.WORKING)
    return run.case_version >= version
