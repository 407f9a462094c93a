"""How a command reaches a stack: the home's `up`, one of its own, or the one at a URL."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from casewright_cli import packs
from casewright_cli.client import Client
from casewright_cli.failure import BadUsage, Failure
from casewright_cli.folders import upload_desk
from casewright_cli.stack.home import Endpoints, Home
from casewright_cli.views.output import note

Need = Literal["running", "to_read", "to_work"]
"""Without an `up`: fail, open the home's data just to read it, or run the embedded stack."""


@contextmanager
def home_stack(home: Home, need: Need) -> Iterator[Endpoints]:
    if need != "to_work" and not home.used:
        raise _not_running(home)
    with home.held() as running:
        if running:
            yield running
            return
        if need == "running":
            raise _not_running(home)
        with own_stack(home, at_work=need == "to_work") as endpoints:
            yield endpoints


@contextmanager
def own_stack(
    home: Home, *, at_work: bool = True, tools_file: str | None = None
) -> Iterator[Endpoints]:
    """The embedded stack, on a home that we hold. `tools_file` goes before the environment's."""
    from casewright_cli.stack.embedded import embedded
    from casewright_cli.stack.ground import prepared

    more = {"tools_file": tools_file} if tools_file else {}
    # This stack ends with its command, so it starts nothing of its own accord.
    more["automatic_runs"] = "false"
    with prepared(home) as ground, embedded(ground, more, at_work=at_work) as endpoints:
        yield endpoints


def client_of(home: Home, stack: Endpoints, tenant: str | None, key: str | None = None) -> Client:
    """With the key given, else the owner's key in that tenant, else the demo tenant's."""
    if tenant and not key:
        from casewright_cli.stack.admin import owners_key

        key = owners_key(home, stack.database, tenant)
    urls = {"api": stack.api, "approval": stack.approval, "gateway": stack.gateway}
    return Client(urls, key or stack.api_key, stack.jaeger)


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
        client = Client.discover(url, key)
    else:
        raise BadUsage(f"{url} needs an API key. Set CASEWRIGHT_API_KEY, or pass --api-key.")
    with client:
        yield client


def _exists(stack: Endpoints, tenant: str) -> bool:
    from casewright_cli.stack.admin import ask_access

    return ask_access(stack.database, lambda access: access.webhook_secret(tenant)) is not None


def load_bundled_cases(home: Home, client: Client, pack: str) -> None:
    """Only once: a second import would undo what the user has since changed in the demo tenant."""
    marker = home.path / f"bundled-{pack}"
    if not marker.exists():
        imported = upload_desk(client, packs.demo_folder(pack), replace=False)
        marker.write_text("\n".join(imported["case_ids"]))


def bundled_case_ids(home: Home, pack: str) -> list[str]:
    return (home.path / f"bundled-{pack}").read_text().splitlines()


def _not_running(home: Home) -> Failure:
    return Failure(
        f"No stack is running on {home.path}. Start one with `casewright up`, or pass --url."
    )
