"""`keys`: tenants' API keys and web hook secrets. These need the database, not an API key."""

import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from casewright_cli.commands.options import AsJson, HomeDir, Tenant
from casewright_cli.failure import BadUsage
from casewright_cli.stack.home import Home
from casewright_cli.variables import ADMIN_URL
from casewright_cli.views.output import note, out, plain, print_json, say, table
from casewright_contracts.values import clean_text
from casewright_runtime.roles import DEMO_TENANT, Role
from casewright_runtime.signing import KeyRing

if TYPE_CHECKING:
    from casewright_runtime.access import Access

Answer = TypeVar("Answer")

app = typer.Typer(help="Manage API keys, signing keys and secrets.", no_args_is_help=True)


def _ask(home: Path | None, question: Callable[["Access"], Awaitable[Answer]]) -> Answer:
    from casewright_cli.stack.admin import ask_access, ledger_key
    from casewright_cli.stack.connection import home_database

    if url := os.environ.get(ADMIN_URL):
        return ask_access(url, question, given_ledger_key())
    with home_database(Home(home)) as url:
        return ask_access(url, question, ledger_key(Home(home)))


def given_ledger_key() -> KeyRing | None:
    """Without it a change is still made and listed, but is not sealed."""
    text = os.environ.get("CASEWRIGHT_KEY_LEDGER")
    try:
        return KeyRing.parse(text) if text else None
    except ValueError as error:
        raise BadUsage(f"CASEWRIGHT_KEY_LEDGER: {error}.") from None


@app.command()
def create(
    tenant: Tenant = DEMO_TENANT,
    role: Annotated[
        list[Role] | None, typer.Option(help="Repeat for several. By default, all but admin.")
    ] = None,
    name: Annotated[str, typer.Option(help="Who or what will use the key.")] = "",
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """Make a key, and the tenant too if it is new. The key is shown only this once."""
    tenant_id, roles = tenant or DEMO_TENANT, role or [r for r in Role if r is not Role.ADMIN]
    key_id, key = _ask(home, lambda access: access.create_key(tenant_id, clean_text(name), roles))
    if as_json:
        print_json([{"key_id": key_id, "tenant_id": tenant_id, "roles": roles, "api_key": key}])
    else:
        note(f"{key_id} of {tenant_id}, with the roles {', '.join(roles)}. Keep it safe:")
        say(key)


@app.command("list")
def list_keys(tenant: Tenant = None, home: HomeDir = None, as_json: AsJson = False) -> None:
    """List keys by their ids."""
    keys = [
        key for key in _ask(home, lambda access: access.keys()) if tenant in (None, key.tenant_id)
    ]
    if as_json:
        print_json(key._asdict() for key in keys)
        return
    rows = table("Key", "Tenant", "Name", "Roles", "State")
    for key in keys:
        state = f"revoked {key.revoked_at:%Y-%m-%d}" if key.revoked_at else "valid"
        rows.add_row(key.key_id, key.tenant_id, plain(key.name), ", ".join(key.roles), state)
    out.print(rows)


@app.command()
def revoke(key_id: str, home: HomeDir = None, as_json: AsJson = False) -> None:
    """Revoke a key. Every service refuses it from the next request on."""
    if not _ask(home, lambda access: access.revoke_key(clean_text(key_id))):
        raise BadUsage("No key has this id. `casewright keys list` shows the ids.")
    if as_json:
        print_json([{"key_id": key_id, "revoked": True}])
    else:
        say(f"{key_id} is revoked.")


@app.command()
def secret(tenant: Tenant = DEMO_TENANT, home: HomeDir = None, as_json: AsJson = False) -> None:
    """Print a tenant's web hook secret."""
    found = _ask(home, lambda access: access.webhook_secret(tenant or DEMO_TENANT))
    if found is None:
        raise BadUsage(f"There is no tenant {tenant}. `casewright keys create` makes one.")
    if as_json:
        print_json([{"tenant_id": tenant, "webhook_secret": found}])
    else:
        say(found)
