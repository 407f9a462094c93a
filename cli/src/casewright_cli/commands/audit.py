"""`audit`."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from casewright_cli.commands.options import ApiKey, AsJson, HomeDir, Url
from casewright_cli.failure import Failure
from casewright_cli.stack import connection
from casewright_cli.stack.home import Home
from casewright_cli.views.output import note, out, plain, print_json, say, table
from casewright_cli.views.runs import minute

if TYPE_CHECKING:
    from casewright_cli.audit.auditors import Auditor

app = typer.Typer(help="Check the ledgers, and see who changed what.", no_args_is_help=True)


@app.command()
def verify(
    checkpoint: Annotated[
        Path | None, typer.Option(help="Also find what was deleted or rolled back since this file.")
    ] = None,
    url: Url = None,
    api_key: ApiKey = None,
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """Check every run's ledger and the logs of changes: the home's, or the key's tenant's.

    With --url it needs the role `read`.
    """
    from casewright_cli.audit import checkpoint_files

    runs = entries = 0
    with _auditor(home, url, api_key) as auditor:
        broken, ends = checkpoint_files.compare(auditor, checkpoint) if checkpoint else ([], [])
        for verdict in auditor.ledgers():
            runs += verdict["run_id"].startswith("run_")
            entries += verdict["entries"]
            broken += [verdict] if verdict["fault"] else []
        logs = list(auditor.logs(ends))
    broken += [
        {"run_id": f"changes/{log['log']}/{log['tenant_id']}", **log}
        for log in logs
        if log["fault"]
    ]
    changes, unsealed = (sum(log[name] for log in logs) for name in ("entries", "unsealed"))
    if as_json:
        counts = {"runs": runs, "entries": entries, "changes": changes, "unsealed": unsealed}
        print_json([{**counts, "broken": broken}])
    else:
        for verdict in broken:
            say(f"{verdict['run_id']}: {verdict['fault']}", "red")
        say(f"Checked {entries:,} entries in the ledgers of {runs:,} runs.")
        say(f"Checked {changes:,} changes.{'' if broken else ' All verify.'}")
        if unsealed:
            note(f"Warning: {unsealed:,} changes were made without a key, and prove nothing.")
    if broken:
        raise Failure(f"Ledgers that do not verify: {len(broken)}.")


@app.command("checkpoint")
def make_checkpoint(
    file: Annotated[Path, typer.Option("--out", help="Keep it away from the database.")],
    url: Url = None,
    api_key: ApiKey = None,
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """Write a signed note of where every ledger ends, for `verify --checkpoint`."""
    from casewright_cli.audit import checkpoint_files

    with _auditor(home, url, api_key) as auditor:
        runs = checkpoint_files.write(auditor, file)
    if as_json:
        print_json([{"file": str(file), "runs": runs}])
    else:
        say(f"Wrote a checkpoint of {runs:,} runs to {file}.")


@app.command("changes")
def list_changes(
    url: Url = None, api_key: ApiKey = None, home: HomeDir = None, as_json: AsJson = False
) -> None:
    """List who changed contracts, policies, rules, reviewers, keys and revocations, and when.

    With --url it needs the roles `read` and `admin`. --json gives every detail.
    """
    with _auditor(home, url, api_key) as auditor:
        changes = sorted(auditor.changes(), key=lambda each: datetime.fromisoformat(each["at"]))
    if as_json:
        print_json(changes)
        return
    rows = table("When (UTC)", "Tenant", "By", "Kind", "Name", "Change")
    for each in changes:
        cells = each["tenant_id"] or "all", each["by"], each["kind"], each["name"]
        detail = ", ".join(
            f"{name}: {value}"
            for name, value in each["detail"].items()
            if name not in ("digest", "records", "rules") or isinstance(value, int)
        )
        rows.add_row(minute(each["at"]), *map(plain, (*cells, detail)))
    out.print(rows if changes else "No changes so far.")


@contextmanager
def _auditor(home: Path | None, url: str | None, api_key: str | None) -> Iterator["Auditor"]:
    from casewright_cli.audit.auditors import ApiAuditor, HomeAuditor
    from casewright_cli.stack.connection import home_database

    place = Home(home)
    if url:
        with connection.connect(place, url, api_key, None, "to_read") as client:
            yield ApiAuditor(client)
        return
    if not place.used:
        raise Failure(f"{place.path} holds no casewright data. Name the right --home.")
    with home_database(place) as database_url:
        yield HomeAuditor(database_url, place.secrets())
