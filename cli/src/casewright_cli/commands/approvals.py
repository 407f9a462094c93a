"""`approvals`: reviewing from the command line."""

import getpass
from itertools import islice
from typing import Annotated

import typer

from casewright_cli.client import Client, segment
from casewright_cli.commands.options import ApiKey, AsJson, HomeDir, Most, Tenant, Url
from casewright_cli.stack import reach
from casewright_cli.stack.home import Home
from casewright_cli.views import approvals as view
from casewright_cli.views.output import print_json, say

app = typer.Typer(help="Review the actions that wait for a person.", no_args_is_help=True)

Reviewer = Annotated[str | None, typer.Option(help="Who decides. By default, your login name.")]
Digest = Annotated[
    str | None, typer.Option(help="Decide only if the action has this digest, as `show` gave it.")
]


@app.command("list")
def list_approvals(
    status: Annotated[
        str, typer.Option(help="pending, approved, rejected, expired, stale or all.")
    ] = "pending",
    limit: Most = 100,
    tenant: Tenant = None,
    url: Url = None,
    api_key: ApiKey = None,
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """List approvals, newest first."""
    with reach.connect(Home(home), url, api_key, tenant, "to_read") as client:
        found = client.items(
            "approval", "/v1/approvals", status=None if status == "all" else status
        )
        approvals = list(islice(found, limit))
    if as_json:
        print_json(approvals)
    else:
        view.show_list(approvals)


@app.command()
def show(
    approval_id: str,
    tenant: Tenant = None,
    url: Url = None,
    api_key: ApiKey = None,
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """Show the exact action, and the evidence behind it."""
    with reach.connect(Home(home), url, api_key, tenant, "to_read") as client:
        approval = client.get("approval", f"/v1/approvals/{segment(approval_id)}")
    if as_json:
        print_json([approval])
    else:
        view.show_approval(approval)


@app.command()
def approve(
    approval_id: str,
    reason: Annotated[str | None, typer.Option(help="A comment for the ledger.")] = None,
    reviewer: Reviewer = None,
    digest: Digest = None,
    tenant: Tenant = None,
    url: Url = None,
    api_key: ApiKey = None,
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """Approve an action. The gateway then carries it out."""
    with reach.connect(Home(home), url, api_key, tenant, "running") as client:
        _decide(client, approval_id, "approve", reviewer, reason, digest, as_json)


@app.command()
def reject(
    approval_id: str,
    reason: Annotated[str | None, typer.Option(help="Shown to whoever reviews it next.")] = None,
    reviewer: Reviewer = None,
    digest: Digest = None,
    tenant: Tenant = None,
    url: Url = None,
    api_key: ApiKey = None,
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """Reject an action. Nothing is sent, and the run is escalated."""
    with reach.connect(Home(home), url, api_key, tenant, "running") as client:
        _decide(client, approval_id, "reject", reviewer, reason, digest, as_json)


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
