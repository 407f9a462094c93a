"""`doctor`'s checks of PostgreSQL, Kafka and the mail server. They only read."""

import asyncio
from collections.abc import Sequence
from contextlib import closing

from pydantic import ValidationError

from casewright_cli.operating import findings
from casewright_cli.operating.findings import Diagnosis
from casewright_gateway.effects import intents, restore_gap
from casewright_gateway.effects.mail import smtp
from casewright_gateway.effects.mail.settings import MailSettings
from casewright_gateway.mail_in import poller
from casewright_gateway.mail_in.imap import ImapAccount, MailboxFault
from casewright_gateway.mail_in.settings import MailInSettings
from casewright_runtime import outbox
from casewright_runtime.clock import now
from casewright_runtime.connections import tls_fault
from casewright_runtime.database import Database
from casewright_runtime.database_urls import Refused
from casewright_runtime.failures import Outage, SetupError
from casewright_runtime.kafka.acls import topics_of
from casewright_runtime.kafka.connection import GRANT_ACLS, Brokers, KafkaTrouble
from casewright_runtime.kafka.inspection import inspecting
from casewright_runtime.schema import ACCESS, Schema

STUCK_SECONDS = 60
SECONDS_MAX = 10

_SET_UP = "Run `casewright setup`."

_STATE = """
    SELECT current_setting('transaction_read_only') = 'on' AS read_only, clock_timestamp() AS at
"""
_BY_SQLSTATE = {
    "28": ("PostgreSQL refuses the user or the password", f"Mend the URL. {_SET_UP}"),
    "3D": ("PostgreSQL has no database of that name", "Create it, or mend the URL."),
    "42": ("The role may not use its schema", _SET_UP),
    "53": ("PostgreSQL is out of connections, memory or disk", "See its log."),
}


async def database(url: str, source: str, schema: Schema) -> list[Diagnosis]:
    check, connected = f"database {schema.name}", Database(url, schema.name)
    try:
        return await asyncio.wait_for(_inspect(check, connected, schema), SECONDS_MAX)
    except (Outage, TimeoutError, ValueError) as error:
        state = getattr(error.__cause__, "sqlstate", None) or ""
        usual = "PostgreSQL does not answer", "Start it, or mend the URL's host and port."
        cause, fix = _BY_SQLSTATE.get(state[:2], usual)
        if isinstance(error, Refused) and state[:2] not in ("28", "3D"):
            cause, fix = str(error), "Mend the URL."
        if fault := tls_fault(error.__cause__):
            cause, fix = fault, "Mend the URL's host, sslmode and sslrootcert."
        return [Diagnosis(check, "failed", f"{cause} ({source}).", fix)]
    finally:
        await connected.close()


async def _inspect(check: str, database: Database, schema: Schema) -> list[Diagnosis]:
    (state,) = await database.rows(_STATE)
    found = findings.clock("PostgreSQL", (state.at - now()).total_seconds())
    if state.read_only:
        fix = "Name the primary, or turn default_transaction_read_only off. Check its disk."
        found.append(Diagnosis(check, "failed", "The database is read-only.", fix))
    for each in (ACCESS, schema):
        try:
            revision = await each.revision(database)
        except SetupError:
            detail = f"The {each.name} schema is newer than this release."
            return [*found, Diagnosis(check, "failed", detail, "Upgrade casewright.")]
        if revision != each.head:
            how = f"at revision {revision}, not {each.head}" if revision else "missing"
            return [
                *found,
                Diagnosis(check, "failed", f"The {each.name} schema is {how}.", _SET_UP),
            ]
    if (age := await outbox.oldest_unsent_seconds(database)) > STUCK_SECONDS:
        detail = f"Its outbox is stuck: the oldest unsent message is {age:.0f} s old."
        fix = "Start the service and Kafka. If both run, see the service's log."
        found.append(Diagnosis(check, "failed", detail, fix))
    found = found or [
        Diagnosis(check, "ok", "It is up to date and writable, and its outbox moves.")
    ]
    return found + (await _held_effects(database) if schema.name == "gateway" else [])


async def kafka(
    brokers: Brokers, pools: Sequence[str], users: Sequence[str] = ()
) -> list[Diagnosis]:
    """Under ACLs a service sees only its own topics, so with `users` only theirs are looked for."""
    try:
        async with asyncio.timeout(SECONDS_MAX), inspecting(brokers) as survey:
            existing = await survey.topics()
    except (KafkaTrouble, TimeoutError) as error:
        trouble = error if isinstance(error, KafkaTrouble) else brokers.silent()
        return [Diagnosis("kafka", "failed", trouble.cause, trouble.fix)]
    needed = {name for user in users or ["setup"] for name in topics_of(user, pools)}
    if missing := ", ".join(sorted(needed - existing)):
        if brokers.security:
            detail = f"Topics are missing, or hidden from this user: {missing}."
            return [Diagnosis("kafka", "failed", detail, f"{_SET_UP} {GRANT_ACLS}")]
        return [Diagnosis("kafka", "failed", f"Topics are missing: {missing}.", _SET_UP)]
    return [Diagnosis("kafka", "ok", "It answers, and has every topic.")]


async def mail_server() -> list[Diagnosis]:
    """Greets it and logs in. No mail is begun."""
    try:
        # The sender plays no part in this, and a missing one is reported with the settings.
        server = MailSettings(mail_from="doctor@localhost").smtp_server()
    except ValidationError as error:
        fault = error.errors()[0]
        detail = f"CASEWRIGHT_{str(fault['loc'][0]).upper()} is malformed."
        return [Diagnosis("mail", "failed", detail, fault["msg"].replace("Value error,", "Please"))]
    assert server
    client = server.client(SECONDS_MAX)
    try:
        refusal = await smtp.connect(server, client)
    finally:
        client.close()
    if refusal:
        fix = f"Check the server at {server.host}:{server.port}, and CASEWRIGHT_SMTP_URL."
        return [Diagnosis("mail", "failed", refusal.detail, fix)]
    return [Diagnosis("mail", "ok", "The mail server answers.")]


async def _held_effects(database: Database) -> list[Diagnosis]:
    found = [
        Diagnosis(
            "effects",
            "failed",
            f"Every effect is held since the restore of {gap.restored_at:%Y-%m-%d %H:%M} UTC.",
            "Run `casewright reconcile`, and say what was sent after the backup.",
        )
        for gap in await restore_gap.gaps(database)
    ]
    for fault in await intents.setup_faults(database):
        detail = f"A fault of the set-up holds effects back ({fault.effects}): {fault.detail}"
        found.append(
            Diagnosis("effects", "failed", detail, "Mend it. They then go out by themselves.")
        )
    return found


async def mailboxes() -> list[Diagnosis]:
    """Logs in to each, and opens its folder. No mail is taken."""
    try:
        accounts = MailInSettings(mail_from="doctor@localhost").accounts()
    except ValidationError:
        return [Diagnosis("mailbox", "skipped", "The settings of mail are not valid.")]
    except SetupError as error:
        return [Diagnosis("mailbox", "failed", str(error), "Mend the file.")]
    return list(await asyncio.gather(*map(_mailbox, accounts)))


async def _mailbox(account: ImapAccount) -> Diagnosis:
    try:
        with closing(await poller.connect(account)) as folder:
            await asyncio.to_thread(folder.look)
    except MailboxFault as fault:
        fix = "Mail waits in the mailbox, and is taken once that is mended."
        return Diagnosis("mailbox", "failed", f"{account.name}: {fault}", fix)
    return Diagnosis("mailbox", "ok", f"{account.name} opens, for {account.tenant_id}.")
