"""`investigate` and `import`: commands that take a desk folder."""

import os
import re
from collections import Counter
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
from casewright_cli.investigating import investigate_all
from casewright_cli.stack import reach
from casewright_cli.stack.home import Home
from casewright_cli.staffing import request_fields
from casewright_cli.views.output import note, print_json, say
from casewright_cli.views.runs import show_decisions
from casewright_contracts.values import sha256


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
    with (
        reach.home_stack(place, "to_work") as stack,
        reach.client_of(place, stack, tenant_id) as client,
    ):
        # A tenant of its own mirrors the folder. A named one may hold other cases, which stay.
        imported = upload_desk(client, folder, replace=tenant is None)
        runs = investigate_all(client, imported["case_ids"], fields, at_once)
    if as_json:
        print_json(runs)
    elif runs:
        show_decisions(runs)
        where = f" --home {home}" if home else ""
        say(f"The runs, with their drafts: casewright runs list --tenant {tenant_id}{where}", "dim")
    if out:
        reports.write(out, runs, title=folder.resolve().name)
        note(f"The report is in {out}")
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
