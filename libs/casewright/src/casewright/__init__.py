"""What a program that uses casewright imports. It loads no server code."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from casewright.client import AsyncClient, Client
    from casewright.errors import ApiError, CasewrightError
    from casewright.governed import govern
    from casewright.webhooks import verify_webhook

__all__ = ["ApiError", "AsyncClient", "CasewrightError", "Client", "govern", "verify_webhook"]

# Each is loaded when it is first used, so that nobody pays for the others.
_MODULE_OF = {
    "ApiError": "errors",
    "AsyncClient": "client",
    "CasewrightError": "errors",
    "Client": "client",
    "govern": "governed",
    "verify_webhook": "webhooks",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'casewright' has no attribute {name!r}")
    return getattr(import_module(f"casewright.{_MODULE_OF[name]}"), name)
