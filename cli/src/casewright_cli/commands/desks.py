"""`investigate` and `import`: commands that take a desk folder."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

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
from casewright_cli.failure import Failure
from casewright_cli.folders import desk_files, upload_desk
from casewright_cli.investigating import Batch
from casewright_cli.stack import reach
from casewright_cli.stack.home import Home
from casewright_cli.staffing import request_fields
from casewright_cli.views.output import note, print_json, say
from casewright_cli.views.runs import show_decisions
from casewright_contracts.values import Json, sha256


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
    tenant: Tenant = None,
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """Import a desk folder and investigate each of its cases. Nothing is sent."""
    _, inputs = desk_files(folder)  # Refuse a wrong folder before anything is started.
    fields = request_fields(mode.value, model, agent_models)
    if out:
        reports.check_target(out, inputs.values())
    place, tenant_id = Home(home), tenant or own_tenant(folder)

    def report(runs: list[Json], left_out: Sequence[str] = ()) -> None:
        try:
            if out:
                title = folder.resolve().name + (" (incomplete)" if left_out else "")
                rows = [*runs, *map(reports.not_investigated, left_out)]
                reports.write(out, rows, title, None if left_out else client)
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

    with (
        reach.home_stack(place, "to_work") as stack,
        reach.client_of(place, stack, tenant_id) as client,
    ):
        # A tenant of its own mirrors the folder. A named one may hold other cases, which stay.
        case_ids = upload_desk(client, folder, replace=tenant is None)["case_ids"]
        batch = Batch(client, case_ids)
        try:
            batch.run(fields, at_once, place.full_disk)
        except (KeyboardInterrupt, Failure):
            # With nothing to show, an earlier report is worth more than a new one.
            if done := {run["case_id"] for run in batch.runs}:
                report(batch.runs, [each for each in case_ids if each not in done])
                note(f"Stopped early: {len(done):,} of {len(case_ids):,} cases were investigated.")
            raise
        runs = batch.runs
        report(runs)
    for reason, count in Counter(run["fallback"] for run in runs if run["fallback"]).most_common(3):
        note(f"Warning: {count} runs gave up on a model. {reason}")
    if not runs:
        note(f"{folder} holds no cases.")
    if unfinished := sum(run["status"] == "RETRYABLE_ERROR" for run in runs):
        raise Failure(f"{unfinished} runs could not finish. Their rows say why.")


@with_client_options
def import_folder(
    options: ClientOptions,
    folder: Folder,
    replace: Annotated[
        bool, typer.Option("--replace", help="Also remove what the folder no longer holds.")
    ] = False,
) -> None:
    """Import a desk folder into a running stack, whole or not at all."""
    desk_files(folder)
    with options.connect("running", may_create_tenant=True) as client:
        imported = upload_desk(client, folder, replace=replace)
    if options.as_json:
        print_json([imported])
    else:
        counts = (
            f"{imported[name]} {name}" for name in ("created", "changed", "unchanged", "removed")
        )
        say(f"Imported {len(imported['case_ids'])} cases: {', '.join(counts)}.")
        if shared := imported["shared_records_changed"]:
            say(f"{shared} shared records, such as policies or the contract, are new or changed.")


def own_tenant(folder: Path) -> str:
    """The same for the same folder, so that versions count on and nothing is stored twice."""
    path = folder.resolve()
    name = re.sub(r"[^a-z0-9]+", "-", path.name.lower())[:40].strip("-") or "desk"
    return f"{name}-{sha256(os.fsencode(path))[:8]}"
