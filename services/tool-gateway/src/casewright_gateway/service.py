"""The tool-gateway's settings, and how its parts are wired."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field, SecretStr, field_validator

from casewright_contracts.effects import HTTP, MAIL
from casewright_contracts.messages import CallTool, ExecuteEffect, ReleaseEffect, Remember
from casewright_contracts.tools import Tools
from casewright_gateway import api, removing
from casewright_gateway.declared.catalogue import Catalogue
from casewright_gateway.documents.pictures import Pictures
from casewright_gateway.documents.reading import Reading
from casewright_gateway.documents.texts import Texts
from casewright_gateway.effects import intents, once
from casewright_gateway.effects.attempts import Attempts, Timing
from casewright_gateway.effects.executor import Executor
from casewright_gateway.effects.handler import Effects
from casewright_gateway.effects.mail import Sender
from casewright_gateway.effects.mailbox import Mailbox
from casewright_gateway.effects.smtp import Smtp, SmtpServer
from casewright_gateway.effects.targets import Target
from casewright_gateway.filing.cabinet import Cabinet
from casewright_gateway.filing.routes import filing_routes
from casewright_gateway.pack_routes import pack_routes
from casewright_gateway.reads.background import Background
from casewright_gateway.reads.calls import Toolbox
from casewright_gateway.reads.derived_cache import DerivedCache
from casewright_gateway.reads.handler import Reads
from casewright_gateway.records import memories
from casewright_gateway.records.audited import CHANGES
from casewright_gateway.records.cases import Cases
from casewright_gateway.records.files import FileStore
from casewright_gateway.storage.objects import Objects
from casewright_gateway.storage.settings import BucketSettings
from casewright_intake.documents.pool import ReaderPool, default_size
from casewright_runtime.breaker import Breaker
from casewright_runtime.http.changes import change_routes
from casewright_runtime.retention import retention_jobs, retention_routes
from casewright_runtime.schema import Schema
from casewright_runtime.service import Service, StatefulRuntime
from casewright_runtime.settings import DatabaseUrl, Key, ServiceSettings
from casewright_runtime.wire import Received

NAME = "tool-gateway"
SCHEMA = Schema("gateway", Path(__file__).with_name("migrations"))


class Settings(BucketSettings, ServiceSettings):
    gateway_database_url: DatabaseUrl = Field(description="PostgreSQL, as the gateway's own role.")
    key_tool_commands: Key = Field(description="Signs the orchestrator's commands to the gateway.")
    key_observations: Key = Field(description="Signs the gateway's answers to the orchestrator.")
    key_proof: Key = Field(description="Signs approvals. Only approval and gateway hold it.")
    tool_seconds: float = Field(
        default=5, gt=0, description="How long one call of a pack's tool may take."
    )
    tools_file: Path | None = Field(
        default=None,
        description="A YAML file that declares your own MCP servers and HTTP endpoints as tools, "
        "and the systems that carry out effects.",
    )
    tool_breaker_failures: int = Field(
        default=5, ge=1, description="Failures in a row after which a declared tool is left alone."
    )
    tool_breaker_seconds: float = Field(
        default=30, gt=0, description="How long it is left alone, before one call tries it again."
    )
    slow_reads_max: int = Field(
        default=2000,
        ge=1,
        description="Slow reads that one replica holds before it pauses. Each declared tool has "
        "an equal share.",
    )
    file_readers: int | None = Field(
        default=None,
        ge=1,
        description="Subprocesses that read files. By default, as many as cores and memory allow.",
    )
    file_seconds: float = Field(
        default=900, gt=0, description="How long one file may take to read."
    )
    file_memory_mb: int = Field(default=3000, ge=256, description="The memory of one reader.")
    smtp_url: SecretStr | None = Field(
        default=None,
        description="`smtp://USER:PASSWORD@HOST:PORT` (STARTTLS) or `smtps://…` (TLS), with the "
        "credentials optional and URL-encoded. Without it, mail goes to the mailbox folder.",
    )
    smtp_timeout_seconds: float = Field(
        default=60, gt=0, description="How long the mail server may take over each reply."
    )
    mailbox: Path = Field(
        default=Path("mailbox"),
        description="The folder for mail when there is no SMTP server. Replicas must share it.",
    )
    mail_from: str = Field(
        default="casewright@localhost",
        description="The sender of mail: `desk@example.org` or `The Desk <desk@example.org>`.",
    )
    effects_at_once: int = Field(
        default=4, ge=1, description="How many effects one replica carries out at a time."
    )
    effect_lease_seconds: float = Field(
        default=10, gt=0, description="How long a silent replica keeps an effect from the others."
    )
    effect_retry_first_seconds: float = Field(
        default=1,
        gt=0,
        description="The wait before an effect's second attempt. It doubles, up to five minutes.",
    )
    effect_retry_for_seconds: float = Field(
        default=3600,
        ge=0,
        description="How long an effect is retried before it is `failed`, or its outcome asked for "
        "before it is `unknown`.",
    )

    @field_validator("smtp_url")
    @classmethod
    def _names_a_server(cls, url: SecretStr | None) -> SecretStr | None:
        if url:
            SmtpServer.parse(url.get_secret_value())
        return url

    @field_validator("mail_from")
    @classmethod
    def _names_a_sender(cls, sender: str) -> str:
        Sender.parse(sender)
        return sender


def build(runtime: StatefulRuntime, settings: Settings, packs: Mapping[str, Tools]) -> Service:
    runtime.access.accept_vouchers(settings.key_proof)
    database = runtime.database
    database.seal_key = settings.key_proof
    retire = partial(removing.retire, database)
    objects = Objects(database, settings)
    files = FileStore(database, objects)
    texts = Texts(database)
    declared = _declared_tools(settings, packs)
    cases = Cases(database, files, texts, packs, declared.names)
    readers = settings.file_readers or default_size()
    pool = ReaderPool(readers, settings.file_seconds, settings.file_memory_mb)
    warm_ups = [tools.warm_up for tools in packs.values()]
    reading = Reading(texts, files, pool, readers, warm_ups, runtime.tracer)
    pictures = Pictures(texts, files, pool, readers)
    background = Background(settings.slow_reads_max, len(declared))
    toolbox = Toolbox(packs, declared, settings.tool_seconds)
    derived = DerivedCache(database)
    reads = Reads(runtime, toolbox, texts, pictures, derived, background)
    cabinet = Cabinet(database, texts, pictures, derived, packs)
    timing = Timing(
        settings.effect_lease_seconds,
        settings.effect_retry_first_seconds,
        settings.effect_retry_for_seconds,
    )
    mail = _mail_targets(settings)
    attempts = Attempts(runtime, {MAIL: lambda _: mail, HTTP: declared.targets}, timing)
    executor = Executor(database, attempts, timing, settings.effects_at_once)
    effects = Effects(database, settings.key_proof, executor.wake)

    runtime.vitals.watch(
        "casewright_effects_oldest_open_seconds",
        "The age of the oldest approved effect that has not ended.",
        partial(intents.oldest_open_seconds, database),
    )

    async def handle(batch: Sequence[Received[Any]]) -> None:
        for each in batch:
            if isinstance(each.message, ReleaseEffect):
                await once.release(database, each.message)
        if commands := [each for each in batch if isinstance(each.message, ExecuteEffect)]:
            await effects.accept(commands)
        if kept := [each.message for each in batch if isinstance(each.message, Remember)]:
            await memories.keep(database, kept)
        if calls := [each for each in batch if isinstance(each.message, CallTool)]:
            await reads.answer(calls)

    async def drain() -> None:
        await asyncio.gather(executor.drain(), background.drain())

    return Service(
        handle=handle,
        routers=[
            api.import_routes(files, cases),
            pack_routes(packs),
            api.case_routes(database, cases),
            filing_routes(database, cabinet, files, cases.writers),
            removing.erasure_routes(cases.writers, objects),
            retention_routes("intents", retire),
            change_routes(database, CHANGES),
        ],
        jobs=[
            executor.run,
            reading.run,
            pictures.run,
            objects.run,
            background.run,
            declared.run,
            CHANGES.resealing(database).run,
            *retention_jobs(settings.retention_days, retire),
        ],
        drain=drain,
        body_limit=api.body_limit,
    )


def _declared_tools(settings: Settings, packs: Mapping[str, Tools]) -> Catalogue:
    if settings.tools_file is None:
        return Catalogue()
    from casewright_gateway.declared.loading import load_tools

    breaker = partial(Breaker, settings.tool_breaker_failures, settings.tool_breaker_seconds)
    return load_tools(settings.tools_file.expanduser(), packs, breaker)


def _mail_targets(settings: Settings) -> list[Target]:
    sender = Sender.parse(settings.mail_from)
    mailbox = Mailbox(settings.mailbox.expanduser(), sender)
    if not settings.smtp_url:
        return [mailbox]
    server = SmtpServer.parse(settings.smtp_url.get_secret_value())
    return [Smtp(server, sender, settings.smtp_timeout_seconds), mailbox]
