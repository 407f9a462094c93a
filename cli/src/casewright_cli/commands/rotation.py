"""Adds `rotate`, `rotate-secret` and `rotate-passwords` to the `keys` commands."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING, Annotated

import typer

from casewright_cli.commands.keys import app, given_ledger_key
from casewright_cli.commands.options import AsJson, HomeDir, Tenant
from casewright_cli.failure import BadUsage, Failure
from casewright_cli.operating.rotation import (
    RotationStep,
    ids,
    record_step,
    step_webhook_secret,
    stepped,
    still_needing,
)
from casewright_cli.stack.home import KEY_SETTINGS, Home
from casewright_cli.variables import ADMIN_URL
from casewright_cli.views.output import note, print_json, say
from casewright_runtime.roles import DEMO_TENANT
from casewright_runtime.signing import KeyRing

if TYPE_CHECKING:
    from casewright_runtime.access import Access

SETTING_OF = {name.removeprefix("key_").replace("_", "-"): name for name in KEY_SETTINGS}

StepArgument = Annotated[RotationStep, typer.Argument(show_default=False)]


@app.command()
def rotate(
    step: StepArgument,
    names: Annotated[
        list[str] | None, typer.Argument(help=f"By default all of: {', '.join(SETTING_OF)}.")
    ] = None,
    force: Annotated[
        bool,
        typer.Option(
            "--force",
            help="Retire a leaked key, whatever still needs it. Its upload links stop working, and "
            "what it signed is parked: cancel those runs, and submit their cases again.",
        ),
    ] = False,
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """Take one step in rotating signing keys: in a stopped home, or from CASEWRIGHT_KEY_*.

    A key setting is a list, `id:secret,old-id:secret`. The first entry signs, and
    any entry verifies. `add` appends a new key, `promote` puts it first, and
    `retire` drops the old one. Each step is safe to repeat. Reviewers stay signed
    in.

    Retire a topic's old key once its consumer's lag has been 0, and you have
    replayed the dead letters that you want. `retire` does not check that. It does
    refuse while upload links need the old `approvals` key, or open effects or a
    log's seal need the old `proof` key. In production those checks need
    CASEWRIGHT_ADMIN_DATABASE_URL. An old `ledger` key is never retired.
    """
    if unknown := [name for name in names or () if name not in SETTING_OF]:
        raise BadUsage(f"There is no key '{unknown[0]}'. Name any of: {', '.join(SETTING_OF)}.")
    if step is RotationStep.retire and "ledger" in (names or ()):
        raise BadUsage("An old ledger key is never retired: it alone verifies what it signed.")
    chosen = [n for n in names or SETTING_OF if step is not RotationStep.retire or n != "ledger"]
    given = {name: ring for name in SETTING_OF if (ring := os.environ.get(_variable(name)))}
    if given or os.environ.get(ADMIN_URL):
        if unset := [name for name in chosen if name not in given]:
            raise BadUsage(f"{_variable(unset[0])} is not set. Set it, or name the keys to rotate.")
        rings = _stepped({name: given[name] for name in chosen}, step)
        if step is RotationStep.retire and not force:
            _require_unneeded(os.environ.get(ADMIN_URL), given, rings)
        if url := os.environ.get(ADMIN_URL):
            _record(url, given_ledger_key(), step, given, rings)
        else:
            note(f"This step is not audited, since {ADMIN_URL} is not set.")
        _print_settings({_variable(name): ring for name, ring in rings.items()}, as_json)
        note("Set these, and restart every service that holds one, before the next step.")
        return
    from casewright_cli.stack.admin import ledger_key
    from casewright_cli.stack.provisioning import prepared

    with _stopped(home) as place:
        secrets = place.secrets()
        given = {name: secrets[SETTING_OF[name]] for name in chosen}
        rings = _stepped(given, step)
        with prepared(place) as provisioned:
            if step is RotationStep.retire and not force:
                _require_unneeded(provisioned.postgres.url, given, rings)
            _record(provisioned.postgres.url, ledger_key(place), step, given, rings)
        place.store_secrets(secrets | {SETTING_OF[name]: ring for name, ring in rings.items()})
    if as_json:
        print_json({"key": name, "ids": ids(ring)} for name, ring in rings.items())
        return
    for name, ring in rings.items():
        say(f"{name:<18} signs with {ids(ring)[0]}, and verifies {', '.join(ids(ring))}")


def _variable(name: str) -> str:
    return f"CASEWRIGHT_{SETTING_OF[name].upper()}"


def _stepped(rings: Mapping[str, str], step: RotationStep) -> dict[str, str]:
    for name, ring in rings.items():
        try:
            KeyRing.parse(ring)
        except ValueError as error:
            raise BadUsage(f"{_variable(name)}: {error}.") from None
    return {name: stepped(name, ring, step) for name, ring in rings.items()}


def _record(
    url: str,
    seal: KeyRing | None,
    step: RotationStep,
    before: Mapping[str, str],
    after: Mapping[str, str],
) -> None:
    from casewright_cli.stack.admin import ask

    changed = {name: ring for name, ring in after.items() if ring != before[name]}
    ask(url, "access", partial(record_step, step=step, rings=changed), seal)


def _require_unneeded(url: str | None, before: Mapping[str, str], after: Mapping[str, str]) -> None:
    from casewright_cli.stack.admin import ask

    for name in ("proof", "approvals"):
        if name in after and (old := ids(before[name])[1:]):
            if not url:
                raise BadUsage(f"Set {ADMIN_URL}, to check that nothing needs the old {name} key.")
            if why := ask(url, "access", partial(still_needing, name=name, old=old)):
                raise Failure(
                    f"The old {name} key is still needed: {why}. Nothing was changed. "
                    "Wait, name only the other keys, or pass --force if it has leaked."
                )


@contextmanager
def _stopped(path: Path | None) -> Iterator[Home]:
    home = Home(path)
    if not home.used:
        raise BadUsage(f"{home.path} holds no casewright data. Name the right --home.")
    with home.held() as running:
        if running:
            raise Failure(f"A stack is running on {home.path}. Stop it first: its runs will wait.")
        yield home


def _print_settings(settings: Mapping[str, str], as_json: bool) -> None:
    if as_json:
        print_json([settings])
    else:
        print("\n".join(f"{name}={value}" for name, value in settings.items()))


@app.command()
def rotate_secret(
    step: StepArgument, tenant: Tenant = DEMO_TENANT, home: HomeDir = None, as_json: AsJson = False
) -> None:
    """Take one step in rotating a tenant's web hook secret, and print the newest. No restart."""
    from casewright_cli.stack.admin import ask, ledger_key
    from casewright_cli.stack.connection import home_database

    with ExitStack() as stack:
        url = os.environ.get(ADMIN_URL) or stack.enter_context(home_database(Home(home)))
        key = given_ledger_key() if os.environ.get(ADMIN_URL) else ledger_key(Home(home))
        take_step = partial(step_webhook_secret, tenant=tenant or DEMO_TENANT, step=step)
        secret = ask(url, "access", take_step, key)
    if as_json:
        print_json([{"tenant_id": tenant, "webhook_secret": secret}])
    else:
        say(secret)


@app.command()
def rotate_passwords(home: HomeDir = None, as_json: AsJson = False) -> None:
    """Replace a stopped home's database passwords and its owner's keys, or print new passwords.

    With CASEWRIGHT_ADMIN_DATABASE_URL set, it only prints passwords for the three
    roles. Put them in the services' URLs, run `setup`, and restart the services,
    which cannot open new connections until then. Change the administrator's own
    password with PostgreSQL's `ALTER ROLE`.
    """
    from casewright_cli.stack import admin
    from casewright_cli.stack.provisioning import prepared

    if os.environ.get(ADMIN_URL):
        roles = ("ORCHESTRATOR", "GATEWAY", "APPROVAL")
        _print_settings({f"{role}_PASSWORD": token_hex(24) for role in roles}, as_json)
        note("Put these in the database URLs, run `casewright setup`, and restart the services.")
        return
    with _stopped(home) as place:
        with prepared(place) as provisioned:
            url = provisioned.postgres.url
            for key in admin.ask_access(url, lambda access: access.keys()):
                if key.name == admin.OWNER and not key.revoked_at:
                    admin.ask_access(
                        url, partial(_revoke, key_id=key.key_id), admin.ledger_key(place)
                    )
            place.store_secrets(place.secrets() | {"seed": token_hex(32)})
            with provisioned.postgres.changing_password() as statement:
                admin.ask(url, "access", lambda database: database.rows(statement))
        # Each start sets the roles' passwords from the seed.
        with prepared(place):
            pass
    if as_json:
        print_json([{"rotated": True}])
    else:
        say("The database passwords and the owner's API keys are replaced.")


async def _revoke(access: "Access", key_id: str) -> bool:
    return await access.revoke_key(key_id)
