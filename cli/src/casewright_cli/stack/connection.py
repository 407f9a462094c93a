"""How a command reaches a stack: the home's `up`, one of its own, or the one at a URL."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Literal

from casewright.client import Client
from casewright_cli.failure import BadUsage, Failure
from casewright_cli.stack.home import Endpoints, Home
from casewright_cli.views.output import note

if TYPE_CHECKING:
    from casewright_cli.stack.provisioning import ProvisionedHome

Need = Literal["running", "to_read", "to_work"]
"""Without an `up`: fail, open the home's data just to read it, or run the embedded stack."""


@contextmanager
def home_stack(home: Home, need: Need) -> Iterator[Endpoints]:
    """While `up` runs, other commands on its home use its stack.

    Otherwise `demo` and `investigate` start an embedded stack, commands that only read open the
    stored data, and the others say that no stack is running. Only one stack can use a home, so a
    second command that needs its own waits ten seconds and then gives up.
    """
    if need != "to_work" and not home.used:
        raise _not_running(home)
    with home.held() as running:
        if running:
            yield running
            return
        if need == "running":
            raise _not_running(home)
        # This shell may lack the mail server of the `up` that an approved letter is waiting for.
        with own_stack(home, at_work=need == "to_work", sends=False) as endpoints:
            yield endpoints


@contextmanager
def own_stack(home: Home, *, at_work: bool = True, sends: bool = True) -> Iterator[Endpoints]:
    """The embedded stack, on a home that we hold."""
    from casewright_cli.stack.provisioning import prepared

    with (
        prepared(home) as provisioned,
        stack_for_a_command(provisioned, {}, at_work=at_work, sends=sends) as endpoints,
    ):
        yield endpoints


@contextmanager
def home_database(home: Home) -> Iterator[str]:
    """The administrator's URL of a home's database, which is started if need be."""
    from casewright_cli.stack.provisioning import prepared

    with home.held() as running:
        if running:
            yield running.database
        else:
            with prepared(home) as provisioned:
                yield provisioned.postgres.url


def stack_for_a_command(
    provisioned: "ProvisionedHome",
    settings: Mapping[str, str],
    *,
    at_work: bool = True,
    sends: bool = True,
) -> AbstractContextManager[Endpoints]:
    """It ends with its command, so it starts nothing of its own accord."""
    from casewright_cli.stack.embedded import embedded

    quiet = {"automatic_runs": "false", "state_webhooks": "false"}
    return embedded(provisioned, {**settings, **quiet}, at_work=at_work, sends=sends)


def client_of(home: Home, stack: Endpoints, tenant: str | None, key: str | None = None) -> Client:
    """With the key given, else the owner's key in that tenant, else the default tenant's."""
    if tenant and not key:
        from casewright_cli.stack.admin import owners_key

        key = owners_key(home, stack.database, tenant)
    return _client(stack.api, key or stack.api_key, stack.approval, stack.gateway)


def _client(url: str, key: str, approval: str | None = None, gateway: str | None = None) -> Client:
    try:
        return Client(url, key, approval_url=approval, gateway_url=gateway)
    except ValueError as error:
        raise BadUsage(str(error)) from None


@contextmanager
def connect(
    home: Home,
    url: str | None,
    key: str | None,
    tenant: str | None,
    need: Need,
    *,
    may_create_tenant: bool = False,
) -> Iterator[Client]:
    if url is None:
        with home_stack(home, need) as stack:
            if tenant and not _exists(stack, tenant):
                if not may_create_tenant:
                    raise BadUsage(
                        f"There is no tenant {tenant}. `casewright keys list` shows all."
                    )
                note(f"Creating the tenant {tenant}.")
            with client_of(home, stack, tenant, key) as client:
                yield client
        return
    url, ours = url.rstrip("/"), home.endpoints()
    if ours and url.replace("localhost", "127.0.0.1") in (ours.api, ours.approval, ours.gateway):
        client = client_of(home, ours, tenant, key)
    elif key:
        client = _client(url, key)
    else:
        raise BadUsage(f"{url} needs an API key. Set CASEWRIGHT_API_KEY, or pass --api-key.")
    with client:
        yield client


def _exists(stack: Endpoints, tenant: str) -> bool:
    from casewright_cli.stack.admin import ask_access

    return ask_access(stack.database, lambda access: access.webhook_secret(tenant)) is not None


def _not_running(home: Home) -> Failure:
    return Failure(
        f"No stack is running on {home.path}. Start one with `casewright up`, or pass --url."
    )
