"""`up`: the local stack, until Ctrl-C."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Annotated

import typer

from casewright_cli import packs
from casewright_cli.commands.options import AsJson, HomeDir
from casewright_cli.demos.claims import PACK
from casewright_cli.failure import Failure
from casewright_cli.stack import connection
from casewright_cli.stack.home import Endpoints, Home
from casewright_cli.stack.supervisor import Supervised, supervise
from casewright_cli.views.output import note, print_json, say
from casewright_runtime.roles import DEMO_TENANT

LINK_MINUTES = 24 * 60


def up(
    in_one_process: Annotated[
        bool, typer.Option("--embedded", help="One process, with no Kafka and no Jaeger.")
    ] = False,
    port: Annotated[
        int,
        typer.Option(min=0, max=65535, help="Of the runs API; three more follow. 0: free ports."),
    ] = 8080,
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """Run PostgreSQL, Kafka, Jaeger and the four services on loopback, until Ctrl-C.

    It restarts whatever dies. The runs API is on --port, followed by the approval service, the
    gateway and the worker.
    """
    place = Home(home)
    packs.require_named()

    def stay_up(parts: Mapping[str, Supervised], endpoints: Callable[[], Endpoints]) -> None:
        from casewright_cli.stack import bundled

        for fault in packs.faults():
            packs.warn(fault)
        for tenant in (bundled.SAMPLES_TENANT, DEMO_TENANT) if PACK in packs.tools() else ():
            with connection.client_of(place, endpoints(), tenant) as client:
                bundled.load(place, endpoints(), client, PACK, tenant)
        with connection.client_of(place, endpoints(), None) as client:
            # A link works once, so a script that takes the file's must not spoil the printed one.
            ask = partial(client.call, "POST", "approval", "/v1/sign-in-links")
            printed, filed = (ask(json={"minutes": LINK_MINUTES})["url"] for _ in range(2))

        def publish() -> None:
            place.publish(endpoints().model_copy(update={"console": filed}))

        publish()
        _announce(endpoints().model_copy(update={"console": printed}), place, as_json)
        try:
            supervise(parts, on_restart=publish, explain=place.full_disk)
        finally:
            place.endpoints_file.unlink(missing_ok=True)
            note("Stopping.")

    with suppress(KeyboardInterrupt), place.held() as running:
        if running:
            raise Failure(
                f"A stack is already running on {place.path}, at {running.api}. "
                "Use it, stop it, or choose another --home."
            )
        note("Starting.")
        from casewright_cli.stack.embedded import embedded
        from casewright_cli.stack.processes import processes
        from casewright_cli.stack.provisioning import prepared

        with prepared(place, port) as provisioned:
            if in_one_process:
                with embedded(provisioned) as fixed:
                    stay_up({"PostgreSQL": provisioned.postgres}, lambda: fixed)
            else:
                with processes(provisioned, usual_ports=port != 0) as stack:
                    parts = {"PostgreSQL": provisioned.postgres, **stack.servers, **stack.services}
                    stay_up(parts, stack.current_endpoints)


def _announce(endpoints: Endpoints, home: Home, as_json: bool) -> None:
    public = endpoints.model_dump(exclude={"api_key", "webhook_secret", "database", "kafka_login"})
    if as_json:
        print_json([public])
        return
    say("casewright is up. Ctrl-C stops it.", "bold")
    for name in ("api", "approval", "gateway", "jaeger", "kafka", "mailbox"):
        if public[name]:
            say(f"  {name:<9} {public[name]}")
    say(f"Open the console: {endpoints.console}", "bold")
    say(f"That link signs you in once. For another: casewright console --home {home.path}")
    say(f"The API key, the web hook secret and Kafka's login are in {home.endpoints_file}")
    say(f"Try, elsewhere: casewright submit C-103 --send-after-approval --home {home.path}")
