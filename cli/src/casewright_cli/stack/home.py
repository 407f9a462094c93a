"""A home is the folder that holds a local stack's data, secrets and addresses.

- `secrets.json` has the signing keys. Without it, the ledgers cannot be verified.
- `mailbox/` gets approved mail as `.eml` files, unless `CASEWRIGHT_SMTP_URL` is set.
- `inbox/` is for files that are to be taken as incoming mail.
- `reuse/` notes which runs `investigate` may show again. It can be deleted at any time.
- `dead-letters.jsonl` has the embedded stack's dead letters.
- `logs/` has each service's log under `up`. An embedded stack logs to standard error.
- `postgres/`, `kafka/` and `jaeger/` have the servers' data and logs.
"""

import fcntl
import json
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout
from platformdirs import user_data_path
from pydantic import BaseModel

from casewright.errors import CasewrightError, InvalidRequest, NotFound
from casewright_cli.failure import BadUsage, Failure
from casewright_cli.servers.process import ServerError
from casewright_contracts import topics
from casewright_runtime.failures import Outage, SetupError
from casewright_runtime.signing import new_key

if TYPE_CHECKING:
    from casewright_runtime.kafka.connection import Brokers

WAIT_SECONDS = 10
# PostgreSQL needs 16 MiB at a stroke, and gives back what it took if that fails.
FULL_BELOW_BYTES = 32 * 2**20
KEY_SETTINGS = (*(topic.key_setting for topic in topics.INTERNAL), "key_proof", "key_ledger")


class KafkaLogin(BaseModel):
    username: str
    password: str


class Endpoints(BaseModel):
    """`up` writes `endpoints.json` into its home, with mode 0600, for as long as it runs."""

    api: str
    """The URL of the runs API."""
    approval: str
    """The URL of the approval service."""
    gateway: str
    """The URL of the gateway."""
    worker: str | None = None
    """The URL of the worker."""
    jaeger: str | None = None
    """The URL of Jaeger, if it runs."""
    kafka: str | None = None
    """The address of Kafka, if it runs."""
    kafka_login: KafkaLogin | None = None
    """The `username` and `password` for Kafka, by SASL/PLAIN."""
    console: str | None = None
    """A link that signs you in to the default tenant's console."""
    api_key: str
    """The owner's API key in the default tenant."""
    webhook_secret: str
    """The default tenant's web hook secret."""
    mailbox: str
    """The folder for sent mail."""
    database: str
    """The URL of PostgreSQL, with the superuser's password."""
    pids: dict[str, int]
    """The ids of the stack's processes."""
    calls_other_systems: bool = True
    """Whether its settings name a mail server, a web hook, tools or the like."""

    def brokers(self) -> "Brokers | None":
        from casewright_runtime.kafka.connection import Brokers

        if self.kafka and self.kafka_login:
            return Brokers.local(self.kafka, self.kafka_login.username, self.kafka_login.password)
        return Brokers(self.kafka) if self.kafka else None


class Home:
    def __init__(self, path: Path | None) -> None:
        self.path = (path or user_data_path("casewright")).expanduser().absolute()
        self.mailbox = self.path / "mailbox"
        self.inbox = self.path / "inbox"
        self.endpoints_file = self.path / "endpoints.json"
        self._secrets_file = self.path / "secrets.json"

    @property
    def used(self) -> bool:
        return self._secrets_file.exists()

    @property
    def in_use(self) -> bool:
        """Whether a command holds the home. Asking changes nothing in it."""
        try:
            with (self.path / "lock").open("rb") as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def full_disk(self) -> str | None:
        """What to tell the user, if the home's disk is full."""
        try:
            free = shutil.disk_usage(self.path).free
        except OSError:
            return None
        if free >= FULL_BELOW_BYTES:
            return None
        return (
            f"The disk of {self.path} is full: {free >> 20} MiB are free. What is stored is safe. "
            "Free some space, or move the home to a larger disk."
        )

    @contextmanager
    def held(self) -> Iterator[Endpoints | None]:
        """Have the home to ourselves, or else get the addresses of the `up` that has it.

        The kernel drops the lock with its process, so nothing that kill -9 leaves can mislead us.
        """
        try:
            with self._locked() as running:
                yield running
        except (Failure, CasewrightError, ServerError, Outage, SetupError, OSError) as error:
            # PostgreSQL stops when it cannot write its log, and then cannot say why.
            is_the_users = isinstance(error, BadUsage | InvalidRequest | NotFound)
            if not is_the_users and (full := self.full_disk()):
                raise Failure(full if str(error) == full else f"{error}\n{full}") from error
            raise

    @contextmanager
    def _locked(self) -> Iterator[Endpoints | None]:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = FileLock(self.path / "lock", mode=0o600)
            running = self._acquire(lock)
        except OSError as error:
            raise BadUsage(
                f"Cannot keep data in {self.path}: {error.strerror}. Choose another --home."
            ) from None
        if running:
            yield running
            return
        try:
            self.endpoints_file.unlink(missing_ok=True)
            yield None
        finally:
            self.endpoints_file.unlink(missing_ok=True)
            lock.release()

    def _acquire(self, lock: FileLock) -> Endpoints | None:
        deadline = time.monotonic() + WAIT_SECONDS
        while time.monotonic() < deadline:
            try:
                lock.acquire(timeout=0.1)
            except Timeout:
                if running := self.endpoints():
                    return running
            else:
                return None
        raise Failure(
            f"The home {self.path} is in use by another casewright command. Wait for it to end, "
            "choose another --home, or run `casewright up`, which commands can share."
        )

    def endpoints(self) -> Endpoints | None:
        try:
            return Endpoints.model_validate_json(self.endpoints_file.read_bytes())
        except (OSError, ValueError):
            return None

    def publish(self, endpoints: Endpoints) -> None:
        write_privately(self.endpoints_file, endpoints.model_dump_json(indent=2))

    def secrets(self) -> dict[str, str]:
        """Signing keys and passwords, made on first use. Hold the home before the first call."""
        try:
            stored: dict[str, str] = json.loads(self._secrets_file.read_text())
        except FileNotFoundError:
            stored = {name: new_key() for name in KEY_SETTINGS} | {"seed": secrets.token_hex(32)}
            self.store_secrets(stored)
        except ValueError:
            raise Failure(f"{self._secrets_file} is damaged. Restore it from a backup.") from None
        return stored

    def store_secrets(self, stored: dict[str, str]) -> None:
        write_privately(self._secrets_file, json.dumps(stored, indent=2))


def write_privately(path: Path, text: str) -> None:
    """Whole or not at all, and never readable by others, even for a moment."""
    draft = path.with_suffix(".new")
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        file.write(text + "\n")
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
