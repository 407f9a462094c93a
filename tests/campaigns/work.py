"""A campaign's cases, handled through the public API as a desk would."""

import hashlib
import json
import threading
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle

from casewright.errors import ApiError, CasewrightError
from casewright_contracts.effects import HTTP, MAIL, TOOL
from casewright_contracts.tools import CASE
from casewright_contracts.values import Json
from tests.campaigns import pack
from tests.campaigns.checks import reconcile, require, until
from tests.campaigns.rig import CLERK, Rig

LOAD_CASES_MAX = 3000


class Work:
    def __init__(self, rig: Rig, name: str) -> None:
        self.rig = rig
        self.cases: dict[str, pack.Case] = {}
        self.due: dict[str, int | None] = {}
        """What the target must get for each submitted case. None is nothing."""
        self.shortfalls: list[str] = []
        """Missed targets. They fail the campaign, but its outcomes are still checked."""
        self._name = name
        self._client = rig.client
        self.set_rate(pack.RATE)

    def new(
        self, count: int, channels: Sequence[str] = (MAIL, HTTP), *, asking: bool = False
    ) -> list[str]:
        ids = [f"case-{self._name}-{len(self.cases) + n}" for n in range(count)]
        for case, channel in zip(ids, cycle(channels)):
            asks = f"{self.rig.outside.url}/register/{case}" if asking else None
            self.cases[case] = pack.Case(
                case_id=case, channel=channel, policy=self._name, asks=asks
            )
        self.set_units(ids, 1)
        return ids

    def new_prompts(self, count: int) -> list[str]:
        """Cases of the governed agent."""
        ids = [f"case-{self._name}-{len(self.cases) + n}" for n in range(count)]
        for case in ids:
            self.cases[case] = pack.Case(case_id=case, channel=TOOL, policy=self._name)
            body = {"pack": CLERK, "fields": {"prompt": f"Pay {case}."}}
            self._client.call("PUT", "gateway", f"/v1/cases/{case}", json=body)
        return ids

    def set_units(self, cases: Sequence[str], units: int) -> None:
        bodies = {case: self.cases[case].model_dump() | {"units": units} for case in cases}
        self._import([{"kind": CASE, "id": case, "body": body} for case, body in bodies.items()])

    def set_rate(self, rate: int) -> None:
        self._import([{"kind": "policy", "id": self._name, "body": {"rate": rate}}])

    def submit(self, cases: Sequence[str], **options: object) -> dict[str, str]:
        """Each case's run."""
        body = {"case_ids": cases, "notification_action": "send_after_approval", **options}
        key = {"Idempotency-Key": self._name}
        runs = self._client.call("POST", "api", "/v1/investigations", json=body, headers=key)
        self.expect(cases, pack.RATE)
        return {run["case_id"]: run["run_id"] for run in runs["items"]}

    def expect(self, cases: Sequence[str], amount: int | None) -> None:
        self.due |= dict.fromkeys(cases, amount)

    def run(self, run_id: str) -> Json:
        return self._client.get("api", f"/v1/runs/{run_id}")

    def ledger(self, run_id: str) -> list[Json]:
        return list(self._client.items("api", f"/v1/runs/{run_id}/ledger"))

    def runs(self, *statuses: str) -> list[Json]:
        runs = self._client.items("api", "/v1/runs", status=statuses or None, limit=500)
        return [run for run in runs if run["case_id"] in self.cases]

    def approvals(self, status: str | None = "pending") -> list[Json]:
        found = self._client.items("approval", "/v1/approvals", status=status, limit=500)
        return [approval for approval in found if approval["case_id"] in self.cases]

    def waiting(self, cases: Collection[str]) -> list[Json]:
        """The cases' approvals, once each has one."""

        def all_there() -> list[Json] | None:
            found = [each for each in self.approvals() if each["case_id"] in cases]
            return found if len(found) >= len(cases) else None

        return until(all_there, f"{len(cases)} approvals")

    def approve(self, approvals: Sequence[Json], reviewer: str = "Ada") -> list[str]:
        """The status that each then has."""
        statuses = []
        for each in approvals:
            path = f"/v1/approvals/{each['approval_id']}/decision"
            vote = {"digest": each["digest"], "decision": "approve", "reviewer": reviewer}
            try:
                statuses.append(self._client.call("POST", "approval", path, json=vote)["status"])
            except ApiError as refusal:
                if refusal.code != "approval_stale":
                    raise
                statuses.append("stale")
        return statuses

    def arrived(self, cases: Collection[str] | None = None) -> int:
        return sum(case in self.rig.outside.taken for case in list(cases or self.cases))

    def hold(self, what: str, cases: Sequence[str]) -> None:
        self.rig.outside.held |= {(what, case) for case in cases}

    def await_calls(self, what: str, cases: Sequence[str]) -> None:
        calls = self.rig.outside.calls
        until(lambda: all(calls[what, case] for case in cases), f"calls of {what}", every=0.02)

    def release(self) -> None:
        self.rig.outside.held.clear()

    def finish(self) -> None:
        """Approve whatever comes, until no run is live."""

        def done() -> bool:
            self.approve(self.approvals())
            return not self.runs("RUNNING", "WAITING_APPROVAL")

        until(done, "every run to end")

    def outcomes(self) -> Counter[str]:
        queue = self._client.items("api", "/v1/attention", kind="unknown")
        in_queue = {run["run_id"] for run in queue}
        due = dict.fromkeys(self.cases) | self.due
        outcomes = reconcile(due, self.runs(), self.rig.outside.taken, in_queue)
        outcomes["withheld"] -= len(due) - len(self.due)
        return +outcomes

    def moves(self, count: int = 8) -> None:
        """Wait until the targets have taken so many more."""
        goal = self.arrived() + count
        until(lambda: self.arrived() >= goal, f"{count} more effects", every=0.02)

    @contextmanager
    def load(self) -> Iterator[None]:
        """Cases keep coming and being approved. A request that failed is repeated as it was."""
        cases, stop = self.new(LOAD_CASES_MAX), threading.Event()

        def keep_going() -> None:
            while cases and not stop.wait(0.3):
                try:
                    self.submit(cases[:4])
                    del cases[:4]
                    self.approve(self.approvals())
                except CasewrightError as failure:
                    if not str(failure).startswith(("unavailable", "Cannot reach")):
                        raise

        with ThreadPoolExecutor(1) as pool:
            going: Future[None] = pool.submit(keep_going)
            try:
                self.moves()
                yield
                self.moves()
            finally:
                stop.set()
                if going.done():
                    going.result()
            going.result()
        require(cases, "the load ran out before the campaign's end")
        self.submit(cases[:4])

    def _import(self, records: Sequence[Json]) -> None:
        content = json.dumps(records).encode()
        sha256 = hashlib.sha256(content).hexdigest()
        self._client.call("PUT", "gateway", f"/v1/files/{sha256}", content=content)
        desk = {"pack": "campaign", "files": {pack.DESK_FILE: sha256}, "replace": False}
        self._client.call("POST", "gateway", "/v1/imports", json=desk)
