"""Runs the support pack's example shop, and declares it to the gateway."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2

from casewright_cli.failure import Failure
from casewright_cli.servers.process import LOOPBACK, Child, bare_environment, free_port, wait_until
from casewright_cli.stack.home import Home
from casewright_contracts.values import Json
from casewright_runtime.roles import DEMO_TENANT

START_SECONDS_MAX = 60

_PATHS = {"issue_refund": "refunds", "change_order": "order-changes"}


@dataclass(frozen=True)
class Shop:
    url: str
    tools_file: Path
    process: Child

    def refunds(self) -> list[Json]:
        listed: list[Json] = httpx2.get(f"{self.url}/refunds", trust_env=False).json()
        return listed

    def await_ready(self) -> None:
        wait_until(lambda: not self.process.alive() or self._answers(), START_SECONDS_MAX)
        if not self._answers():
            raise Failure(f"The example shop did not start. See {self.process.log_path}")

    def _answers(self) -> bool:
        try:
            self.refunds()
        except httpx2.TransportError:
            return False
        return True


@contextmanager
def example_shop(home: Home) -> Iterator[Shop]:
    """Started, but not yet ready. Its books stay in the home, as the gateway's memory does."""
    port, books = free_port(), home.path / "example-shop-books.json"
    url = f"http://{LOOPBACK}:{port}"
    usual = {"tenants": DEMO_TENANT, "outcome_url": f"{url}/outcomes/{{key}}"}
    effects = {name: {**usual, "url": f"{url}/{path}"} for name, path in _PATHS.items()}
    tools_file = home.path / "example-shop-tools.yaml"
    tools_file.write_text(json.dumps({"effects": effects}, indent=2))
    program = [sys.executable, "-m", "casewright_support.example_shop"]
    argv = [*program, "--port", str(port), "--books", str(books)]
    process = Child(
        "example-shop", argv, state_dir=home.path, cwd=home.path, env=bare_environment()
    )
    process.start()
    try:
        yield Shop(url, tools_file, process)
    finally:
        process.stop()
