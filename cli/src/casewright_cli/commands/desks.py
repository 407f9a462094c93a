"""`investigate` and `import`: commands that take a desk folder."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from casewright.client import Client
from casewright.errors import CasewrightError
from casewright_cli import reports
from casewright_cli.commands.client_options import ClientOptions, with_client_options
from casewright_cli.commands.options import (
    AgentModels,
    AsJson,
    Folder,
    HomeDir,
    Mode,
    Model,
    ModeOption,
    Tenant,
)
from casewright_cli.commands.planner_options import request_fields
from casewright_cli.desks.investigate import Investigations
from casewright_cli.desks.upload import desk_files, holds, upload_desk
from casewright_cli.failure import BadUsage, Failure
from casewright_cli.reuse.last_runs import LastRuns
from casewright_cli.stack import connection
from casewright_cli.stack.home import Home
from casewright_cli.views.changes import show_changes
from casewright_cli.views.output import note, print_json, say
from casewright_cli.views.runs import show_decisions
from casewright_contracts.imports import ChangeSet
from casewright_contracts.values import Json, digest, sha256

CASES_AT_ONCE = 250


def investigate(
    folder: Folder,
    mode: ModeOption = Mode.workflow,
    model: Model = None,
    agent_models: AgentModels = None,
    at_once: Annotated[
        int, typer.Option(min=1, help="Cases under way together. Lower it for a slow model.")
    ] = 1000,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a .csv, .xlsx or .html report.")
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Investigate again, even if nothing has changed.")
    ] = False,
    tenant: Tenant = None,
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """Import a desk folder and investigate each of its cases. Nothing is sent.

    Each folder gets a tenant of its own, which mirrors it: a case that you take
    out of the folder leaves the tenant too. With --tenant, cases are only added
    and updated.

    If Ctrl-C or a full disk stops it, it prints and saves the results that it
    has, and marks the other cases `NOT_INVESTIGATED`.
    """
    fields = request_fields(mode.value, model, agent_models)
    place, tenant_id = Home(home), tenant or own_tenant(folder)
    last = LastRuns(place, tenant_id, folder, {**fields, "at_once": at_once, "tenant": tenant}, out)

    def report(
        runs: list[Json], left_out: Sequence[str] = (), client: Client | None = None
    ) -> None:
        try:
            if out:
                title = folder.resolve().name + (" (incomplete)" if left_out else "")
                rows = [*runs, *map(reports.not_investigated, left_out)]
                reports.write(out, rows, title, client)
        finally:
            # Afterwards, because a reader such as `head` may close the pipe and end this command.
            if as_json:
                print_json(runs)
            elif runs:
                show_decisions(runs)
                where = f"--tenant {tenant_id}" + (f" --home {home}" if home else "")
                say(f"The runs, with their drafts: casewright runs list {where}", "dim")
        if out:
            note(f"The report is in {out}")

    def work(client: Client, database: str) -> list[Json]:
        # A tenant of its own mirrors the folder. A named one may hold other cases, which stay.
        imported = upload_desk(client, folder, replace=tenant is None)
        case_ids, standing = imported["case_ids"], last.find(database)
        reused = {} if fresh else {run["case_id"]: run for run in standing}
        batch = Investigations(client, [each for each in case_ids if each not in reused])

        def ended() -> list[Json]:
            runs = reused | {run["case_id"]: run for run in batch.runs}
            return [runs[each] for each in case_ids if each in runs]

        _say_reused(list(reused.values()), len(case_ids))
        try:
            batch.run(fields, at_once, place.full_disk)
        except (KeyboardInterrupt, Failure, CasewrightError):
            # With nothing to show, an earlier report is worth more than a new one.
            if done := {run["case_id"] for run in ended()}:
                report(ended(), [each for each in case_ids if each not in done])
                note(f"Stopped early: {len(done):,} of {len(case_ids):,} cases were investigated.")
            raise
        try:
            last.keep(database, imported, ended())
        finally:
            report(ended(), client=client)
        return ended()

    # Pictures of pages need the services, and a report in the folder must not overwrite the desk.
    quick = folder.is_dir() and not (out and (reports.shows_pages(out) or holds(folder, out)))
    runs = last.whole() if quick and not fresh else None
    inputs = {} if runs else desk_files(folder)[1]  # Refuse a wrong folder before anything starts.
    if out:
        reports.check_target(out, inputs.values())
    if runs:
        _say_reused(runs, len(runs))
        report(runs)
        return
    last.before_import()
    with (
        connection.home_stack(place, "to_work") as stack,
        connection.client_of(place, stack, tenant_id) as client,
    ):
        runs = work(client, stack.database)
    _warn_of(runs, folder)


def _warn_of(runs: Sequence[Json], folder: Path) -> None:
    for reason, count in Counter(run["fallback"] for run in runs if run["fallback"]).most_common(3):
        note(f"Warning: {count} runs gave up on a model. {reason}")
    if not runs:
        note(f"{folder} holds no cases.")
    if unfinished := sum(run["status"] == "RETRYABLE_ERROR" for run in runs):
        raise Failure(f"{unfinished} runs could not finish. Their rows say why.")


def _say_reused(runs: Sequence[Json], cases: int) -> None:
    if runs:
        note(
            f"Nothing has changed: reused the results of {len(runs):,} of {cases:,} cases. "
            "--fresh investigates them again."
        )


@with_client_options
def import_folder(
    options: ClientOptions,
    folder: Folder,
    replace: Annotated[
        bool, typer.Option("--replace", help="Also remove what the folder no longer holds.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only print what would change.")
    ] = False,
    start: Annotated[
        bool, typer.Option("--investigate", help="Start the cases that are new or changed.")
    ] = False,
    send: Annotated[
        bool,
        typer.Option("--send-after-approval", help="With --investigate: put letters forward."),
    ] = False,
) -> None:
    """Import a desk folder into a running stack, whole or not at all."""
    if send and not start:
        raise BadUsage("--send-after-approval needs --investigate.")
    desk_files(folder)
    with options.connect("running", may_create_tenant=True) as client:
        imported = upload_desk(client, folder, replace=replace, dry_run=dry_run)
        try:
            if start and not dry_run:
                imported["run_ids"] = _start(client, imported["cases"], send)
        finally:
            if options.as_json:
                print_json([imported])
            else:
                show_changes(ChangeSet.model_validate(imported))
    if start and not options.as_json:
        did = "Would start" if dry_run else "Started"
        say(f"{did} the {len(imported['cases']):,} cases that are new or changed.")


def _start(client: Client, cases: Sequence[Json], send: bool) -> list[str]:
    run_ids: list[str] = []
    for first in range(0, len(cases), CASES_AT_ONCE):
        versions = {each["case_id"]: each["version"] for each in cases[first:][:CASES_AT_ONCE]}
        body = {
            "case_ids": list(versions),
            "unless_seen": versions,
            "notification_action": "send_after_approval" if send else "draft",
        }
        headers = {"Idempotency-Key": f"import-{digest(body)}"}
        try:
            runs = client.call("POST", "api", "/v1/investigations", json=body, headers=headers)
        except CasewrightError as failure:
            left = f"{len(cases) - first:,} of the new or changed cases were not started"
            raise Failure(f"{failure}\nThe import is stored, but {left}. Use `submit`.") from None
        run_ids += [run["run_id"] for run in runs["items"]]
    return run_ids


@with_client_options
def remove_samples(options: ClientOptions) -> None:
    """Remove the sample cases that `up` and `demo` bring. A case that was changed stays."""
    with options.connect("running") as client:
        removed = client.call("DELETE", "gateway", "/v1/samples")
    if options.as_json:
        print_json([removed])
    else:
        say(f"Removed {len(removed['case_ids'])} sample cases.")


def own_tenant(folder: Path) -> str:
    """The same for the same folder, so that versions count on and nothing is stored twice."""
    path = folder.resolve()
    name = re.sub(r"[^a-z0-9]+", "-", path.name.lower())[:40].strip("-") or "desk"
    return f"{name}-{sha256(os.fsencode(path))[:8]}"
