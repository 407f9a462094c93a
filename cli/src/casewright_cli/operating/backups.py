"""A backup is a zip file: a manifest, which for a home holds its secrets, and a dump."""

import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from casewright_cli.failure import BadUsage, Failure
from casewright_cli.operating import dumps, withdrawals
from casewright_cli.operating.withdrawals import Withdrawals
from casewright_cli.stack.admin import ask
from casewright_cli.stack.home import KEY_SETTINGS, Home
from casewright_gateway.effects import restore_gap
from casewright_runtime.clock import new_id, now
from casewright_runtime.database import Database, Rows
from casewright_runtime.signing import KeyRing

_MANIFEST, _DUMP = "manifest.json", "database.dump"

_SERVICES_CONNECTED = """
    SELECT DISTINCT application_name FROM pg_stat_activity
    WHERE datname = current_database() AND application_name = ANY(:names)
"""

_IN_BUCKET = "SELECT count(object_key) FROM files"

# A request for approval, or a decision, that was in Kafka at that moment is in neither schema.
_OPEN_RUNS = """
    SELECT run_id, tenant_id, case_id, status,
        status = 'WAITING_APPROVAL' AND NOT EXISTS (
            SELECT FROM approval.approvals a
            WHERE (a.tenant_id, a.run_id, a.status) = (r.tenant_id, r.run_id, 'pending'))
        AND convert_to(run_id, 'UTF8') NOT IN (
            SELECT key FROM orchestrator.outbox WHERE key IS NOT NULL
            UNION SELECT key FROM approval.outbox WHERE key IS NOT NULL) AS stranded
    FROM orchestrator.runs r WHERE phase <> 'stopped' ORDER BY run_id
"""


class Manifest(BaseModel):
    format: Literal[1] = 1
    taken_at: datetime
    postgres: int
    revisions: dict[str, str | None]
    secrets: dict[str, str] | None = None
    mailbox: str | None = None
    files_in_bucket: int = 0
    """The dump names these, and does not hold their bytes."""
    bundled: dict[Annotated[str, Field(pattern=r"^bundled-[\w.-]+$")], str] = {}
    """The home's marks of demo cases that it has imported, and must not import over again."""


def back_up(url: str, home: Home | None, file: Path) -> Manifest:
    revisions = ask(url, "access", _revisions)
    if any(revisions[schema.name] != schema.head for schema in dumps.schemas()):
        raise Failure(
            "This database is not set up for this release. Back it up with the release that it "
            "runs, or check CASEWRIGHT_ADMIN_DATABASE_URL."
        )
    manifest = Manifest(
        taken_at=now(),
        postgres=dumps.major_of(url),
        revisions=revisions,
        secrets=home.secrets() if home else None,
        mailbox=mailbox_of(home, name_it=True) if home else None,
        bundled={each.name: each.read_text() for each in home.path.glob("bundled-*")}
        if home
        else {},
    )
    try:
        with TemporaryDirectory(dir=file.parent, prefix=".backup-") as folder:
            dump, draft = Path(folder, _DUMP), Path(folder, "draft")
            dumps.dump(url, dump)
            # Counted afterwards, so that one that came during the dump is not passed over.
            manifest.files_in_bucket = ask(url, "gateway", lambda db: db.rows(_IN_BUCKET))[0][0]
            draft.touch(mode=0o600)
            with draft.open("wb") as written:
                with zipfile.ZipFile(written, "w") as archive:
                    archive.writestr(_MANIFEST, manifest.model_dump_json(indent=2))
                    archive.write(dump, _DUMP)
                written.flush()
                os.fsync(written.fileno())
            draft.replace(file)
    except OSError as error:
        raise BadUsage(f"Cannot write {file}: {error.strerror}.") from None
    return manifest


def mailbox_of(home: Home, *, name_it: bool = False) -> str | None:
    """A name that tells this home's mailbox from that of a home made later in its place."""
    file = home.path / "mailbox-id"
    if not home.mailbox.is_dir():
        return None
    if name_it and not file.exists():
        file.write_text(new_id())
    return file.read_text() if file.exists() else None


async def _revisions(database: Database) -> dict[str, str | None]:
    return {schema.name: await schema.revision(database) for schema in dumps.schemas()}


@contextmanager
def opened(file: Path) -> Iterator[tuple[Manifest, Path]]:
    """The manifest and the unpacked dump, both checked before anything is changed."""
    with TemporaryDirectory(prefix="casewright-restore-") as folder:
        dump = Path(folder, _DUMP)
        try:
            with zipfile.ZipFile(file) as archive, dump.open("wb") as unpacked:
                manifest = Manifest.model_validate_json(archive.read(_MANIFEST))
                shutil.copyfileobj(archive.open(_DUMP), unpacked)
        except OSError as error:
            raise BadUsage(f"Cannot unpack {file}: {error.strerror}.") from None
        except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, RuntimeError):
            raise BadUsage(
                f"{file} is damaged, or is not a file of `casewright backup`. Nothing was changed."
            ) from None
        if any((manifest.revisions.get(s.name) or "") > s.head for s in dumps.schemas()):
            raise Failure(f"A newer release made {file}. Nothing was changed. Upgrade casewright.")
        yield manifest, dump


def holds_data(url: str) -> bool:
    return any(ask(url, "access", _revisions).values())


def require_services_stopped(url: str) -> None:
    names = [f"casewright-{schema.name}" for schema in dumps.schemas()[1:]]
    if rows := ask(url, "access", lambda db: db.rows(_SERVICES_CONNECTED, names=names)):
        connected = ", ".join(sorted(row[0] for row in rows))
        raise Failure(f"Stop the services first. Still connected: {connected}.")


def load(
    url: str, manifest: Manifest, dump: Path, doubt: str | None, ledger_key: KeyRing | None
) -> Withdrawals:
    """Returns what was withdrawn after the backup, and must be withdrawn again by a person."""
    if manifest.postgres > (major := dumps.major_of(url)):
        raise Failure(
            f"The backup is of PostgreSQL {manifest.postgres}, and this server is {major}. "
            "Restore it to a server that is at least as new."
        )
    withdrawn = withdrawals.read(url, manifest.taken_at)
    before, afterwards = withdrawals.SAVE_ACCESS, withdrawals.NARROW_ACCESS
    if doubt:
        before += restore_gap.SALVAGE
        afterwards += _marking(doubt, manifest.taken_at)
    dumps.load(url, dump, before, afterwards)
    return withdrawals.repeat(url, withdrawn, ledger_key)


def mark(url: str) -> None:
    script = restore_gap.SALVAGE + _marking(restore_gap.HERE, None)
    dumps.execute(url, script, "Nothing was marked. Run `casewright setup` first.")


def _marking(doubt: str, backup_at: datetime | None) -> str:
    return restore_gap.marking(f"run_{new_id()}", doubt, backup_at)


def adopt_secrets(home: Home, manifest: Manifest) -> None:
    """A home that has keys goes on signing with them. The backup's then only verify."""
    assert manifest.secrets
    secrets = dict(manifest.secrets)
    try:
        secrets |= home.secrets() if home.used else {}
    except (Failure, TypeError, ValueError):
        (home.path / "secrets.json").replace(home.path / "secrets.damaged")
    for name in KEY_SETTINGS:
        entries = [*secrets[name].split(","), *manifest.secrets[name].split(",")]
        secrets[name] = ",".join(dict.fromkeys(entries))
    home.store_secrets(secrets)


def adopt_marks(home: Home, manifest: Manifest) -> None:
    for mark in home.path.glob("bundled-*"):
        mark.unlink()
    for name, content in manifest.bundled.items():
        (home.path / name).write_text(content)


def open_runs(url: str) -> Rows:
    return ask(url, "access", lambda database: database.rows(_OPEN_RUNS))
