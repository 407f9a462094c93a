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
    """An entry under `servers`: an MCP server, over stdio or streamable HTTP.

    It is opened at the first call, shared by its tools and all tenants, opened again after a
    failure, and closed with the gateway.
    """

    command: str | None = None
    """The program of a stdio server. It runs in the tools file's folder. Its standard error is
    discarded, so run it by hand if it does not start.
    """
    args: tuple[_Text, ...] = ()
    """The program's arguments."""
    env: dict[_Variable, _Text] = Field(default_factory=dict)
    """The only variables that the program gets."""
    url: str | None = None
    """The address of a server on streamable HTTP, in place of `command`."""
    headers: dict[_Header, str] = Field(default_factory=dict)
    """They are sent to that address."""

    @model_validator(mode="after")
    def _has_one_transport(self) -> Self:
        stdio = self.command and not (self.url or self.headers)
        http = self.url and not (self.command or self.args or self.env)
        if not (stdio or http):
            raise ValueError("give either `command` with `args` and `env`, or `url` with `headers`")
        return self


class EndpointEntry(Declaration):
    """A tool's `http`. Its answer must be JSON or text, and uncompressed.

    Redirects are not followed, and no cookies are kept.
    """

    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = "GET"
    """With `POST`, the arguments that the URL does not take are the JSON body."""
    url: str
    """`{name}` stands for an argument, in the path or a query value but never in the host. Values
    are percent-encoded. A query parameter whose argument is absent is left out.
    """
    headers: dict[_Header, str] = Field(default_factory=dict)
    """They are sent with each call."""


class ToolEntry(Declaration):
    """An entry under `tools`. Its name is a letter, then up to 63 letters, digits, `_` and `-`.

    The name may not be that of a pack's tool, nor `open_case`, `ask_model`, `conclude`, `escalate`,
    `ask_for_clarification` or `delegate`.
    """

    description: str = Field(min_length=1, max_length=1024)
    """Required. What the model is told, in up to 1,024 characters."""
    side_effect: SideEffect
    """Required: `none`, `read`, `internal_write`, `external_write` or `destructive`. Only the first
    two are ever called. A server's own annotations are ignored.
    """
    tenants: Annotated[tuple[_Tenant, ...], BeforeValidator(listed)]
    """Required. Who may use it. `"*"`, in quotes, is everyone."""
    packs: Annotated[tuple[Id, ...], BeforeValidator(listed)] | None = None
    """The kinds of case that it serves. By default, all."""
    input_schema: Json
    """Required. JSON Schema 2020-12 with `type: object`. Undeclared arguments are refused unless it
    sets `additionalProperties`. A `$ref` must stay inside the schema.
    """
    output_schema: Json | None = None
    """A schema that the result must fit."""
    fixed: dict[Id, Literal["tenant_id", "case_id"]] = Field(default_factory=dict)
    """Arguments that the gateway fills, each with `tenant_id` or `case_id`. No planner sets them.
    """
    seconds: float = Field(default=10, gt=0, le=600)
    """How long a call may take, including the start of its server."""
    at_once: int = Field(default=16, ge=1, le=1000)
    """How many calls each replica makes at a time. Others wait."""
    server: str | None = None
    """The MCP server that has the tool."""
    remote_name: Id | None = None
    """The tool's name on that server, if it differs."""
    http: EndpointEntry | None = None
    """An HTTP endpoint, in place of `server`."""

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
    """An entry under `effects`, by the effect's type. A list gives tenants different systems.

    If tenants share a system, put `{tenant_id}` in the path or the query. Redirects are not
    followed, and no body is read.
    """

    tenants: Annotated[tuple[_Tenant, ...], BeforeValidator(listed)]
    """Required. Whose effects go there. `"*"`, in quotes, is everyone whom no other entry names."""
    url: str
    """Required. It gets a `POST` of the approved arguments as JSON, with the approval's id as
    `Idempotency-Key`. If its scheme, host or port changes while an effect is in doubt, that effect
    becomes `unknown`, because the new system cannot say what the old one did.
    """
    outcome_url: str | None = None
    """It gets a `GET` when an answer was lost. It must hold `{key}`, the idempotency key."""
    headers: dict[_Header, str] = Field(default_factory=dict)
    """They are sent to both URLs."""
    seconds: float = Field(default=30, gt=0, le=600)
    """How long one request may take. Connecting may take half of it."""


_OneOrMore = BeforeValidator(lambda value: value if isinstance(value, list) else [value])


class ToolsFile(Declaration):
    servers: dict[Id, ServerEntry] = Field(default_factory=dict)
    tools: dict[Id, ToolEntry] = Field(default_factory=dict)
    effects: dict[Id, Annotated[tuple[EffectEntry, ...], _OneOrMore]] = Field(default_factory=dict)
