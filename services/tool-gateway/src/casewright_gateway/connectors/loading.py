"""Reads the tools file at start, and refuses to go on with any fault in it."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, ClassVar

import yaml

from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.models import ASK_MODEL
from casewright_contracts.observations import OBSERVATION_BYTES_MAX, OPEN_CASE, DeclaredTool
from casewright_contracts.tools import Tools
from casewright_contracts.values import Json
from casewright_gateway.connectors import schemas
from casewright_gateway.connectors.catalogue import Catalogue
from casewright_gateway.connectors.endpoints import Endpoint
from casewright_gateway.connectors.mcp_addresses import McpAddress, McpProgram
from casewright_gateway.connectors.mcp_servers import McpServer, McpTool
from casewright_gateway.connectors.receivers import Receivers
from casewright_gateway.connectors.tool import OwnTool
from casewright_gateway.connectors.tools_file import (
    EndpointEntry,
    ServerEntry,
    ToolEntry,
    ToolsFile,
)
from casewright_gateway.outbound.answers import ExternalSystem
from casewright_gateway.outbound.credentials import Credentials
from casewright_gateway.outbound.urls import UrlTemplate
from casewright_gateway.yaml_models import Source, suggestion
from casewright_intake.text import decode
from casewright_intake.yaml_files import Yaml, load_yaml
from casewright_runtime.breaker import Breaker
from casewright_runtime.failures import SetupError

RESERVED = (OPEN_CASE, ASK_MODEL, "conclude", "escalate", "ask_for_clarification", "delegate")
LISTING_BYTES_MAX = OBSERVATION_BYTES_MAX // 2

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")


def load_tools(path: Path, packs: Mapping[str, Tools], breaker: Callable[[], Breaker]) -> Catalogue:
    try:
        content = path.read_bytes()
        document = load_yaml(str(path), content)
        source = Source(str(path), document)
        file = source.parse(ToolsFile, _with_typed_schemas(document, decode(str(path), content)))
        loader = _Loader(source, path.absolute().parent, packs, breaker)
        return Catalogue(loader.tools(file), loader.receivers(file))
    except OSError as error:
        raise SetupError(f"CASEWRIGHT_TOOLS_FILE: cannot read {path}: {error.strerror}.") from None
    except yaml.YAMLError:
        raise SetupError(f"CASEWRIGHT_TOOLS_FILE: {path} must be plain YAML.") from None
    except BadInput as bad:
        raise SetupError(f"CASEWRIGHT_TOOLS_FILE cannot be used:\n{bad}") from None


class _JsonTypes(yaml.SafeLoader):
    """Only JSON's literals: `enum: [no, 2026-01-01]` holds two strings."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]


_JsonTypes.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile("<<$"), None)
_JsonTypes.add_implicit_resolver(
    "!json", re.compile(r"(true|false|null|-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d{1,2})?)$"), None
)
_JsonTypes.add_constructor("!json", lambda _, node: json.loads(node.value))


def _with_typed_schemas(document: Yaml, text: str) -> Any:
    """Everything else stays text, so that a tenant `007` or an argument `1.10` is as typed."""
    if not isinstance(document, dict):
        return document or {}
    plain = json.loads(json.dumps({key: value for key, value in document.items() if value}))
    if isinstance(plain.get("tools"), dict):
        typed = json.loads(json.dumps(yaml.load(text, _JsonTypes)["tools"], default=str))
        for name, entry in plain["tools"].items():
            for key in ("input_schema", "output_schema"):
                if isinstance(entry, dict) and entry.get(key) and name in typed:
                    entry[key] = typed[name][key]
    return plain


class _Loader:
    def __init__(
        self,
        source: Source,
        folder: Path,
        packs: Mapping[str, Tools],
        breaker: Callable[[], Breaker],
    ) -> None:
        self._source = source
        self._folder = folder
        self._packs = packs
        self._breaker = breaker
        self._credentials = Credentials(os.environ)
        self._servers: dict[str, McpServer] = {}

    def tools(self, file: ToolsFile) -> list[OwnTool]:
        for name, server in file.servers.items():
            with self._at("servers", name):
                self._servers[name] = McpServer(name, self._way_to(server))
        tools, problems = [], list[Problem]()
        for name, entry in file.tools.items():
            try:
                tools.append(self._tool(name, entry))
            except BadInput as bad:
                problems += bad.problems
        if problems:
            raise BadInput(*problems)
        with self._at("tools"):
            _check_listings(file, tools)
        return tools

    def receivers(self, file: ToolsFile) -> Receivers:
        receivers = Receivers()
        for effect_type, entries in file.effects.items():
            for position, entry in enumerate(entries):
                with self._at("effects", effect_type, position):
                    receivers.declare(effect_type, entry, self._credentials)
        return receivers

    @contextmanager
    def _at(self, *place: str | int) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise BadInput(self._source.problem(place, str(error))) from None

    def _way_to(self, server: ServerEntry) -> McpProgram | McpAddress:
        if server.url:
            url = UrlTemplate(server.url, self._credentials)
            if url.names:
                raise ValueError("a server's URL takes no placeholders.")
            return McpAddress(url.filled({}), self._credentials.headers(server.headers))
        command = self._credentials.filled(server.command or "")
        found = shutil.which(self._folder / command if "/" in command else command)
        if found is None:
            raise ValueError("`command` names no program. Its arguments go in `args`.")
        arguments = [str(Path(found).absolute()), *map(self._credentials.filled, server.args)]
        return McpProgram(arguments, self._credentials.named(server.env), self._folder)

    def _tool(self, name: str, entry: ToolEntry) -> OwnTool:
        with self._at("tools", name):
            self._check_name(name)
        with self._at("tools", name, "packs"):
            # A pack that is installed but does not load must not stop the others.
            installed = self._packs.keys() | entry_points(group="casewright.packs").names
            for pack in set(entry.packs or ()) - installed:
                raise ValueError(f"no pack '{pack}' is installed. {suggestion(pack, self._packs)}")
        with self._at("tools", name, "input_schema"):
            arguments = schemas.for_arguments(entry.input_schema)
            for fixed in entry.fixed.keys() & {*arguments["properties"], *_required(arguments)}:
                raise ValueError(f"leave '{fixed}' out: it is `fixed`, so no planner may set it.")
        with self._at("tools", name, "output_schema"):
            schemas.check(entry.output_schema or {})
        with self._at("tools", name, "http" if entry.http else "server"):
            system = self._system(name, entry, arguments)
        declared = DeclaredTool(
            name=name,
            description=entry.description.strip(),
            input_schema=arguments,
            output_schema=entry.output_schema,
            side_effect=entry.side_effect,
            seconds=entry.seconds,
        )
        return OwnTool(declared, entry, system, self._credentials, self._breaker())

    def _check_name(self, name: str) -> None:
        if not _NAME.fullmatch(name):
            raise ValueError("a name is a letter, then up to 63 letters, digits, `_` and `-`.")
        taken = {tool.spec.name for tools in self._packs.values() for tool in tools.tools}
        if name in taken or name in RESERVED:
            raise ValueError("a pack or casewright itself has this name. Choose another.")

    def _system(self, name: str, entry: ToolEntry, arguments: Json) -> ExternalSystem:
        if entry.http:
            url = UrlTemplate(entry.http.url, self._credentials)
            _check_placeholders(url, entry.http, set(entry.fixed), arguments)
            return Endpoint(entry.http.method, url, self._credentials.headers(entry.http.headers))
        if (server := self._servers.get(entry.server or "")) is None:
            hint = suggestion(entry.server or "", self._servers)
            raise ValueError(f"`servers` has no such server. {hint}")
        return McpTool(server, entry.remote_name or name, entry.output_schema or {})


def _required(arguments: Json) -> list[str]:
    return list(arguments.get("required", ()))


def _check_placeholders(
    url: UrlTemplate, http: EndpointEntry, fixed: set[str], arguments: Json
) -> None:
    known = fixed | set(arguments["properties"])
    for name in url.names - known:
        raise ValueError(f"{{{name}}} is no argument. {suggestion(name, sorted(known))}")
    for name in url.in_path - fixed - set(_required(arguments)):
        raise ValueError(f"{{{name}}} is in the path, so the schema must list it as `required`.")
    for name in known - url.names if http.method == "GET" else ():
        raise ValueError(f"a GET has no body, so the URL needs a place for {{{name}}}.")


def _check_listings(file: ToolsFile, tools: list[OwnTool]) -> None:
    """A tenant's tools travel with every case that it opens, and would fail each if too large."""
    sizes = {tool.declared.name: len(tool.declared.model_dump_json().encode()) for tool in tools}
    for tenant in {tenant for entry in file.tools.values() for tenant in entry.tenants}:
        size = sum(sizes[name] for name, entry in file.tools.items() if entry.is_for(tenant))
        if size > LISTING_BYTES_MAX:
            raise ValueError(
                f"those of '{tenant}' take {size:,} bytes to describe; the limit is "
                f"{LISTING_BYTES_MAX:,}. Declare fewer, or shorten their schemas."
            )
