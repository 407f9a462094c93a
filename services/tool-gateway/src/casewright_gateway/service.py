"""Puts the tool-gateway together."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from casewright_contracts.effects import HTTP, MAIL, TOOL
from casewright_contracts.messages import (
    CallTool,
    ExecuteEffect,
    ReleaseEffect,
    Remember,
    SettleEffect,
    StoreCase,
)
from casewright_contracts.tools import Tools
from casewright_gateway import erasure
from casewright_gateway.case_files.cases import Cases
from casewright_gateway.case_files.file_access import CaseFolders
from casewright_gateway.case_files.panels import panel_routes
from casewright_gateway.case_files.rulings import ruling_routes
from casewright_gateway.connectors.catalogue import Catalogue
from casewright_gateway.documents.pictures import PageRenderer
from casewright_gateway.documents.reader_job import ReaderJob
from casewright_gateway.documents.texts import Texts
from casewright_gateway.effects import gauges, once
from casewright_gateway.effects.attempts import Attempts, Timing
from casewright_gateway.effects.executor import Executor
from casewright_gateway.effects.handler import Effects
from casewright_gateway.effects.mail.composer import Composer
from casewright_gateway.effects.mail.mailbox import Mailbox
from casewright_gateway.effects.mail.smtp import Smtp
from casewright_gateway.effects.pack_tools import PackTools
from casewright_gateway.effects.targets import Target
from casewright_gateway.imports.carried_cases import CarriedCases
from casewright_gateway.imports.change_log import CHANGES
from casewright_gateway.imports.importer import Imports
from casewright_gateway.imports.samples import Samples
from casewright_gateway.mail_in import early_mail
from casewright_gateway.mail_in import gauges as mail_gauges
from casewright_gateway.mail_in.inbox_folder import InboxFolder
from casewright_gateway.mail_in.ingest import MailIngest
from casewright_gateway.mail_in.poller import Watcher
from casewright_gateway.reads.background import Background
from casewright_gateway.reads.calls import ToolRunner
from casewright_gateway.reads.derived_cache import DerivedCache
from casewright_gateway.reads.handler import Reads
from casewright_gateway.records import memories
from casewright_gateway.records.change_notifier import ChangeNotifier
from casewright_gateway.records.files import FileStore
from casewright_gateway.routes import records
from casewright_gateway.routes.case_files import filing_routes
from casewright_gateway.routes.desks import desk_routes
from casewright_gateway.routes.mail import mail_routes
from casewright_gateway.routes.packs import pack_routes
from casewright_gateway.settings import Settings
from casewright_gateway.storage.objects import Objects
from casewright_intake.documents.pool import ReaderPool, default_size
from casewright_runtime.breaker import Breaker
from casewright_runtime.http.changes import change_routes
from casewright_runtime.retention import retention_jobs, retention_routes
from casewright_runtime.schema import Schema
from casewright_runtime.service import Service, StatefulRuntime
from casewright_runtime.wire import Received

__all__ = ["NAME", "SCHEMA", "Settings", "build"]

NAME = "tool-gateway"
SCHEMA = Schema("gateway", Path(__file__).with_name("migrations"))


def build(runtime: StatefulRuntime, settings: Settings, packs: Mapping[str, Tools]) -> Service:
    runtime.access.accept_delegated_tokens(settings.key_proof)
    database = runtime.database
    database.seal_key = settings.key_proof
    retire = partial(erasure.retire, database)
    objects = Objects(database, settings)
    files = FileStore(database, objects)
    texts = Texts(database)
    declared = _declared_tools(settings, packs)
    cases = Cases(database, files, texts, packs)
    senders = settings.senders
    imports = Imports(database, files, texts, cases.writers, packs, declared.names, senders.allow)
    carried = CarriedCases(imports, runtime.access)
    readers = settings.file_readers or default_size()
    pool = ReaderPool(readers, settings.file_seconds, settings.file_memory_mb)
    warm_ups = [tools.warm_up for tools in packs.values()]
    reading = ReaderJob(texts, files, pool, readers, warm_ups, runtime.tracer)
    pictures = PageRenderer(texts, files, pool, readers)
    background = Background(settings.slow_reads_max, len(declared))
    toolbox = ToolRunner(packs, declared, settings.tool_seconds, senders)
    derived = DerivedCache(database)
    reads = Reads(runtime, toolbox, texts, pictures, derived, background)
    case_folders = CaseFolders(database, texts, pictures, derived, packs)
    timing = Timing(
        settings.effect_lease_seconds,
        settings.effect_retry_first_seconds,
        settings.effect_retry_for_seconds,
    )
    mail = _mail_targets(settings, Composer(database, senders, settings.sender))
    writes = [PackTools(database, packs)]
    channels = {MAIL: lambda _: mail, HTTP: declared.targets, TOOL: lambda _: writes}
    attempts = Attempts(runtime, channels, timing)
    executor = Executor(database, attempts, timing, settings.effects_at_once)
    effects = Effects(database, settings.key_proof, executor.wake)

    samples = Samples(database, cases.writers, packs)
    room = MailIngest(database, files, texts, cases.writers, case_folders, samples, packs)
    watchers = [Watcher(each, room, settings.imap_seconds) for each in settings.accounts()]
    mail_jobs = [each.run for each in watchers]
    if settings.inbox:
        inbox = InboxFolder(settings.inbox.expanduser(), settings.mail_tenant, room)
        mail_jobs.append(inbox.loop.run)

    gauges.watch(runtime)
    mail_gauges.watch(runtime, watchers)

    async def handle(batch: Sequence[Received[Any]]) -> None:
        for each in batch:
            if isinstance(each.message, ReleaseEffect):
                await once.release(database, each.message)
            elif isinstance(each.message, SettleEffect):
                await once.take_word(database, each.message)
        if commands := [each for each in batch if isinstance(each.message, ExecuteEffect)]:
            await effects.accept(commands)
        if kept := [each.message for each in batch if isinstance(each.message, Remember)]:
            await memories.keep(database, kept)
        if to_store := [each for each in batch if isinstance(each.message, StoreCase)]:
            await carried.accept(to_store)
        if calls := [each for each in batch if isinstance(each.message, CallTool)]:
            await reads.answer(calls)

    async def drain() -> None:
        await asyncio.gather(executor.drain(), background.drain())

    return Service(
        handle=handle,
        routers=[
            records.import_routes(files, imports),
            desk_routes(imports, samples),
            mail_routes(room, watchers),
            pack_routes(packs),
            records.case_routes(database, cases),
            filing_routes(database, case_folders, files, cases.writers, senders),
            ruling_routes(case_folders, cases.writers),
            panel_routes(case_folders),
            erasure.erasure_routes(cases.writers, objects),
            retention_routes("intents", retire),
            change_routes(database, CHANGES),
        ],
        effect_jobs=[executor.run, *mail_jobs],
        jobs=[
            reading.run,
            ChangeNotifier(database, packs, early_mail.mark).loop.run,
            early_mail.EarlyMail(room).loop.run,
            carried.tasks.run,
            pictures.run,
            objects.run,
            background.run,
            declared.run,
            CHANGES.resealing(database).run,
            *retention_jobs(settings.retention_days, retire),
        ],
        drain=drain,
        body_limit=records.body_limit,
    )


def _declared_tools(settings: Settings, packs: Mapping[str, Tools]) -> Catalogue:
    if settings.tools_file is None:
        return Catalogue()
    from casewright_gateway.connectors.loading import load_tools

    breaker = partial(Breaker, settings.tool_breaker_failures, settings.tool_breaker_seconds)
    return load_tools(settings.tools_file.expanduser(), packs, breaker)


def _mail_targets(settings: Settings, composer: Composer) -> list[Target]:
    mailbox = Mailbox(settings.mailbox.expanduser(), composer)
    if not (server := settings.smtp_server()):
        return [mailbox]
    return [Smtp(server, composer, settings.smtp_timeout_seconds), mailbox]
