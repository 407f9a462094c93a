"""`backup` and `restore`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from casewright_cli.commands.options import AsJson, HomeDir
from casewright_cli.failure import BadUsage, Failure
from casewright_cli.stack.home import Home
from casewright_cli.variables import ADMIN_URL
from casewright_cli.views.output import note, print_json, say
from casewright_runtime.signing import KeyRing

if TYPE_CHECKING:
    from casewright_cli.operating.backups import Manifest
    from casewright_cli.operating.withdrawals import Withdrawals
    from casewright_runtime.database import Rows


def backup(
    file: Annotated[Path, typer.Argument(show_default=False)],
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """Write the database, and a home's secrets, to a new file. The stack may be running.

    It backs up the database in CASEWRIGHT_ADMIN_DATABASE_URL if that is set, and
    otherwise the home. It uses `pg_dump` of the server's major version, from this
    machine or conda-forge. The file has mode 0600 and is not encrypted.

    It leaves out sent mail, dead letters, traces, Kafka's topics and files in a
    bucket (`files_in_bucket` in --json). Copy the bucket afterwards: objects
    never change, so a later copy lacks only what was erased in between.
    """
    from casewright_cli.operating import backups
    from casewright_cli.stack.connection import home_database

    if file.exists():
        raise BadUsage(f"{file} exists. Name a new file.")
    if url := os.environ.get(ADMIN_URL):
        manifest = backups.back_up(url, None, file)
        note("It holds no signing keys. Keep the CASEWRIGHT_KEY_* settings with it.")
    else:
        place = Home(home)
        if not place.used:
            raise BadUsage(f"{place.path} holds no casewright data. Name the right --home.")
        with home_database(place) as url:
            manifest = backups.back_up(url, place, file)
    size = file.stat().st_size
    if left_out := manifest.files_in_bucket:
        note(f"It does not hold the files that are in the S3 bucket ({left_out:,}). Copy that now.")
    if as_json:
        written = {"file": str(file), "bytes": size, "taken_at": manifest.taken_at.isoformat()}
        print_json([{**written, "files_in_bucket": left_out}])
    else:
        say(f"Wrote {file} ({size:,} bytes). It holds cases and secrets, unencrypted.")


def restore(
    file: Annotated[Path | None, typer.Argument(show_default=False)] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Delete the data that is there now.")
    ] = False,
    nothing_sent_since: Annotated[
        bool,
        typer.Option(
            "--nothing-sent-since",
            help="For a move: the stack was stopped before the backup, and has never run since. "
            "No effect is held.",
        ),
    ] = False,
    mark_only: Annotated[
        bool,
        typer.Option(
            "--mark-only",
            help="For data restored by other means, such as point-in-time recovery or a copied "
            "home: only hold its effects. Run it before the services start.",
        ),
    ] = False,
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """Put a backup back, so that nothing that was sent after it is sent again.

    It is one transaction, so a failure changes nothing. It needs `pg_restore` and
    `psql` as `backup` needs `pg_dump`, and room in TMPDIR for the database as
    text. Afterwards every effect is held until you run `reconcile`. Everyone is
    signed out, and sign-in links end.

    If the replaced data is still readable, what was withdrawn after the backup
    stays withdrawn: API keys, reviewers' rights, and stops and revocations (for
    these, set CASEWRIGHT_KEY_LEDGER in production). If a password was changed,
    neither works until you set a new one. Cases that were erased come back, and
    are named: erase them again before you reconcile. If the replaced data is
    lost, or with --mark-only, make all these changes again yourself.

    Later runs, imports and uploads are lost. Messages about those runs are parked
    as `unknown_run`, and audit checkpoints of that period no longer match. Runs
    whose approval was in Kafka during the backup are named: cancel them, and
    submit their cases again. Approvals may have expired, and a run that has run
    out of time can be resumed.

    With a bucket, a file that was erased since the backup gives `file_damaged`
    until you repeat the erasure. No erasure reaches objects that were written
    after the backup, so delete those by their date once you need no later backup.
    A copy that runs beside the original needs its own copy of the bucket, or an
    erasure in one deletes the other's files.
    """
    from casewright_cli.operating import backups

    if mark_only == bool(file) or (mark_only and (replace or nothing_sent_since)):
        raise BadUsage("Name a backup file, or else pass --mark-only by itself.")
    url = os.environ.get(ADMIN_URL)
    if url and home and replace:
        raise BadUsage(f"Both {ADMIN_URL} and a home are named. Unset the one not to replace.")
    if file is None:
        _report(None, _mark(url, Home(home)), None, True, as_json)
        return
    with backups.opened(file) as (manifest, dump):
        if url:
            runs, left = _into_database(url, manifest, dump, replace, not nothing_sent_since)
        else:
            runs, left = _into_home(Home(home), manifest, dump, replace, not nothing_sent_since)
    if left_out := manifest.files_in_bucket:
        note(f"It held no files of the S3 bucket ({left_out:,}). The gateway needs that bucket.")
    _report(manifest, runs, left, not nothing_sent_since, as_json)


def _mark(url: str | None, home: Home) -> "Rows":
    from casewright_cli.operating import backups
    from casewright_cli.stack.connection import home_database

    if url:
        backups.require_services_stopped(url)
        backups.mark(url)
        return backups.open_runs(url)
    if not home.used:
        raise BadUsage(f"{home.path} holds no casewright data. Name the right --home.")
    with home_database(home) as url:
        return _mark(url, home)


def _into_database(
    url: str, manifest: "Manifest", dump: Path, replace: bool, doubt: bool
) -> tuple["Rows", "Withdrawals"]:
    from casewright_cli.operating import backups
    from casewright_gateway.effects import restore_gap

    if not replace and backups.holds_data(url):
        raise BadUsage("This database holds casewright's data. Pass --replace to delete that.")
    backups.require_services_stopped(url)
    key = KeyRing.parse(given) if (given := os.environ.get("CASEWRIGHT_KEY_LEDGER")) else None
    left = backups.load(url, manifest, dump, restore_gap.HERE if doubt else None, key)
    note("Now run `casewright setup`, then start the services with the keys of the backup's time.")
    return backups.open_runs(url), left


def _into_home(
    home: Home, manifest: "Manifest", dump: Path, replace: bool, doubt: bool
) -> tuple["Rows", "Withdrawals"]:
    from casewright_cli.operating import backups
    from casewright_cli.servers.postgres import Postgres
    from casewright_cli.stack.admin import ledger_key
    from casewright_gateway.effects import restore_gap

    if not manifest.secrets:
        raise BadUsage(f"This backup is not of a home, and has no keys. Set {ADMIN_URL}.")
    with home.held() as running:
        if running:
            raise Failure(f"A stack is running on {home.path}. Stop it first.")
        # The mailbox can vouch for the past only if it is that of the home that was backed up.
        same = manifest.mailbox is not None and manifest.mailbox == backups.mailbox_of(home)
        how = restore_gap.HERE if same else restore_gap.ELSEWHERE
        if not replace and (home.path / "postgres").exists():
            raise BadUsage(f"{home.path} holds data. Pass --replace to delete that.")
        backups.adopt_secrets(home, manifest)
        with Postgres(home.path / "postgres") as postgres:
            left = backups.load(
                postgres.url, manifest, dump, how if doubt else None, ledger_key(home)
            )
            backups.adopt_marks(home, manifest)
            return backups.open_runs(postgres.url), left


def _report(
    manifest: "Manifest | None",
    runs: "Rows",
    left: "Withdrawals | None",
    doubt: bool,
    as_json: bool,
) -> None:
    taken_at = manifest.taken_at.isoformat(timespec="seconds") if manifest else None
    stops, erased = (left.stops, left.erased) if left else ([], [])
    for stop in stops:
        what = f"{stop.kind} {stop.name}".strip()
        note(f"Warning: '{what}' for {stop.tenant_id or 'all'} is undone. Set it with `controls`.")
    for tenant_id, case_id in erased:
        note(f"Warning: case {case_id} of {tenant_id} was erased after the backup. Erase it again.")
    if as_json:
        report = {
            "taken_at": taken_at,
            "in_doubt": doubt,
            "open_runs": [run._asdict() for run in runs],
            "stops_undone": [stop.model_dump() for stop in stops],
            "erase_again": [{"tenant_id": tenant, "case_id": case} for tenant, case in erased],
        }
        print_json([report])
        return
    say(f"Restored to {taken_at}." if taken_at else "Marked as restored.")
    say(f"Runs that were open: {len(runs)}. `casewright runs list` shows them.")
    if doubt:
        say(
            "Every effect is now held, because it may have been sent after the backup. "
            "Run `casewright reconcile` to see what to check, and to let them go."
        )
    for run in runs:
        if run.stranded:
            say(f"{run.run_id} has lost its approval: cancel it, and submit {run.case_id} again.")
