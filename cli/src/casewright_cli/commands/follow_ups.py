"""`cases`: how investigated cases stand, and their deadlines."""

from collections.abc import Sequence
from datetime import datetime
from itertools import islice
from typing import Annotated

import typer

from casewright_cli.client import segment
from casewright_cli.commands.client_options import ClientOptions, with_client_options
from casewright_cli.commands.options import Most
from casewright_cli.failure import BadUsage
from casewright_cli.views.output import out, plain, print_json, table
from casewright_cli.views.runs import in_words, minute
from casewright_contracts.values import Json

app = typer.Typer(help="See what cases await, and set deadlines.", no_args_is_help=True)


@app.command("list")
@with_client_options
def list_cases(
    options: ClientOptions,
    overdue: Annotated[bool, typer.Option("--overdue", help="Only past their deadline.")] = False,
    limit: Most = 100,
) -> None:
    """List the investigated cases, oldest first."""
    with options.connect("to_read") as client:
        cases = list(islice(client.items("api", "/v1/follow-ups", overdue=overdue or None), limit))
    _show(cases, options.as_json, "No case is overdue." if overdue else "No case is investigated.")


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


def _show(cases: Sequence[Json], as_json: bool, if_none: str = "") -> None:
    if as_json:
        print_json(cases)
        return
    rows = table("Case", "Decision", "Awaited", "Reminded", "Next reminder", "Deadline (UTC)")
    for case in cases:
        due = minute(case["deadline"] or "")
        rows.add_row(
            plain(case["case_id"]),
            plain(in_words("being checked" if case["checking"] else case["decision"] or "")),
            plain("; ".join(case["awaited"])),
            plain(case["reminders_sent"]),
            plain(minute(case["next_reminder_at"] or "")),
            plain(f"{due}, overdue", "red") if case["overdue"] else plain(due),
        )
    out.print(rows if cases else if_none)
