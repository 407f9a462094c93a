"""Where a demo runs: apart from the user's cases, and from every real server."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from casewright.client import Client
from casewright_cli.demos.shop import Shop, example_shop
from casewright_cli.stack import connection
from casewright_cli.stack.home import Endpoints, Home
from casewright_cli.views.output import note

# Where programs and packs are found, and what the machine can bear. Any other setting, also one
# that a later release adds, may name a real server.
_KEPT = ("CACHE", "EMBEDDING_MODEL", "PACKS", "LOG_LEVEL", "FILE_READERS", "FILE_MEMORY_MB")
_DROPPED = ("CASEWRIGHT_", "OTEL_")

_HAS_OWN_CASES = "holds your own cases"
_IN_BUCKET = "SELECT 1 FROM files WHERE object_key IS NOT NULL LIMIT 1"


@dataclass(frozen=True)
class Sandbox:
    home: Home
    stack: Endpoints
    client: Client
    shop: Shop | None
    named_home: Path | None
    """What later commands need as --home."""


@contextmanager
def staged(named_home: Path | None, *, with_shop: bool = False) -> Iterator[Sandbox]:
    """`demo` runs in the home if that has only bundled cases, and else in its `demo-home`.

    A tenant of its own would not do, as a stack carries out the waiting effects of all its tenants.
    The demo ignores the settings for mail servers, tools, web hooks and models.
    """
    home = Home(named_home)
    while True:
        with _without_settings(), ExitStack() as held:
            found = _stack_on(home, held, with_shop)
            if not isinstance(found, str):
                stack, shop = found
                client = held.enter_context(connection.client_of(home, stack, None))
                yield Sandbox(home, stack, client, shop, named_home)
                return
        named_home = home.path / "demo-home"
        note(f"{home.path} {found}, so the demo uses the home {named_home}")
        home = Home(named_home)


@contextmanager
def _without_settings() -> Iterator[None]:
    dropped = {
        name: os.environ.pop(name)
        for name in list(os.environ)
        if name.startswith(_DROPPED) and name.removeprefix("CASEWRIGHT_") not in _KEPT
    }
    try:
        yield
    finally:
        os.environ.update(dropped)


def _stack_on(home: Home, held: ExitStack, with_shop: bool) -> tuple[Endpoints, Shop | None] | str:
    """Or why the demo must keep out of this home."""
    from casewright_cli.stack import bundled
    from casewright_cli.stack.admin import ask
    from casewright_cli.stack.provisioning import prepared

    if running := held.enter_context(home.held()):
        # A gateway reads its tools file at its start, so a running one cannot learn of the shop.
        if with_shop or running.calls_other_systems:
            return "is in use by `up`"
        return (running, None) if bundled.is_all_bundled(running.database) else _HAS_OWN_CASES
    provisioned = held.enter_context(prepared(home))
    if not bundled.is_all_bundled(provisioned.postgres.url):
        return _HAS_OWN_CASES
    if ask(provisioned.postgres.url, "gateway", lambda database: database.rows(_IN_BUCKET)):
        return "keeps its files in a bucket"
    shop = held.enter_context(example_shop(home)) if with_shop else None
    settings = {"tools_file": str(shop.tools_file)} if shop else {}
    return held.enter_context(connection.stack_for_a_command(provisioned, settings)), shop
