"""Investigates many cases through the public API, and waits for their runs."""

import time
import uuid
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from casewright.client import Client
from casewright.errors import CasewrightError
from casewright_cli.failure import BadUsage, Failure
from casewright_cli.views.output import note, progress
from casewright_contracts.runs import Status
from casewright_contracts.values import Json

PAGE = 250
STALLED_SECONDS = 20
CANCELS_AT_ONCE = 8
AT_REST = [status.value for status in Status if status is not Status.RUNNING]

# Every other run would end the same way.
_HOPELESS = ("mode_not_available", "model_not_configured", "unknown_agent")


class Investigations:
    """One run for each case. If it is cut short, it still has the runs that had ended."""

    def __init__(self, client: Client, case_ids: Sequence[str]) -> None:
        self._client = client
        self._case_ids = case_ids
        self._run_ids: list[str] = []
        self._waiting: deque[str] = deque()
        self._done: dict[str, Json] = {}

    @property
    def runs(self) -> list[Json]:
        """Those that have ended, in the order of the cases."""
        return [self._done[run_id] for run_id in self._run_ids if run_id in self._done]

    def run(
        self, fields: Json, at_once: int, obstacle: Callable[[], str | None] = lambda: None
    ) -> None:
        """`obstacle` says, when no run has ended for a while, why none ever will."""
        try:
            self._run(fields, at_once, obstacle)
        except KeyboardInterrupt:
            self._cancel_the_rest()
            raise

    def _run(self, fields: Json, at_once: int, obstacle: Callable[[], str | None]) -> None:
        headers, moved = {"Idempotency-Key": uuid.uuid4().hex}, time.monotonic()
        with progress("Investigating", len(self._case_ids)) as advance:
            while len(self._done) < len(self._case_ids):
                first, room = len(self._run_ids), min(PAGE, at_once - len(self._waiting))
                if cases := self._case_ids[first : first + room]:
                    body = {"case_ids": cases, **fields}
                    runs = self._client.call(
                        "POST", "api", "/v1/investigations", json=body, headers=headers
                    )
                    started = [run["run_id"] for run in runs["items"]]
                    self._run_ids += started
                    self._waiting += started
                ended = self._collect()
                advance(ended)
                if ended:
                    moved = time.monotonic()
                elif time.monotonic() > moved + STALLED_SECONDS and (cause := obstacle()):
                    raise Failure(cause)
                if not cases and ended < PAGE:
                    time.sleep(0.1)

    def _collect(self) -> int:
        """Ask after some of the runs. Those that are still at work go to the back."""
        asked = [self._waiting.popleft() for _ in range(min(PAGE, len(self._waiting)))]
        runs = self._client.get("api", "/v1/runs", run_id=asked, status=AT_REST, limit=PAGE)
        for run in runs["items"]:
            if run["stop_reason"] in _HOPELESS:
                raise BadUsage(run["stop_detail"])
            self._done[run["run_id"]] = run
        self._waiting.extend(run_id for run_id in asked if run_id not in self._done)
        return len(runs["items"])

    def _cancel_the_rest(self) -> None:
        """Left alone they would go on calling models, now or at the home's next start."""
        note("Stopping.")
        self._waiting = deque(run_id for run_id in self._run_ids if run_id not in self._done)
        with suppress(Failure, CasewrightError):
            for _ in range(0, len(self._waiting), PAGE):
                self._collect()
            with ThreadPoolExecutor(CANCELS_AT_ONCE) as pool:
                # The newest first, so that a freed place admits no run that is still queued.
                newest_first = [each for each in reversed(self._run_ids) if each not in self._done]
                list(pool.map(self._cancel, newest_first))

    def _cancel(self, run_id: str) -> None:
        try:
            self._client.cancel_run(run_id)
        except CasewrightError:
            self._done[run_id] = self._client.get("api", f"/v1/runs/{run_id}")  # It has just ended.


def investigate_all(
    client: Client, case_ids: Sequence[str], fields: Json, at_once: int = 1000
) -> list[Json]:
    """One Run for each case, in the order of the cases."""
    batch = Investigations(client, case_ids)
    batch.run(fields, at_once)
    return batch.runs
