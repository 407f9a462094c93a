"""The two ways to audit: a home's database for all its tenants, and the API for one tenant."""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from casewright.client import Client, Service
from casewright_cli.failure import Failure
from casewright_cli.stack.admin import ask
from casewright_contracts.values import Json
from casewright_orchestrator.admin import checkpoints, controls
from casewright_orchestrator.storage import queries
from casewright_runtime.changes import ACCESS_CHANGES, ChangeLog
from casewright_runtime.database import Database
from casewright_runtime.signing import KeyRing

Answer = TypeVar("Answer")

# Each log, with the service that answers for it and the key that seals it.
LOGS: dict[str, tuple[Service, str]] = {
    "access": ("api", "key_ledger"),
    "orchestrator": ("api", "key_ledger"),
    "gateway": ("gateway", "key_proof"),
    "approval": ("approval", "key_proof"),
}


@dataclass(frozen=True)
class ApiAuditor:
    client: Client

    def ledgers(self) -> Iterator[Json]:
        yield self.client.get("api", "/v1/audit/controls")
        yield from self.client.items("api", "/v1/audit/ledgers")

    def logs(self, ends: list[Json]) -> Iterator[Json]:
        for log, (service, _) in LOGS.items():
            end = next((each for each in ends if each["log"] == log), {})
            path = f"/v1/audit/changes/{log}/verdict"
            yield self.client.get(service, path, length=end.get("entries"), head=end.get("head"))

    def changes(self) -> Iterator[Json]:
        for log, (service, _) in LOGS.items():
            yield from self.client.items(service, f"/v1/audit/changes/{log}")
        yield from map(_as_change, self.client.get("api", "/v1/controls")["history"])

    def page(self, wanted: Json) -> Json:
        return self.client.call("POST", "api", "/v1/audit/checkpoints", json=wanted)

    def check(self, page: Json) -> list[Json]:
        answer = self.client.call("POST", "api", "/v1/audit/checkpoints/verdict", json=page)
        return list(answer["broken"])


@dataclass(frozen=True)
class HomeAuditor:
    url: str
    secrets: dict[str, str]

    @property
    def _key(self) -> KeyRing:
        return KeyRing.parse(self.secrets["key_ledger"])

    def _ask(
        self, question: Callable[[Database], Awaitable[Answer]], log: str = "orchestrator"
    ) -> Answer:
        return ask(self.url, log, question, KeyRing.parse(self.secrets[LOGS[log][1]]))

    def ledgers(self) -> Iterator[Json]:
        yield self._ask(partial(controls.verify, key=self._key)).model_dump()
        page = partial(queries.verify_ledgers, key=self._key, tenant_id=None, limit=500)
        after = None
        while verdicts := self._ask(partial(page, after=after)):
            yield from (verdict.model_dump() for verdict in verdicts)
            after = verdicts[-1].run_id

    def logs(self, ends: list[Json]) -> Iterator[Json]:
        for log in _logs():
            marked = {e["tenant_id"]: e for e in ends if e["log"] == log.schema}
            for tenant_id in sorted({*self._ask(log.tenants), *marked}):
                end = marked.get(tenant_id, {"entries": 0, "head": ""})
                verify = partial(
                    log.verify, tenant_id=tenant_id, length=end["entries"], head=end["head"]
                )
                yield self._ask(verify, log.schema).model_dump()

    def changes(self) -> Iterator[Json]:
        for log in _logs():
            for tenant_id in self._ask(log.tenants):
                after = 0
                while found := self._ask(partial(log.read, tenant_id=tenant_id, after=after)):
                    yield from (change.model_dump(mode="json") for change in found)
                    after = found[-1].seq
        yield from (_as_change(c.model_dump(mode="json")) for c in self._ask(controls.history))

    def page(self, wanted: Json) -> Json:
        asked = checkpoints.CheckpointRequest(**wanted)
        return self._ask(lambda db: checkpoints.page(db, self._key, None, asked)).model_dump()

    def check(self, page: Json) -> list[Json]:
        signed = checkpoints.SignedPage(**page)
        try:
            broken = self._ask(lambda db: checkpoints.check(db, self._key, None, signed))
        except checkpoints.UnverifiablePage as why:
            raise Failure(str(why)) from None
        return [verdict.model_dump() for verdict in broken]


Auditor = ApiAuditor | HomeAuditor


def _logs() -> list[ChangeLog]:
    return [ACCESS_CHANGES if name == "access" else ChangeLog(name) for name in LOGS]


def _as_change(control: Json) -> Json:
    what = control["revocation"]
    return {
        "log": controls.LEDGER,
        "tenant_id": what["tenant_id"],
        "seq": None,
        "at": control["at"],
        "kind": "revocation",
        "name": f"{what['kind']} {what['name']}".strip(),
        "by": control["by"],
        "detail": {"action": control["action"], "reason": control["reason"]},
    }
