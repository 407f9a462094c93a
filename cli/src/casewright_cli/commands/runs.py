"""`submit` and `runs`."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from itertools import islice
from typing import Annotated

import typer

from casewright.client import Client, segment
from casewright_cli.commands.client_options import ClientOptions, with_client_options
from casewright_cli.commands.options import (
    AgentModels,
    Mode,
    Model,
    ModeOption,
    Most,
)
from casewright_cli.commands.planner_options import request_fields
from casewright_cli.failure import BadUsage
from casewright_cli.stack import connection
from casewright_cli.stack.home import Home
from casewright_cli.views import runs as view
from casewright_cli.views.output import note, print_json, say
from casewright_contracts.runs import Status
from casewright_contracts.values import Json

app = typer.Typer(help="List, show, cancel and resume runs.", no_args_is_help=True)


class Outcome(StrEnum):
    delivered = "delivered"
    failed = "failed"


@with_client_options
def submit(
    options: ClientOptions,
    case_id: str,
    send_after_approval: Annotated[
        bool, typer.Option("--send-after-approval", help="Put the draft forward for approval.")
    ] = False,
    mode: ModeOption = Mode.workflow,
    model: Model = None,
    agent_models: AgentModels = None,
    wait: Annotated[bool, typer.Option(help="Wait until the run stops or needs a person.")] = True,
    idempotency_key: Annotated[
        str | None, typer.Option(help="The same key gives the same run.")
    ] = None,
) -> None:
    """Investigate one case on a running stack."""
    body = {
        **request_fields(mode.value, model, agent_models),
        "notification_action": "send_after_approval" if send_after_approval else "draft",
    }
    key = idempotency_key or uuid.uuid4().hex
    if not (key.isascii() and key.isprintable()):
        raise BadUsage("--idempotency-key travels in a header, so it must be plain ASCII.")
    headers = {"Idempotency-Key": key, **({} if wait else {"Prefer": "respond-async"})}
    path = f"/v1/cases/{segment(case_id)}/investigations"
    with options.connect("running") as client:
        run = client.call("POST", "api", path, json=body, headers=headers)
        if wait and run["status"] == Status.RUNNING:
            note(f"Run {run['run_id']} is still at work. Ctrl-C ends the wait, not the run.")
        while wait and run["status"] == Status.RUNNING:
            time.sleep(1)
            run = client.call("POST", "api", path, json=body, headers=headers)
    _show(run, options)


@app.command("list")
@with_client_options
def list_runs(
    options: ClientOptions,
    case_id: Annotated[str | None, typer.Option("--case-id", "--case")] = None,
    status: Annotated[Status | None, typer.Option(case_sensitive=False)] = None,
    limit: Most = 100,
) -> None:
    """List runs, newest first."""
    with options.connect("to_read") as client:
        runs = list(islice(client.items("api", "/v1/runs", case_id=case_id, status=status), limit))
    if options.as_json:
        print_json(runs)
    else:
        view.show_list(runs)
        if not (runs or options.tenant or options.url or options.api_key):
            note(
                "`investigate` keeps each folder's runs in a tenant of its own. Add --tenant; "
                f"`casewright keys list{options.same_stack}` shows the names."
            )


@app.command()
@with_client_options
def show(
    options: ClientOptions,
    run_id: str,
) -> None:
    """Tell the story of a run, with its result and its Jaeger link."""
    with _client_for(run_id, options, "to_read") as client:
        run = client.get("api", f"/v1/runs/{segment(run_id)}")
        ledger = list(client.items("api", f"/v1/runs/{segment(run_id)}/ledger"))
        jaeger = client.get("api", "/v1/services")["jaeger"]
    link = f"{jaeger}/trace/{run['trace_id']}" if jaeger else None
    if options.as_json:
        print_json([{**run, "trace_url": link, "ledger": ledger}])
        return
    view.show_run(run, ledger, options.same_stack)
    say()
    view.show_story(ledger)
    say(f"\nTrace: {link or run['trace_id'] + ' (runs made under `casewright up` show in Jaeger)'}")


@app.command()
@with_client_options
def cancel(
    options: ClientOptions,
    run_id: str,
) -> None:
    """Cancel a run. This stops every effect that has not passed its point of no return."""
    with _client_for(run_id, options, "running") as client:
        run = client.call("POST", "api", f"/v1/runs/{segment(run_id)}/cancel")
    _show(run, options)
    if run["status"] != Status.CANCELLED:
        note("Nothing more is sent. The gateway has yet to say whether anything had gone out.")


@app.command()
@with_client_options
def resume(
    options: ClientOptions,
    run_id: str,
    outcome: Annotated[Outcome | None, typer.Option(help="Settle an unknown effect.")] = None,
    approval_id: Annotated[str | None, typer.Option(help="Which effect, if several.")] = None,
    budget: Annotated[
        list[str] | None, typer.Option(metavar="NAME=TOTAL", help="Such as tool_calls=20.")
    ] = None,
) -> None:
    """Go on after an error, a spent budget or a lifted stop, or settle an unknown effect."""
    budgets = dict(each.partition("=")[::2] for each in budget or ())
    body = {"outcome": outcome, "approval_id": approval_id, "budgets": budgets or None}
    with _client_for(run_id, options, "running") as client:
        run = client.call("POST", "api", f"/v1/runs/{segment(run_id)}/resume", json=body)
    _show(run, options)


@contextmanager
def _client_for(run_id: str, options: ClientOptions, need: connection.Need) -> Iterator[Client]:
    """The home's owner need not say which tenant a run is in."""
    place = Home(options.home)
    if options.url or options.api_key or options.tenant:
        with options.connect(need) as client:
            yield client
        return
    from casewright_cli.stack.admin import ask
    from casewright_orchestrator.storage.queries import tenant_of

    with connection.home_stack(place, need) as stack:
        tenant = ask(stack.database, "orchestrator", lambda db: tenant_of(db, segment(run_id)))
        with connection.client_of(place, stack, tenant) as client:
            yield client


def _show(run: Json, options: ClientOptions) -> None:
    if options.as_json:
        print_json([run])
    else:
        view.show_run(run, same_stack=options.same_stack)
