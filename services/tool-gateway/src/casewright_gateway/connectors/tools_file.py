"""The shape of the tools file."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from casewright_contracts.observations import SideEffect
from casewright_contracts.values import Frozen, Id, Json
from casewright_gateway.yaml_models import listed

EVERY_TENANT = "*"

_Tenant = Annotated[str, StringConstraints(pattern=r"^(\*|[A-Za-z0-9][A-Za-z0-9._-]{0,63})$")]
_Header = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_.-]+$")]
_Variable = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
_Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]


class Declaration(Frozen, extra="forbid", allow_inf_nan=False):
    """A misspelt key is an error, never ignored."""


class ServerEntry(Declaration):
    command: str | None = None
    args: tuple[_Text, ...] = ()
    env: dict[_Variable, _Text] = Field(default_factory=dict)
    url: str | None = None
    headers: dict[_Header, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _has_one_transport(self) -> Self:
        stdio = self.command and not (self.url or self.headers)
        http = self.url and not (self.command or self.args or self.env)
        if not (stdio or http):
            raise ValueError("give either `command` with `args` and `env`, or `url` with `headers`")
        return self


class EndpointEntry(Declaration):
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = "GET"
    url: str
    headers: dict[_Header, str] = Field(default_factory=dict)


class ToolEntry(Declaration):
    description: str = Field(min_length=1, max_length=1024)
    side_effect: SideEffect
    tenants: Annotated[tuple[_Tenant, ...], BeforeValidator(listed)]
    packs: Annotated[tuple[Id, ...], BeforeValidator(listed)] | None = None
    input_schema: Json
    output_schema: Json | None = None
    fixed: dict[Id, Literal["tenant_id", "case_id"]] = Field(default_factory=dict)
    seconds: float = Field(default=10, gt=0, le=600)
    at_once: int = Field(default=16, ge=1, le=1000)
    server: str | None = None
    remote_name: Id | None = None
    http: EndpointEntry | None = None

    @model_validator(mode="after")
    def _has_one_system(self) -> Self:
        if (self.server is None) == (self.http is None) or (self.http and self.remote_name):
            raise ValueError("give either `server`, with `remote_name` if need be, or `http`")
        reads = self.side_effect in ("none", "read")
        if reads and self.http and self.http.method not in ("GET", "POST"):
            raise ValueError(f"a {self.http.method} changes things, but `side_effect` says not")
        return self

    def is_for(self, tenant_id: str) -> bool:
        return EVERY_TENANT in self.tenants or tenant_id in self.tenants

    def serves(self, tenant_id: str, pack: str | None) -> bool:
        return self.is_for(tenant_id) and (self.packs is None or pack in self.packs)


class EffectEntry(Declaration):
    tenants: Annotated[tuple[_Tenant, ...], BeforeValidator(listed)]
    url: str
    outcome_url: str | None = None
    headers: dict[_Header, str] = Field(default_factory=dict)
    seconds: float = Field(default=30, gt=0, le=600)


_OneOrMore = BeforeValidator(lambda value: value if isinstance(value, list) else [value])


class ToolsFile(Declaration):
    servers: dict[Id, ServerEntry] = Field(default_factory=dict)
    tools: dict[Id, ToolEntry] = Field(default_factory=dict)
    effects: dict[Id, Annotated[tuple[EffectEntry, ...], _OneOrMore]] = Field(default_factory=dict)
