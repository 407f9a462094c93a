"""`approvals`: reviewing from the command line."""

import getpass
from itertools import islice
from typing import Annotated

import typer

from casewright_cli.client import Client, segment
from casewright_cli.commands.client_options import ClientOptions, with_client_options
from casewright_cli.commands.options import Most
from casewright_cli.views import approvals as view
from casewright_cli.views.output import print_json, say

app = typer.Typer(help="Review the actions that wait for a person.", no_args_is_help=True)

Reviewer = Annotated[str | None, typer.Option(help="Who decides. By default, your login name.")]
Digest = Annotated[
    str | None, typer.Option(help="Decide only if the action has this digest, as `show` gave it.")
]


@app.command("list")
@with_client_options
def list_approvals(
    options: ClientOptions,
    status: Annotated[
        str, typer.Option(help="pending, approved, rejected, expired, stale or all.")
    ] = "pending",
    limit: Most = 100,
) -> None:
    """List approvals, newest first."""
    with options.connect("to_read") as client:
        found = client.items(
            "approval", "/v1/approvals", status=None if status == "all" else status
        )
        approvals = list(islice(found, limit))
    if options.as_json:
        print_json(approvals)
    else:
        view.show_list(approvals)


@app.command()
@with_client_options
def show(
    options: ClientOptions,
    approval_id: str,
) -> None:
    """Show the exact action, and the evidence behind it."""
    with options.connect("to_read") as client:
        approval = client.get("approval", f"/v1/approvals/{segment(approval_id)}")
    if options.as_json:
        print_json([approval])
    else:
        view.show_approval(approval)


@app.command()
@with_client_options
def approve(
    options: ClientOptions,
    approval_id: str,
    reason: Annotated[str | None, typer.Option(help="A comment for the ledger.")] = None,
    reviewer: Reviewer = None,
    digest: Digest = None,
) -> None:
    """Approve an action. The gateway then carries it out."""
    with options.connect("running") as client:
        _decide(client, approval_id, "approve", reviewer, reason, digest, options.as_json)


@app.command()
@with_client_options
def reject(
    options: ClientOptions,
    approval_id: str,
    reason: Annotated[str | None, typer.Option(help="Shown to whoever reviews it next.")] = None,
    reviewer: Reviewer = None,
    digest: Digest = None,
) -> None:
    """Reject an action. Nothing is sent, and the run is escalated."""
    with options.connect("running") as client:
        _decide(client, approval_id, "reject", reviewer, reason, digest, options.as_json)


def _decide(
    client: Client,
    approval_id: str,
    decision: str,
    reviewer: str | None,
    reason: str | None,
    digest: str | None,
    as_json: bool,
) -> None:
    path = f"/v1/approvals/{segment(approval_id)}"
    body = {
        "decision": decision,
        "digest": digest or client.get("approval", path)["digest"],
        "reviewer": reviewer or getpass.getuser(),
        "reason": reason,
    }
    approval = client.call("POST", "approval", f"{path}/decision", json=body)
    if as_json:
        print_json([approval])
    else:
        say(f"{approval_id} is {approval['status']}.")
        say(f"What follows: casewright runs show {approval['run_id']}", "dim")
