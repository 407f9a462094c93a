"""Investigates many cases through the public API, and waits for their runs."""

import time
import uuid
from collections import deque
from collections.abc import Sequence

from casewright_cli.client import Client
from casewright_cli.failure import BadUsage
from casewright_cli.views.output import progress
from casewright_contracts.runs import Status
from casewright_contracts.values import Json

AT_ONCE = 250
AT_REST = [status.value for status in Status if status is not Status.RUNNING]


def investigate_all(client: Client, case_ids: Sequence[str], mode: str) -> list[Json]:
    """One Run for each case, in the order of the cases."""
    headers = {"Idempotency-Key": uuid.uuid4().hex}
    run_ids: list[str] = []
    done: dict[str, Json] = {}
    with progress("Investigating", len(case_ids)) as advance:
        for start in range(0, len(case_ids), AT_ONCE):
            body = {"case_ids": case_ids[start : start + AT_ONCE], "mode": mode}
            started = client.call("POST", "api", "/v1/investigations", json=body, headers=headers)
            run_ids += [run["run_id"] for run in started["items"]]
        # Runs end roughly in order, so ask after the oldest that are still open.
        waiting = deque(run_ids)
        while waiting:
            asked = [waiting.popleft() for _ in range(min(AT_ONCE, len(waiting)))]
            runs = client.get("api", "/v1/runs", run_id=asked, status=AT_REST, limit=AT_ONCE)[
                "items"
            ]
            for run in runs:
                if run["stop_reason"] == "mode_not_available":
                    raise BadUsage(run["stop_detail"])
                done[run["run_id"]] = run
            advance(len(runs))
            waiting.extendleft(run_id for run_id in reversed(asked) if run_id not in done)
            if len(runs) < len(asked):
                time.sleep(0.1)
    return [done[run_id] for run_id in run_ids]
