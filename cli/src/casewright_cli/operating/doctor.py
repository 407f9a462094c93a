"""Examines a home, or the set-up that the CASEWRIGHT_* settings describe."""

import asyncio
import os
from collections.abc import Awaitable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from casewright_cli import packs
from casewright_cli.operating import (
    bucket_checks,
    dumps,
    home_checks,
    server_checks,
    service_checks,
)
from casewright_cli.operating.findings import Diagnosis
from casewright_cli.operating.setup_settings import SetupSettings
from casewright_cli.stack.home import KEY_SETTINGS, Home
from casewright_cli.variables import ADMIN_URL, variable_of
from casewright_cli.wiring import SERVICES, Wiring, database_setting
from casewright_runtime.failures import SetupError
from casewright_runtime.kafka.connection import Brokers
from casewright_runtime.pools import AgentPools
from casewright_runtime.settings import KafkaSettings

_MEND = "Mend it as docs/settings.md says."

_Checks = list[Awaitable[list[Diagnosis]]]


def _given(setting: str) -> str | None:
    return os.environ.get(variable_of(setting)) or None


def _own_settings(wiring: Wiring) -> list[str]:
    return [name for name, f in wiring.settings_type.model_fields.items() if f.is_required()]


def describes_a_deployment() -> bool:
    names = [name for wiring in SERVICES.values() for name in _own_settings(wiring)]
    return any(map(_given, [*names, "admin_database_url", "kafka"]))


def examine_home(home: Home) -> list[Diagnosis]:
    """A stopped home's servers are not started: that would change it."""
    found = [
        *home_checks.files(home),
        *home_checks.disk(home.path),
        *_settings(list(SERVICES), complete=False),
        *_packs(),
    ]
    checks: _Checks = []
    if stack := home.endpoints() if home.in_use else None:
        for schema in dumps.schemas()[1:]:
            checks.append(server_checks.database(stack.database, "the home's own", schema))
        urls = {"orchestrator": stack.api, "approval": stack.approval}
        urls |= {"tool-gateway": stack.gateway, "agent-worker": stack.worker or ""}
        checks.append(service_checks.services({name: url for name, url in urls.items() if url}))
        if brokers := stack.brokers():
            checks.append(server_checks.kafka(brokers, _pools()))
    elif home.endpoints() and not home.in_use:
        detail = "The stack was killed, and is not running."
        found.append(Diagnosis("stack", "failed", detail, "Start it with `casewright up`."))
    else:
        detail = "No `up` is running, so the database and the services were not checked."
        found.append(Diagnosis("stack", "skipped", detail, "Start it with `casewright up`."))
    checks.append(bucket_checks.bucket(stack.database if stack else None))
    return found + _run(checks)


def examine_deployment(service_urls: Sequence[str]) -> list[Diagnosis]:
    """The settings of each service that this environment is evidently meant for."""
    meant = [name for name, wiring in SERVICES.items() if _is_meant_for(wiring)]
    found = [*_settings(meant, complete=True), *_packs()]
    if "tool-gateway" in meant and not _given("smtp_url"):
        found += home_checks.disk(Path(_given("mailbox") or "mailbox").expanduser().absolute())
    checks: _Checks = [_kafka(meant)]
    for schema in dumps.schemas()[1:]:
        names = [variable_of(database_setting(schema)), ADMIN_URL]
        if name := next((name for name in names if os.environ.get(name)), None):
            checks.append(server_checks.database(os.environ[name], name, schema))
    if "tool-gateway" in meant or _given("s3_url"):
        checks.append(bucket_checks.bucket(_given("gateway_database_url") or os.getenv(ADMIN_URL)))
    urls = {service_checks.shown(url): url for url in service_urls} or {
        name: url
        for name, url in {
            "orchestrator": _given("api_url") or _given("url"),
            "approval": _given("approval_url"),
            "tool-gateway": _given("gateway_url"),
        }.items()
        if url
    }
    if urls:
        checks.append(service_checks.services(urls))
    else:
        found.append(Diagnosis("services", "skipped", "None is named.", "Pass --service URL."))
    return found + _run(checks)


async def _kafka(meant: Sequence[str]) -> list[Diagnosis]:
    try:
        brokers = Brokers.from_settings(KafkaSettings())
    except ValidationError as error:
        return [Diagnosis("settings", "failed", fault, _MEND) for fault in _faults(error)]
    pools, users = _pools(), meant if brokers.security else []
    if users == ["agent-worker"] and (pool := _given("pool")):
        pools, users = [pool], [f"agent-worker.{pool}"]
    return await server_checks.kafka(brokers, pools, users)


def _is_meant_for(wiring: Wiring) -> bool:
    """One service's environment holds some keys of others, but no other's database URL."""
    urls = [database_setting(schema) for schema in dumps.schemas()[1:]]
    if wiring.schema:
        everything = all(map(_given, KEY_SETTINGS))
        own = bool(_given(database_setting(wiring.schema)))
        return everything or (own and (any(map(_given, KEY_SETTINGS)) or not os.getenv(ADMIN_URL)))
    return any(map(_given, _own_settings(wiring))) and sum(bool(_given(u)) for u in urls) != 1


def _run(checks: _Checks) -> list[Diagnosis]:
    if _given("smtp_url"):
        checks = [*checks, server_checks.mail_server()]
    if _given("imap_url") or _given("mailboxes_file"):
        checks = [*checks, server_checks.mailboxes()]

    async def together() -> list[Diagnosis]:
        return [finding for each in await asyncio.gather(*checks) for finding in each]

    return asyncio.run(together())


def _pools() -> list[str]:
    with suppress(ValidationError):
        given = _given("agent_pools") or ""
        return list(TypeAdapter(AgentPools).validate_python(given).values())
    return []


def _settings(services: Sequence[str], *, complete: bool) -> list[Diagnosis]:
    """Unless `complete`, what is missing is left for the home to supply."""
    faults: list[str] = []
    for name in services:
        try:
            SERVICES[name].settings_type()
        except ValidationError as error:
            faults += _faults(error, complete=complete)
        except ValueError:
            faults.append(f"A setting of {name} that must be JSON is not.")
    found = [Diagnosis("settings", "failed", fault, _MEND) for fault in dict.fromkeys(faults)]
    if services and not found:
        found.append(Diagnosis("settings", "ok", f"Valid for {', '.join(services)}."))
    return [*found, *_misspelt(), *_tools_file()]


def _faults(error: ValidationError, *, complete: bool = True) -> Iterator[str]:
    for fault in error.errors():
        variable = variable_of("_".join(map(str, fault["loc"])))
        if fault["type"] != "missing":
            yield f"{variable}: {fault['msg'].removeprefix('Value error, ')}."
        elif complete:
            yield f"{variable} is not set."


def _misspelt() -> Iterator[Diagnosis]:
    known = {name for each in SERVICES.values() for name in each.settings_type.model_fields}
    known |= set(SetupSettings.model_fields)
    known |= {"home", "cache", "embedding_model", "url", "api_key"}
    for variable in os.environ:
        name = variable.removeprefix("CASEWRIGHT_").lower()
        if variable.startswith("CASEWRIGHT_") and name not in known:
            for close in get_close_matches(name, known, n=1, cutoff=0.8):
                fix = f"Did you mean {variable_of(close)}?"
                yield Diagnosis("settings", "warning", f"{variable} is no setting.", fix)


def _tools_file() -> Iterator[Diagnosis]:
    if not (file := _given("tools_file")):
        return
    from casewright_gateway.connectors.loading import load_tools
    from casewright_runtime.breaker import Breaker

    try:
        load_tools(Path(file).expanduser(), packs.tools(), lambda: Breaker(1, 1))
    except SetupError as error:
        yield Diagnosis("settings", "failed", str(error), "Mend CASEWRIGHT_TOOLS_FILE's file.")


def _packs() -> list[Diagnosis]:
    causes_and_fixes = [fault.rpartition("\n")[::2] for fault in packs.faults()]
    failed = [Diagnosis("packs", "failed", cause, fix) for cause, fix in causes_and_fixes]
    return failed or [Diagnosis("packs", "ok", f"These load: {', '.join(packs.tools())}.")]
