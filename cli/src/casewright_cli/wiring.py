"""Puts each service together with its settings, its packs and a bus."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import TypeVar

from pydantic import ValidationError

from casewright_cli import packs
from casewright_cli.failure import BadUsage
from casewright_runtime.bus import Bus
from casewright_runtime.schema import Schema
from casewright_runtime.schema.provision import ServiceSchema
from casewright_runtime.service import Runtime, Service, StatefulRuntime
from casewright_runtime.settings import ServiceSettings, Settings

Read = TypeVar("Read", bound=Settings)


@dataclass(frozen=True)
class Wiring:
    """One service. Its `service` module has `Settings`, `build` and, with state, `SCHEMA`."""

    name: str
    package: str
    pack_part: Callable[[], Mapping[str, object]] | None

    @property
    def module(self) -> ModuleType:
        return import_module(f"{self.package}.service")

    @property
    def settings_type(self) -> type[ServiceSettings]:
        settings_type: type[ServiceSettings] = self.module.Settings
        return settings_type

    @property
    def schema(self) -> Schema | None:
        return getattr(self.module, "SCHEMA", None)

    def assemble(
        self, settings: ServiceSettings, bus: Bus, *, accepts_dev_key: bool
    ) -> tuple[Runtime, Service]:
        if schema := self.schema:
            url = getattr(settings, database_setting(schema)).get_secret_value()
            runtime: Runtime = StatefulRuntime(
                self.name, settings, bus, schema, url, accepts_dev_key=accepts_dev_key
            )
        else:
            runtime = Runtime(self.name, settings, bus)
        parts = [self.pack_part()] if self.pack_part else []
        return runtime, self.module.build(runtime, settings, *parts)


SERVICES = {
    wiring.name: wiring
    for wiring in (
        Wiring("orchestrator", "casewright_orchestrator", packs.rules),
        Wiring("approval", "casewright_approval", None),
        Wiring("tool-gateway", "casewright_gateway", packs.tools),
        Wiring("agent-worker", "casewright_worker", packs.planners),
    )
}


def database_setting(schema: Schema) -> str:
    return f"{schema.name}_database_url"


def tenancies(settings: Mapping[str, str]) -> list[ServiceSchema]:
    return [
        ServiceSchema(schema, settings[database_setting(schema)], wiring.name == "approval")
        for wiring in SERVICES.values()
        if (schema := wiring.schema)
    ]


def read_settings(settings_type: type[Read], given: Mapping[str, str] | None = None) -> Read:
    """From the environment. What is `given` goes before it."""
    try:
        return settings_type(**(given or {}))  # type: ignore[arg-type]
    except ValidationError as error:
        faults = [
            f"CASEWRIGHT_{'_'.join(map(str, fault['loc'])).upper()}: "
            + ("not set" if fault["type"] == "missing" else fault["msg"])
            for fault in error.errors()
        ]
        raise BadUsage("\n".join([*faults, "The settings are in docs/settings.md."])) from None
