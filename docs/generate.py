"""Writes the reference that is derived from the code. A test compares it with what is committed."""

import inspect
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any
from unittest.mock import AsyncMock

import yaml
from faststream import AsyncAPI
from faststream.kafka import KafkaBroker
from pydantic import BaseModel, SecretStr
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, models_json_schema
from pydantic_core.core_schema import TaggedUnionSchema
from typer.main import get_command

from casewright_cli.command_line import build_app
from casewright_cli.operating.setup_settings import SetupSettings
from casewright_cli.wiring import SERVICES, Wiring, database_setting
from casewright_contracts import events, messages, topics
from casewright_contracts.runs import InvestigationRequest
from casewright_contracts.values import Json
from casewright_runtime.http.app import create_app
from casewright_runtime.http.error_codes import error_table
from casewright_runtime.kafka.acls import group_of
from casewright_runtime.memory_bus import MemoryBus
from casewright_runtime.service import Runtime, Service
from casewright_runtime.settings import KafkaSettings, ServiceSettings
from casewright_runtime.signing import SECRET_LENGTH_MIN, KeyRing, new_key
from casewright_runtime.wire import SIGNATURE_HEADER, Envelope
from docs.from_docstrings import Contents, cell, sections

DOCS = Path(__file__).parent
COMMAND = ".venv/bin/python -m docs.generate"
NOTICE = f"Generated from the code by `{COMMAND}`. Do not edit."
OPTIONS = "| Argument or option | Meaning |\n|---|---|"
SHARED_BY = 10
"""An option that so many commands have is described only once."""

PUBLIC_MESSAGES: dict[str, type[BaseModel]] = {
    topics.REQUESTS: InvestigationRequest,
    topics.RESULTS: events.ResultEvent,
    topics.DEAD_LETTERS: events.DeadLetterEvent,
}

COMMAND_VARIABLES = {
    "HOME": (
        "`~/.local/share/casewright` on Linux",
        "The folder for a local stack's data and secrets. Also `--home`.",
    ),
    "CACHE": (
        "`~/.cache/casewright` on Linux",
        "Downloaded programs and learnt examples.",
    ),
    "PACKS": (
        "none",
        "Read by every service but approval too: modules to load as packs, split by commas.",
    ),
    "EMBEDDING_MODEL": (
        "`Xenova/all-MiniLM-L6-v2`",
        "Read by the gateway too: the name or folder of the embedding model, or `none`.",
    ),
    "URL": ("the home's stack", "The runs API of another stack. Also `--url`."),
    "API_KEY": ("the home's own", "The key that client commands send. Also `--api-key`."),
}

COMMON = {
    "Commands": ("HOME", "PACKS", "URL", "API_KEY"),
    "Mail, read by `tool-gateway`": ("SMTP_URL", "MAIL_FROM", "IMAP_URL"),
    "Your own tools, read by `tool-gateway`": ("TOOLS_FILE",),
    "Models, read by `agent-worker`": (
        "MODEL",
        "ANTHROPIC_API_KEY",
        "OPENAI_API_KEY",
        "OPENAI_BASE_URL",
    ),
    "Letters and approvals, read by `orchestrator`": ("UPLOAD_URL", "APPROVAL_SECONDS"),
}
"""The settings that stand first. Every other one is listed as advanced."""


def documents() -> dict[Path, str]:
    made = {
        DOCS / "settings.md": "\n".join(settings_page()),
        DOCS / "reference/asyncapi.yaml": f"# {NOTICE}\n"
        + yaml.safe_dump(asyncapi(), sort_keys=False, width=100),
    }
    apis = {name: openapi(wiring) for name, wiring in SERVICES.items()}
    for name, api in apis.items():
        made[DOCS / f"reference/openapi-{name}.json"] = json.dumps(api, indent=2) + "\n"
    made[DOCS / "http.md"] = "\n".join(http_page(apis))
    made[DOCS / "commands.md"] = "\n".join(commands_page())
    made[DOCS / "reference/metrics.md"] = "\n".join(metrics_page())
    made[DOCS / "messages.md"] = "\n".join(messages_page())
    for file in sorted(DOCS.glob("contents/*.yaml")):
        contents = Contents(**yaml.safe_load(file.read_text(encoding="utf-8")))
        page = (_heading(contents.title), *sections(contents))
        made[DOCS / f"reference/{file.stem}.md"] = "\n".join(page)
    return made


def _heading(title: str) -> str:
    return f"# {title}\n\n*{NOTICE}*\n"


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def commands_page() -> Iterator[str]:
    yield _heading("Commands")
    yield (
        "In a checkout, `./run` stands for `casewright`. Only a checkout has `./run test`, "
        "`./run bench SCENARIO`,\n`./run simulate` and `./run campaigns`.\n\n"
        "With `--json`, a command prints one JSON object a line and nothing else on standard "
        "output.\nThe exit code is 0 when it is done, whatever the decisions were, 1 for a failure "
        "or a failed check,\nand 2 for bad input. [Operate](operating.md#homes) explains homes and "
        "tenants.\n"
    )
    panels: dict[str, list[tuple[str, Any]]] = {}
    root: Any = get_command(build_app())
    for name, command in root.commands.items():
        panel = command.rich_help_panel if isinstance(command.rich_help_panel, str) else "General"
        panels.setdefault(panel, []).extend(_leaves(name, command))
    uses = Counter(_option(p) for each in panels.values() for _, c in each for p in c.params)
    shared = [row for row, count in uses.items() if count >= SHARED_BY]
    yield f"## Shared options\n\n{OPTIONS}"
    yield from (*(row for _, row in shared), "")
    for panel, commands in panels.items():
        yield f"## {panel}\n"
        for name, command in commands:
            yield from _command(name, command, shared)


def _leaves(name: str, command: Any) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield name, command
    for word, child in getattr(command, "commands", {}).items():
        yield from _leaves(f"{name} {word}", child)


def _command(name: str, command: Any, shared: list[tuple[str, str]]) -> Iterator[str]:
    yield f"### {name}\n\n{inspect.cleandoc(command.help)}\n"
    options = [_option(each) for each in command.params if not each.hidden]
    if own := [option[1] for option in options if option not in shared]:
        yield from (OPTIONS, *own, "")
    if also := [option[0] for option in options if option in shared]:
        yield f"Shared options: {_names(also)}.\n"


def _option(parameter: Any) -> tuple[str, str]:
    """Its name, and its row in a table."""
    name = "/".join([*parameter.opts, *parameter.secondary_opts])
    if parameter.param_type_name == "argument":
        name = (parameter.metavar or name).upper()
    notes = [parameter.help or ""]
    if choices := parameter.type_descriptor.choices:
        notes.append(f"One of {_names(getattr(each, 'value', each) for each in choices)}.")
    if parameter.required:
        notes.append("Required.")
    elif isinstance(parameter.default, str | int | float) and parameter.default:
        notes.append(f"Default: `{parameter.default}`.")
    return name, f"| `{cell(name)}` | {cell(' '.join(notes))} |"


def http_page(apis: Mapping[str, Json]) -> Iterator[str]:
    yield _heading("HTTP routes and errors")
    yield (
        "[The API](api.md) explains keys, statuses, paging and limits. Each service also serves "
        "its routes and\nschemas at `GET /openapi.json`, which needs no key.\n"
    )
    for name, api in apis.items():
        yield f"## {name}\n\nIts [OpenAPI document](reference/openapi-{name}.json) has the types.\n"
        yield "| Route | Role | What it does |\n|---|---|---|"
        for path, methods in api["paths"].items():
            for method, route in methods.items():
                roles = [each for way in route.get("security", ()) for each in way.values()]
                role = (_names(roles[0]) or "any") if roles else "no key"
                text = " ".join([route["description"], *_inputs(route, api)])
                yield f"| `{method.upper()} {path}` | {role} | {cell(text)} |"
        yield ""
    yield (
        "## Errors\n\nErrors are RFC 9457 problem details, `application/problem+json`. A program "
        f"should match on `code`.\nThe `detail` is for people.\n\n{error_table()}\n"
    )


def _inputs(route: Json, api: Json) -> Iterator[str]:
    for place in ("query", "header"):
        if names := [each["name"] for each in route.get("parameters", ()) if each["in"] == place]:
            yield f"{place.title()}: {_names(names)}."
    for content in route.get("requestBody", {}).get("content", {}).values():
        schema = content.get("schema", {})
        if reference := schema.get("anyOf", [schema])[0].get("$ref"):
            schema = api["components"]["schemas"][reference.rpartition("/")[2]]
        if "properties" in schema:
            yield f"Body: {_names(schema['properties'])}."


def messages_page() -> Iterator[str]:
    yield _heading("Messages")
    yield (
        "[The API](api.md#requests-over-kafka) explains how to use the public topics. "
        "The [AsyncAPI document](reference/asyncapi.yaml)\nhas every message's schema.\n"
    )
    table = "| Message | Meaning | Fields |\n|---|---|---|"
    for name, model in PUBLIC_MESSAGES.items():
        yield f"## {name}\n\nThis topic is public.\n\n{table}\n{_message_row(model)}\n"
    for topic in topics.INTERNAL:
        yield f"## {topic.name}\n\nFrom {topic.sender} to {topic.receiver}.\n\n{table}"
        yield from (*map(_message_row, topic.messages), "")


def _message_row(model: type[BaseModel]) -> str:
    return f"| `{model.__name__}` | {cell(model.__doc__)} | {_names(model.model_fields)} |"


def metrics_page() -> Iterator[str]:
    yield _heading("Metrics")
    yield (
        "Each service serves these at `/metrics`. Ages, lag and counts of runs are measured when "
        "you scrape, at most\nonce a second, and are NaN if that fails. They describe the whole "
        "service, so take the `max` over replicas\nand not the sum.\n"
    )
    rows = {name: _metric_rows(wiring) for name, wiring in SERVICES.items()}
    shared = set.intersection(*rows.values())
    own = {name: each - shared for name, each in rows.items() if each != shared}
    for title, table in {"Every service": shared, **own}.items():
        yield f"## {title}\n\n| Metric | Labels | Meaning |\n|---|---|---|"
        yield from (*sorted(table), "")


def _metric_rows(wiring: Wiring) -> set[str]:
    runtime, service = _assembled(wiring)
    create_app(runtime, service)
    runtime.gauges.watch_lag([], AsyncMock())
    rows = set()
    # A metric with labels shows none of them until it has counted something.
    for metric in runtime.metrics._collector_to_names:
        for family in metric.collect():
            name = family.name + ("_total" if family.type == "counter" else "")
            labels = _names(vars(metric)["_labelnames"])
            rows.add(f"| `{name}` | {labels} | {cell(family.documentation)} |")
    return rows


def openapi(wiring: Wiring) -> Json:
    return create_app(*_assembled(wiring)).openapi()


def _assembled(wiring: Wiring) -> tuple[Runtime, Service]:
    """The service is put together but never started, so it connects to nothing."""
    fields = wiring.settings_type.model_fields
    given: dict[str, Any] = {
        name: KeyRing.parse(new_key()) for name in fields if name.startswith("key_")
    }
    if wiring.schema:
        given[database_setting(wiring.schema)] = SecretStr("postgresql://")
    # Unlike the constructor, this does not read the environment.
    settings = wiring.settings_type.model_construct(**given)
    return wiring.assemble(settings, MemoryBus(), accepts_dev_key=False)


def asyncapi() -> Json:
    """FastStream's document of the public topics, with the internal ones added."""
    document = _public_topics()
    for topic in topics.INTERNAL:
        document["channels"][topic.name] = _channel(topic.name, *topic.messages)
        for service, action in ((topic.sender, "send"), (topic.receiver, "receive")):
            document["operations"][f"{service}.{action}.{topic.name.rpartition('.')[2]}"] = {
                "action": action,
                "channel": {"$ref": f"#/channels/{topic.name}"},
                "tags": [{"name": service}],
            }
    components = document["components"]
    components["messages"] |= {m.__name__: _internal_message(m) for m in topics.TOPIC_OF}
    # In one pass, so that models of one name do not overwrite each other.
    components["schemas"] = _schemas()
    return document


def _public_topics() -> Json:
    broker = KafkaBroker(ServiceSettings.model_fields["kafka"].default)

    @broker.subscriber(topics.REQUESTS, title=topics.REQUESTS, group_id=group_of("orchestrator"))
    async def take(request: InvestigationRequest) -> None:
        """As plain JSON, or as the `data` of a CloudEvent in either Kafka mode."""

    for topic in (topics.RESULTS, topics.DEAD_LETTERS):
        broker.publisher(topic, title=topic, schema=PUBLIC_MESSAGES[topic])
    description = (
        "Delivery is at least once. The topics casewright.internal.* are only for the services; "
        f"their messages have version {messages.VERSION}."
    )
    made = AsyncAPI(
        broker, title="casewright", version=version("casewright"), description=description
    )
    document: Json = made.to_specification().to_jsonable()
    # FastStream keeps its publishers in a set, so their order differs from one process to the next.
    for key in ("channels", "operations"):
        document[key] = dict(sorted(document[key].items()))
    document["components"]["messages"] = dict(sorted(document["components"]["messages"].items()))
    for name, message in document["components"]["messages"].items():
        # Our records have no such header: a result names its request in its body.
        del message["correlationId"]
        if name.startswith(topics.REQUESTS):
            message["headers"] = {
                "type": "object",
                "properties": {"traceparent": {"type": "string"}},
            }
        else:
            message["contentType"] = events.CONTENT_TYPE
    return document


def _ref(kind: str, model: type[BaseModel]) -> Json:
    return {"$ref": f"#/components/{kind}/{model.__name__}"}


def _channel(name: str, *models: type[BaseModel]) -> Json:
    return {"address": name, "messages": {m.__name__: _ref("messages", m) for m in models}}


def _message(model: type[BaseModel], payload: Json, **more: object) -> Json:
    summary = inspect.cleandoc(model.__doc__ or "").partition("\n")[0]
    described = {"summary": summary} if summary else {}
    return {"name": model.__name__, **described, **more, "payload": payload}


def _internal_message(model: type[messages.Message]) -> Json:
    signature = {
        "type": "string",
        "description": "KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.",
    }
    headers = {
        "type": "object",
        "required": [SIGNATURE_HEADER],
        "properties": {SIGNATURE_HEADER: signature},
    }
    content = {"type": "object", "properties": {"message": _ref("schemas", model)}}
    return _message(model, {"allOf": [_ref("schemas", Envelope), content]}, headers=headers)


class _AsyncApiSchema(GenerateJsonSchema):
    def tagged_union_schema(self, schema: TaggedUnionSchema) -> Json:
        """Pydantic writes OpenAPI's `discriminator`, which has another shape in AsyncAPI."""
        written = super().tagged_union_schema(schema)
        written.pop("discriminator", None)
        return written


def _schemas() -> Json:
    """A request as we read it; everything else as we write it."""
    roots: list[type[BaseModel]] = [*PUBLIC_MESSAGES.values(), Envelope, *topics.TOPIC_OF]
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [
        (model, "validation" if model is InvestigationRequest else "serialization")
        for model in roots
    ]
    _, schemas = models_json_schema(
        models, ref_template="#/components/schemas/{model}", schema_generator=_AsyncApiSchema
    )
    return dict(schemas["$defs"])


def settings_page() -> Iterator[str]:
    sections = _settings_by_reader()
    every = {name: row for rows in sections.values() for name, row in rows.items()}
    common = {name for names in COMMON.values() for name in names}
    yield _heading("Settings")
    yield (
        "Settings are environment variables. An empty one counts as not set. `demo`, `investigate`"
        "\nand `up` need none: they make their own keys, databases and addresses.\n\n"
        "## Common settings\n"
    )
    for title, names in COMMON.items():
        yield from _table(title, {name: every[name] for name in names})
    yield (
        "## Advanced settings\n\n"
        "These are for tuning, and for a [deployment](deployment.md) that runs each service by "
        "itself.\nOnly there do you have to set those marked as required.\n\n"
        "A key (`CASEWRIGHT_KEY_*`) is written `ID:SECRET`, with a secret of "
        f"{SECRET_LENGTH_MIN} characters or more;\n`casewright secrets` makes a set. "
        "A database URL is `postgresql://USER:PASSWORD@HOST:PORT/DATABASE`.\n"
    )
    for title, rows in sections.items():
        yield from _table(title, {name: row for name, row in rows.items() if name not in common})


def _settings_by_reader() -> dict[str, dict[str, tuple[str, str]]]:
    kafka, shared = KafkaSettings.model_fields, ServiceSettings.model_fields
    return {
        "Local stack": COMMAND_VARIABLES,
        "Kafka: every service, and the commands that reach it": _described(kafka),
        "Every service": _described(_without(kafka, shared)),
        **{
            f"`serve {name}`": _described(_without(shared, wiring.settings_type.model_fields))
            for name, wiring in SERVICES.items()
        },
        "`setup`": _described(_without(kafka, SetupSettings.model_fields)),
    }


def _without(
    told: Mapping[str, FieldInfo], fields: Mapping[str, FieldInfo]
) -> dict[str, FieldInfo]:
    return {name: field for name, field in fields.items() if name not in told}


def _described(fields: Mapping[str, FieldInfo]) -> dict[str, tuple[str, str]]:
    rows = {}
    for name, field in fields.items():
        if not field.description:
            raise ValueError(f"The setting {name} needs a description.")
        default = "none" if field.default in (None, {}) else f"`{field.default}`"
        rows[name.upper()] = ("required" if field.is_required() else default, field.description)
    return rows


def _table(title: str, rows: Mapping[str, tuple[str, str]]) -> Iterator[str]:
    yield f"### {title}\n\n| Variable | Default | Meaning |\n|---|---|---|"
    for name, (default, meaning) in rows.items():
        yield f"| `CASEWRIGHT_{name}` | {default} | {meaning} |"
    yield ""


if __name__ == "__main__":
    for path, text in documents().items():
        path.write_text(text, encoding="utf-8")
