"""`cases`: how cases stand, and what a handler does about them."""

import uuid
from collections.abc import Sequence
from datetime import datetime
from itertools import islice
from typing import Annotated

import typer
from rich.text import Text

from casewright.client import segment
from casewright_cli.commands.client_options import ClientOptions, with_client_options
from casewright_cli.commands.options import Most
from casewright_cli.failure import BadUsage, Failure
from casewright_cli.views.output import out, plain, print_json, table
from casewright_cli.views.runs import minute
from casewright_contracts.follow_ups import State
from casewright_contracts.narration import in_words
from casewright_contracts.rulings import Kind
from casewright_contracts.values import Json

app = typer.Typer(
    help="See how cases stand, rule on them, and write to customers.", no_args_is_help=True
)


@app.command("list")
@with_client_options
def list_cases(
    options: ClientOptions,
    overdue: Annotated[bool, typer.Option("--overdue", help="Only past their deadline.")] = False,
    state: Annotated[State | None, typer.Option(help="Only in this state.")] = None,
    search: Annotated[str | None, typer.Option(help="A part of the name or the id.")] = None,
    assignee: Annotated[str | None, typer.Option(help="Only this handler's.")] = None,
    team: Annotated[str | None, typer.Option(help="This team's list, the urgent first.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Also the uninvestigated.")] = False,
    limit: Most = 100,
) -> None:
    """List the investigated cases, or those that fit, oldest first."""
    wanted = {"overdue": overdue, "state": state, "q": search, "assignee": assignee, "all": every}
    given = {name: value for name, value in (wanted | {"team": team}).items() if value}
    with options.connect("to_read") as client:
        cases = list(islice(client.items("api", "/v1/follow-ups", **given), limit))
    if_none = "No case fits." if given else "No case is investigated."
    _show(cases, options.as_json, "No case is overdue." if overdue else if_none)


@app.command()
@with_client_options
def rule(
    options: ClientOptions,
    case_id: str,
    kind: Kind,
    reason: Annotated[str, typer.Option(help="Why, for the record.")],
    document: Annotated[str | None, typer.Option(help="To accept, refuse or waive.")] = None,
    message: Annotated[str | None, typer.Option(help="What a letter says of a refusal.")] = None,
    field: Annotated[str | None, typer.Option(help="For set_field.")] = None,
    value: Annotated[str | None, typer.Option(help="For set_field.")] = None,
    other_case: Annotated[str | None, typer.Option(help="That it repeats, or does not.")] = None,
    undoes: Annotated[int | None, typer.Option(help="The number of the ruling to undo.")] = None,
) -> None:
    """Rule on a case, which then goes on by itself."""
    body = {"kind": kind, "reason": reason, "document": document, "message": message}
    body |= {"field": field, "value": value, "other_case": other_case}
    with options.connect("to_read") as client:
        made = client.call(
            "POST",
            "gateway",
            "/v1/rulings",
            params={"case_id": case_id},
            json={**body, "undoes": undoes},
        )
    _show_rulings(made, options.as_json)


@app.command()
@with_client_options
def rulings(options: ClientOptions, case_id: str) -> None:
    """List a case's rulings."""
    with options.connect("to_read") as client:
        _show_rulings(client.get("gateway", "/v1/rulings", case_id=case_id), options.as_json)


@app.command()
@with_client_options
def write(
    options: ClientOptions,
    case_id: str,
    subject: Annotated[str, typer.Option()],
    body: Annotated[typer.FileText, typer.Option(encoding="utf-8", help="A text file, or -.")],
) -> None:
    """Put a letter of your own to the case's customer forward for approval."""
    with options.connect("to_read") as client:
        run = client.call(
            "POST",
            "api",
            f"/v1/cases/{segment(case_id)}/letters",
            headers={"Idempotency-Key": uuid.uuid4().hex},
            json={"subject": subject, "body": body.read()},
        )
    _show_put_forward(run, "letter", options.as_json)


@app.command()
@with_client_options
def act(
    options: ClientOptions,
    case_id: str,
    action: Annotated[str | None, typer.Argument(help="Without it, they are listed.")] = None,
    fields: Annotated[list[str] | None, typer.Argument(help="Each as NAME=VALUE.")] = None,
) -> None:
    """Put an action of your own, such as a refund, forward for approval."""
    path = f"/v1/cases/{segment(case_id)}/actions"
    if not all("=" in each for each in fields or ()):
        raise BadUsage("Give each field as NAME=VALUE, such as amount=12.50.")
    with options.connect("to_read") as client:
        if action is None:
            _show_actions(client.get("api", path)["items"], options.as_json)
            return
        given = dict(each.split("=", 1) for each in fields or ())
        asked = {"action": action, "fields": given, "request_id": uuid.uuid4().hex}
        run = client.call("POST", "api", path, json=asked)
    _show_put_forward(run, "action", options.as_json)


def _show_actions(actions: Sequence[Json], as_json: bool) -> None:
    if as_json:
        print_json(actions)
        return
    for action in actions:
        names = (f"{f['name']}=" if f["required"] else f"[{f['name']}=]" for f in action["fields"])
        out.print(plain(f"{action['label']}: {action['name']} {' '.join(names)}"))
    if not actions:
        out.print("This case's pack offers no actions.")


def _show_put_forward(run: Json, what: str, as_json: bool) -> None:
    if run["stop_reason"] and not (run["effects"] or run["repeats"]):
        raise Failure(f"The {what} was not put forward. {run['stop_detail']}")
    if as_json:
        print_json([run])
    else:
        out.print(plain(run["stop_detail"] or f"The {what} waits for approval: {run['run_id']}"))


@app.command()
@with_client_options
def assign(
    options: ClientOptions,
    case_id: str,
    handler: Annotated[str | None, typer.Argument(help="A login. Without it, nobody.")] = None,
) -> None:
    """Say whose case it is."""
    path = f"/v1/follow-ups/{segment(case_id)}/assignee"
    with options.connect("to_read") as client:
        case = client.call("PUT", "api", path, json={"to": handler and handler.casefold()})
    _show([case], options.as_json)


@app.command()
@with_client_options
def deadline(
    options: ClientOptions,
    case_id: str,
    on: Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Its last day.")] = None,
    days: Annotated[int | None, typer.Option(help="Calendar days from today.")] = None,
    working_days: Annotated[int | None, typer.Option(help="Working days from today.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Go by the desk's default.")] = False,
) -> None:
    """Give a case a deadline of its own."""
    if sum(each is not None for each in (on, days, working_days)) + clear != 1:
        raise BadUsage("Give one of --on, --days, --working-days and --clear.")
    body = {
        "on": on.date().isoformat() if on else None,
        "days": working_days if days is None else days,
        "working_days": working_days is not None,
    }
    with options.connect("to_read") as client:
        case = client.call("PUT", "api", f"/v1/follow-ups/{segment(case_id)}/deadline", json=body)
    _show([case], options.as_json)


@app.command()
@with_client_options
def webhook(
    options: ClientOptions,
    to: Annotated[
        str | None, typer.Argument(metavar="[URL]", help="Without it, show how it goes.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Post no more.")] = False,
    secret: Annotated[bool, typer.Option("--secret", help="Print only its secret.")] = False,
) -> None:
    """Have each change of a case's state posted to a URL. Needs the role admin."""
    if to and remove:
        raise BadUsage("Give either a URL or --remove.")
    with options.connect("to_read") as client:
        hook = client.set_state_webhook(to) if to or remove else client.get_state_webhook()
    if options.as_json:
        print_json([hook.model_dump(mode="json")])
    elif secret and hook.secret:
        print(hook.secret)
    elif hook.url is None:
        if secret:
            raise Failure("The tenant has no state web hook. Give its URL first.")
        out.print(plain("The tenant has no state web hook."))
    else:
        out.print(plain(f"Changes of state are posted to {hook.url}. Waiting: {hook.waiting:,}."))
        if hook.fault:
            out.print(plain(f"It has failed since {hook.failing_since:%F %R} UTC: {hook.fault}."))


def _show(cases: Sequence[Json], as_json: bool, if_none: str = "") -> None:
    if as_json:
        print_json(cases)
        return
    if cases and all(case["triage"] for case in cases):
        _show_triaged(cases)
        return
    rows = table(
        *("Case", "Name", "State", "Decision", "Waits for", "Handler"),
        *("Reminded", "Next reminder", "Deadline (UTC)"),
    )
    for case in cases:
        rows.add_row(
            plain(case["case_id"]),
            plain(case["name"] or ""),
            plain(in_words(case["state"])),
            plain(in_words(case["decision"] or "")),
            plain(" ".join(i["text"] for i in case["open_items"]) or "; ".join(case["awaited"])),
            plain(case["assignee"] or ""),
            plain(case["reminders_sent"]),
            plain(minute(case["next_reminder_at"] or "")),
            _deadline(case),
        )
    out.print(rows if cases else if_none)


def _show_triaged(cases: Sequence[Json]) -> None:
    rows = table("Case", "Name", "State", "Team", "Urgent", "About", "Handler", "Deadline (UTC)")
    for case in cases:
        triage = case["triage"]
        rows.add_row(
            plain(case["case_id"]),
            plain(case["name"] or ""),
            plain(in_words(case["state"])),
            plain(triage["team"]),
            plain(", ".join(triage["urgent"]), "red"),
            plain(triage["about"] or triage["subject"] or ""),
            plain(case["assignee"] or ""),
            _deadline(case),
        )
    out.print(rows)


def _deadline(case: Json) -> Text:
    due = minute(case["deadline"] or "")
    return plain(f"{due}, overdue", "red") if case["overdue"] else plain(due)


def _show_rulings(case: Json, as_json: bool) -> None:
    if as_json:
        print_json([case])
        return
    rows = table("Number", "Ruling", "About", "Stands", "By", "When (UTC)", "Why")
    for each in case["rulings"]:
        about = (each[name] for name in ("document", "field", "value", "other_case", "undoes"))
        rows.add_row(
            plain(each["number"]),
            plain(in_words(each["kind"])),
            plain(" ".join(str(part) for part in about if part)),
            plain("yes" if each["number"] in case["in_force"] else ""),
            plain(each["by"]),
            plain(minute(each["at"])),
            plain(each["reason"]),
        )
    out.print(rows if case["rulings"] else "The case has no rulings.")
