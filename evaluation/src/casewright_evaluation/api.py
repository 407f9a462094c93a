"""What this package needs of a client of the public API."""

from collections.abc import Iterator
from typing import Literal, Protocol

from casewright_contracts.values import Json

Service = Literal["api", "approval", "gateway"]


class Api(Protocol):
    def get(self, service: Service, path: str, **query: object) -> Json: ...

    def items(self, service: Service, path: str, **query: object) -> Iterator[Json]: ...
