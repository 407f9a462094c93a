"""`secrets`, `setup` and `serve`: running on a PostgreSQL and a Kafka of one's own."""

import asyncio
import os
from enum import StrEnum
from secrets import token_hex
from typing import Annotated

import typer

from casewright_cli.commands.options import AsJson, HomeDir
from casewright_cli.failure import BadUsage
from casewright_cli.stack.home import KEY_SETTINGS
from casewright_cli.views.output import note, print_json
from casewright_runtime.signing import new_key


class ServiceName(StrEnum):
    orchestrator = "orchestrator"
    worker = "agent-worker"
    gateway = "tool-gateway"
    approval = "approval"


def secrets(home: HomeDir = None, as_json: AsJson = False) -> None:
    """Print new signing keys and passwords, as the lines of an .env file."""
    made = {f"CASEWRIGHT_{name.upper()}": new_key() for name in KEY_SETTINGS}
    for role in ("POSTGRES", "ORCHESTRATOR", "GATEWAY", "APPROVAL", "KAFKA"):
        made[f"{role}_PASSWORD"] = token_hex(24)
    if as_json:
        print_json([made])
    else:
        print("\n".join(f"{name}={value}" for name, value in made.items()))


def setup(home: HomeDir = None, as_json: AsJson = False) -> None:
    """Create or upgrade the roles, schemas and topics, from CASEWRIGHT_* settings.

    It is safe to repeat. It sets the retention of new topics only: change an
    existing topic's `retention.ms` with Kafka's own tools.
    """
    from casewright_cli.operating.setup_settings import SetupSettings
    from casewright_cli.wiring import read_settings, tenancies
    from casewright_runtime.kafka.bus import create_topics
    from casewright_runtime.kafka.connection import Brokers
    from casewright_runtime.schema.provision import provision

    settings = read_settings(SetupSettings)
    urls = {name: url.get_secret_value() for name, url in settings if name.endswith("_url")}
    asyncio.run(provision(urls["admin_database_url"], tenancies(urls)))
    sizes = settings.kafka_partitions, settings.kafka_replicas
    pools, days = settings.agent_pools.values(), settings.kafka_retention_days
    asyncio.run(create_topics(Brokers.from_settings(settings), *sizes, pools, days))
    note("The roles, schemas and topics are up to date.")


def serve(
    service: Annotated[ServiceName, typer.Argument(show_default=False)],
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """Run one service from CASEWRIGHT_* settings, as in production.

    A database URL may have `sslmode`, `sslrootcert` (`system` for the system's
    CAs) and `connect_timeout` (5 seconds by default). An option that cannot be
    honoured, such as `channel_binding=require` or `keepalives`, is refused by
    name. Passwords and certificates are read only at the start, so restart a
    service after you renew them.

    Replicas need no leader, and may start and stop at any time. That pauses the
    others for up to 1.5 seconds. The work of a killed replica waits for 6
    seconds. It is fastest if the number of replicas divides the number of
    partitions, since each run then stays in one replica's memory. Replicas beyond
    the number of partitions serve HTTP, timers and the outbox, but get no
    messages.
    """
    from casewright_cli import serving
    from casewright_runtime.roles import DEV_KEY

    for name, value in os.environ.items():
        if name.startswith("CASEWRIGHT_") and DEV_KEY in value:
            raise BadUsage(
                f"{name} holds the development key {DEV_KEY}, which everybody knows. "
                "Remove it, and make a key with `casewright keys create`."
            )
    serving.serve(service.value, accepts_dev_key=False)
