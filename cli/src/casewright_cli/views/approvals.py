"""Approvals as a reviewer reads them."""

import json
from collections.abc import Sequence

from casewright_cli.views import teams
from casewright_cli.views.output import out, plain, say, table
from casewright_cli.views.runs import minute, show_letter, show_result
from casewright_contracts.effects import MAIL
from casewright_contracts.values import Json


def show_list(approvals: Sequence[Json]) -> None:
    rows = table("Approval", "Case", "Status", "Action", "Expires (UTC)")
    for each in approvals:
        rows.add_row(
            each["approval_id"],
            plain(each["case_id"]),
            each["status"],
            plain(each["action"]["type"]),
            minute(each["expires_at"]),
        )
    out.print(rows if approvals else "No approvals.")


def show_approval(approval: Json) -> None:
    say(f"Approval {approval['approval_id']}, case {approval['case_id']}", "bold")
    by = f" by {approval['reviewer']}" if approval["reviewer"] else ""
    say(f"{approval['status'].capitalize()}{by}. Deadline {minute(approval['expires_at'])} UTC.")
    if team := approval["result"].get("team"):
        teams.show_tree(team["agents"])
    show_result(approval["result"])
    for earlier in approval["earlier_rejections"]:
        say(f"Rejected before by {earlier['reviewer']}: {earlier['reason'] or 'no reason'}", "red")
    action, arguments = approval["action"], approval["action"]["arguments"]
    if action["channel"] == MAIL:
        head = f"To: {arguments['to']}\nSubject: {arguments['subject']}"
        show_letter(action["type"], head, arguments["body"])
    else:
        show_letter(action["type"], action["channel"], json.dumps(arguments, indent=2))
    say(f"Digest {approval['digest']}", "dim")
