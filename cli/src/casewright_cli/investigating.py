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

PAGE = 250
AT_REST = [status.value for status in Status if status is not Status.RUNNING]

# Every other run would end the same way.
_HOPELESS = ("mode_not_available", "model_not_configured", "unknown_agent")


def investigate_all(
    client: Client,
    case_ids: Sequence[str],
    fields: Json,
    at_once: int = 1000,
) -> list[Json]:
    """One Run for each case, in the order of the cases."""
    headers = {"Idempotency-Key": uuid.uuid4().hex}
    run_ids: list[str] = []
    waiting: deque[str] = deque()
    done: dict[str, Json] = {}
    with progress("Investigating", len(case_ids)) as advance:
        while len(done) < len(case_ids):
            room = min(PAGE, at_once - len(waiting))
            if cases := case_ids[len(run_ids) : len(run_ids) + room]:
                body = {"case_ids": cases, **fields}
                runs = client.call("POST", "api", "/v1/investigations", json=body, headers=headers)
                started = [run["run_id"] for run in runs["items"]]
                run_ids += started
                waiting += started
            ended = _ended(client, waiting)
            done |= ended
            advance(len(ended))
            if not cases and len(ended) < PAGE:
                time.sleep(0.1)
    return [done[run_id] for run_id in run_ids]


def _ended(client: Client, waiting: deque[str]) -> dict[str, Json]:
    """Ask after some of the runs. Those that are still at work go to the back."""
    asked = [waiting.popleft() for _ in range(min(PAGE, len(waiting)))]
    runs = client.get("api", "/v1/runs", run_id=asked, status=AT_REST, limit=PAGE)["items"]
    for run in runs:
        if run["stop_reason"] in _HOPELESS:
            raise BadUsage(run["stop_detail"])
    ended = {run["run_id"]: run for run in runs}
    waiting.extend(run_id for run_id in asked if run_id not in ended)
    return ended
