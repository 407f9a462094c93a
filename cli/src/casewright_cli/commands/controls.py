"""`controls`: the emergency stop and revocations.

With the home or the administrator's database they hold for all tenants, or for `--tenant`. With
`--url` they hold for the key's tenant.
"""

import getpass
import os
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from casewright_cli.commands.client_options import ClientOptions, with_client_options
from casewright_cli.commands.options import ApiKey, AsJson, HomeDir, Url
from casewright_cli.failure import BadUsage
from casewright_cli.stack import connection
from casewright_cli.stack.home import Home
from casewright_cli.variables import ADMIN_URL
from casewright_cli.views.output import note, out, plain, print_json, say, table
from casewright_cli.views.runs import minute
from casewright_contracts.revocations import Revocation
from casewright_contracts.values import Json, clean_text
from casewright_runtime.signing import KeyRing

app = typer.Typer(help="Stop all runs, or revoke a tool, model or tenant.", no_args_is_help=True)


class Kind(StrEnum):
    stop = "stop"
    tool = "tool"
    model = "model"
    tenant = "tenant"


Name = Annotated[str, typer.Argument(help="The tool, effect, model or tenant.", show_default=False)]
Reason = Annotated[str | None, typer.Option(help="Why, for the ledger.")]


@app.command()
@with_client_options
def stop(
    options: ClientOptions,
    reason: Reason = None,
) -> None:
    """The emergency stop: no run acts, and no effect goes out, until `controls lift stop`."""
    _revoke(options, Kind.stop, "", reason)


@app.command()
@with_client_options
def revoke(
    options: ClientOptions,
    kind: Kind,
    name: Name = "",
    reason: Reason = None,
) -> None:
    """Revoke a tool, effect, model or tenant, from the next action of every live run."""
    _revoke(options, kind, name, reason)


def _revoke(options: ClientOptions, kind: Kind, name: str, reason: str | None) -> None:
    what = _revocation(kind, name, options.tenant)
    changed = _change(what, reason, options, lift=False)
    _report(
        what, changed, "is now in force" if changed else "was in force already", options.as_json
    )
    if doubt := _doubt_about(what, options.home, remote=bool(options.url)):
        note(f"Warning: {doubt} Check the spelling, or this revokes nothing.")


@app.command()
@with_client_options
def lift(
    options: ClientOptions,
    kind: Kind,
    name: Name = "",
    reason: Reason = None,
) -> None:
    """Undo a stop or a revocation. Runs that it has stopped go on with `runs resume`."""
    what = _revocation(kind, name, options.tenant)
    if not _change(what, reason, options, lift=True):
        raise BadUsage(f"{_in_words(what.model_dump())} is not in force. See `controls list`.")
    _report(what, True, "is lifted", options.as_json)


@app.command("list")
def list_controls(
    url: Url = None, api_key: ApiKey = None, home: HomeDir = None, as_json: AsJson = False
) -> None:
    """Show what is in force, and who changed it when."""
    found = _controls(url, api_key, home)
    if as_json:
        print_json([found])
        return
    say(f"In force: {'; '.join(map(_in_words, found['in_force'])) or 'nothing'}.\n", "bold")
    rows = table("When (UTC)", "Change", "What", "By", "Why")
    for each in found["history"]:
        action = "lifted" if each["action"] == "lifted" else "set"
        cells = (action, _in_words(each["revocation"]), each["by"], each["reason"])
        rows.add_row(minute(each["at"]), *map(plain, cells))
    out.print(rows if found["history"] else "No changes so far.")


def _revocation(kind: Kind, name: str, tenant: str | None) -> Revocation:
    try:
        return Revocation(kind=kind.value, name=clean_text(name), tenant_id=tenant)
    except ValidationError as error:
        raise BadUsage(f"Cannot do that: {error.errors()[0]['ctx']['error']}.") from None


def _doubt_about(what: Revocation, home: Path | None, *, remote: bool) -> str | None:
    """Asked only afterwards: in an emergency nothing may stand before the revocation."""
    from casewright_cli import packs
    from casewright_cli.stack.admin import ask_access

    if what.kind == "tool":
        known = sorted({name for rules in packs.rules().values() for name in rules.tool_named})
        if what.name not in known:
            return (
                f"no installed pack has a tool {what.name}, so it must be an effect or a tool of "
                f"your own. The packs' tools are {', '.join(known)}."
            )
    tenant = what.name if what.kind == "tenant" else what.tenant_id
    if tenant and not remote:
        with _database(home) as (database_url, _):
            if not ask_access(database_url, lambda access: access.webhook_secret(tenant)):
                return f"there is no tenant {tenant}."
    return None


def _change(what: Revocation, reason: str | None, options: ClientOptions, *, lift: bool) -> bool:
    if options.url:
        body = {"kind": what.kind, "name": what.name or None, "reason": reason}
        path = f"/v1/controls/{'lift' if lift else 'revoke'}"
        with options.connect("running") as client:
            return bool(client.call("POST", "api", path, json=body)["changed"])
    from casewright_cli.stack.admin import ask
    from casewright_orchestrator.admin import controls

    with _database(options.home) as (database_url, key):
        by, why = getpass.getuser(), reason and clean_text(reason)
        change = partial(controls.change, key=key, what=what, lift=lift, by=by, reason=why)
        return ask(database_url, "orchestrator", change)


def _controls(url: str | None, api_key: str | None, home: Path | None) -> Json:
    if url:
        with connection.connect(Home(home), url, api_key, None, "running") as client:
            return client.get("api", "/v1/controls")
    from casewright_cli.stack.admin import ask
    from casewright_orchestrator.admin import controls

    with _database(home) as (database_url, _):
        in_force = ask(database_url, "orchestrator", controls.in_force)
        history = ask(database_url, "orchestrator", controls.history)
    return {
        "in_force": [each.model_dump(mode="json") for each in in_force],
        "history": [each.model_dump(mode="json") for each in history],
    }


@contextmanager
def _database(home: Path | None) -> Iterator[tuple[str, KeyRing]]:
    """It needs no service, so a stop can be set while the orchestrator is down."""
    from casewright_cli.stack.connection import home_database

    if url := os.environ.get(ADMIN_URL):
        try:
            key = KeyRing.parse(os.environ.get("CASEWRIGHT_KEY_LEDGER", ""))
        except ValueError:
            raise BadUsage("Set CASEWRIGHT_KEY_LEDGER too, as the orchestrator has it.") from None
        yield url, key
        return
    place = Home(home)
    if not place.used:
        raise BadUsage(f"{place.path} holds no casewright data. Name the right --home, or --url.")
    with home_database(place) as url:
        yield url, KeyRing.parse(place.secrets()["key_ledger"])


def _in_words(revocation: Json) -> str:
    kind, name, tenant = revocation["kind"], revocation["name"], revocation["tenant_id"]
    what = "The emergency stop" if kind == "stop" else f"The revocation of the {kind} {name}"
    return f"{what} for {tenant}" if tenant else what


def _report(what: Revocation, changed: bool, words: str, as_json: bool) -> None:
    if as_json:
        print_json([{**what.model_dump(), "changed": changed}])
    else:
        say(f"{_in_words(what.model_dump())} {words}.")
