"""`acls`: what each user of Kafka must be allowed."""

import asyncio
import re
from itertools import groupby
from typing import Annotated

import typer

from casewright_cli.commands.options import AsJson, HomeDir
from casewright_cli.failure import BadUsage
from casewright_cli.views.output import note, print_json, say


def acls(
    principal: Annotated[
        str,
        typer.Option(
            help="How Kafka names the users. {} stands for each one's own name. For users that are "
            "named by their certificates: User:CN=casewright-{}"
        ),
    ] = "User:casewright-{}",
    apply: Annotated[
        bool,
        typer.Option(
            "--apply",
            help="Create them, as a user who may alter the cluster. It only adds, so remove the "
            "ACLs of a pool that you drop.",
        ),
    ] = False,
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """List the Kafka ACLs that each service needs, and no more.

    The users are the four services, `agent-worker.POOL` for each pool in
    CASEWRIGHT_AGENT_POOLS, `setup`, `operator` (for `doctor` and `dead-letters`),
    and `scaler`, which lets KEDA see offsets but no message.
    """
    from casewright_cli.operating.setup_settings import TopicSettings
    from casewright_cli.wiring import read_settings
    from casewright_runtime.kafka import acls as kafka_acls
    from casewright_runtime.kafka.connection import Brokers

    if not re.fullmatch(r"\w+:.*\{\}.*", principal):
        raise BadUsage("Write --principal as TYPE:NAME, with {} in the name: User:CN=desk-{}")
    settings = read_settings(TopicSettings)
    grants = kafka_acls.grants(settings.agent_pools.values())
    wanted = [(principal.replace("{}", grant.user), grant) for grant in grants]
    if apply:
        asyncio.run(kafka_acls.apply(Brokers.from_settings(settings), wanted))
    if as_json:
        print_json(
            {"principal": who, "operation": g.operation, "resource": g.resource, "name": g.name}
            for who, g in wanted
        )
    else:
        for who, own in groupby(wanted, key=lambda each: each[0]):
            say(who)
            for _, grant in own:
                say(f"  {grant.operation:<15} {grant.resource} {grant.name}")
    if apply:
        note(f"Kafka has these {len(wanted)} ACLs. Any others are as they were.")
