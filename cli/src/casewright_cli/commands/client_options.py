"""The five options of every command that talks to a stack, declared once."""

import inspect
import shlex
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import wraps
from typing import Any

from casewright.client import Client
from casewright_cli.commands.options import ApiKey, AsJson, HomeDir, Tenant, Url
from casewright_cli.stack import connection
from casewright_cli.stack.home import Home


@dataclass(frozen=True, kw_only=True)
class ClientOptions:
    tenant: Tenant = None
    url: Url = None
    api_key: ApiKey = None
    home: HomeDir = None
    as_json: AsJson = False

    @property
    def same_stack(self) -> str:
        """The options that a suggested command needs to reach this stack. The key is left out."""
        given = {"--home": self.home, "--url": self.url}
        return "".join(f" {name} {shlex.quote(str(to))}" for name, to in given.items() if to)

    def connect(
        self, need: connection.Need, *, may_create_tenant: bool = False
    ) -> AbstractContextManager[Client]:
        where = Home(self.home), self.url, self.api_key, self.tenant
        return connection.connect(*where, need, may_create_tenant=may_create_tenant)


def with_client_options(command: Callable[..., None]) -> Callable[..., None]:
    """Typer sees the five options in place of the command's first parameter, which gets them."""
    shared = inspect.signature(ClientOptions).parameters
    _, *own = inspect.signature(command).parameters.values()

    @wraps(command)
    def gathered(**given: Any) -> None:
        options = ClientOptions(**{name: given.pop(name) for name in shared})
        command(options, **given)

    signature = inspect.Signature([*own, *shared.values()])
    gathered.__signature__ = signature  # type: ignore[attr-defined]
    gathered.__annotations__ = {name: p.annotation for name, p in signature.parameters.items()}
    return gathered
