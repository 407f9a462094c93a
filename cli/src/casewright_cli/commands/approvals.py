"""`approvals`: reviewing from the command line."""

import getpass
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from casewright.client import Client, segment
from casewright_cli.commands import approval_rules
from casewright_cli.commands.client_options import ClientOptions, with_client_options
from casewright_cli.commands.options import Most
from casewright_cli.failure import BadUsage, Failure
from casewright_cli.views import approvals as view
from casewright_cli.views.output import print_json
from casewright_contracts.effects import MAIL

app = typer.Typer(help="Review the actions that wait for a person.", no_args_is_help=True)
app.add_typer(approval_rules.app, name="rules")

BODY_BYTES_MAX = 60_000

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
        _decide(client, approval_id, "approve", reviewer, reason, digest, options)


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
        _decide(client, approval_id, "reject", reviewer, reason, digest, options)


@app.command()
@with_client_options
def edit(
    options: ClientOptions,
    approval_id: str,
    subject: Annotated[str | None, typer.Option(help="The new subject.")] = None,
    body_file: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="The new body, as UTF-8 text.")
    ] = None,
    reviewer: Reviewer = None,
    digest: Digest = None,
) -> None:
    """Change a mail, and approve the changed one. It passes the gate again."""
    if subject is None and body_file is None:
        raise BadUsage("Say what to change: --subject, --body-file or both.")
    body = _read_body(body_file) if body_file else None
    path = f"/v1/approvals/{segment(approval_id)}"
    with options.connect("running") as client:
        old = client.get("approval", path)
        if old["action"]["channel"] != MAIL:
            raise BadUsage(f"{approval_id} is not a mail. Approve or reject it as it is.")
        letter = old["action"]["arguments"]
        change = {
            "digest": digest or old["digest"],
            "reviewer": reviewer or getpass.getuser(),
            "subject": letter["subject"] if subject is None else subject,
            "body": letter["body"] if body is None else body,
        }
        new = client.call("POST", "approval", f"{path}/edit", json=change)
    if options.as_json:
        print_json([new])
    else:
        view.show_outcome(new, options.same_stack)


@app.command("approve-many")
@with_client_options
def approve_many(
    options: ClientOptions,
    approvals: Annotated[
        list[str], typer.Argument(metavar="ID[:DIGEST]...", help="Up to 100 low-risk mails.")
    ],
    reason: Annotated[str | None, typer.Option(help="A comment for the ledger.")] = None,
    reviewer: Reviewer = None,
) -> None:
    """Approve several low-risk mails. Each stands or falls by itself."""
    with options.connect("running") as client:
        seen = []
        for approval_id, _, digest in (each.partition(":") for each in approvals):
            path = f"/v1/approvals/{segment(approval_id)}"
            digest = digest or client.get("approval", path)["digest"]
            seen.append({"approval_id": approval_id, "digest": digest})
        body = {"approvals": seen, "reviewer": reviewer or getpass.getuser(), "reason": reason}
        outcomes = client.call("POST", "approval", "/v1/approvals/decisions", json=body)["items"]
    if options.as_json:
        print_json(outcomes)
    else:
        view.show_outcomes(outcomes)
    if refused := sum(each["status"] is None for each in outcomes):
        raise Failure(f"{refused} of {len(outcomes)} were refused. The others are recorded.")


def _read_body(path: Path) -> str:
    with path.open("rb") as file:
        content = file.read(BODY_BYTES_MAX + 1)
    if len(content) > BODY_BYTES_MAX:
        raise BadUsage(f"{path} has over {BODY_BYTES_MAX:,} bytes. Shorten the letter.")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise BadUsage(f"{path} is not UTF-8 text. Save it as plain text in UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decide(
    client: Client,
    approval_id: str,
    decision: str,
    reviewer: str | None,
    reason: str | None,
    digest: str | None,
    options: ClientOptions,
) -> None:
    path = f"/v1/approvals/{segment(approval_id)}"
    body = {
        "decision": decision,
        "digest": digest or client.get("approval", path)["digest"],
        "reviewer": reviewer or getpass.getuser(),
        "reason": reason,
    }
    approval = client.call("POST", "approval", f"{path}/decision", json=body)
    if options.as_json:
        print_json([approval])
    else:
        view.show_outcome(approval, options.same_stack)
