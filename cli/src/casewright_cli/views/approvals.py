"""Approvals as a reviewer reads them."""

import json
from collections.abc import Sequence

from casewright_cli.views import teams
from casewright_cli.views.output import out, plain, say, table
from casewright_cli.views.runs import minute, show_letter, show_result
from casewright_contracts.effects import MAIL, TOOL
from casewright_contracts.letterheads import Address
from casewright_contracts.values import Json


def show_list(approvals: Sequence[Json]) -> None:
    rows = table("Approval", "Case", "Status", "Action", "Risk", "Expires (UTC)")
    for each in approvals:
        rows.add_row(
            each["approval_id"],
            plain(each["case_id"]),
            plain(_standing(each)),
            plain(each["action"]["type"]),
            plain(_risk(each)),
            minute(each["expires_at"]),
        )
    out.print(rows if approvals else "No approvals.")


def show_approval(approval: Json) -> None:
    say(f"Approval {approval['approval_id']}, case {approval['case_id']}", "bold")
    by = f" by {approval['reviewer']}" if approval["reviewer"] else ""
    standing = _standing(approval).capitalize()
    if approval["replaced_by"]:
        say(f"Replaced by its edit, {approval['replaced_by']}.")
    else:
        say(f"{standing}{by}. Deadline {minute(approval['expires_at'])} UTC.")
    if approval["replaces"]:
        say(f"An edit of {approval['replaces']}, by {approval['edited_by']}.")
    say(f"Risk: {_risk(approval)}")
    if stake := approval["at_stake"]:
        say(f"At stake: {stake['amount']} {stake['currency'] or ''}")
    for vote in approval["votes"]:
        void = "" if vote["counts"] else " (no longer counts)"
        reason = f": {vote['reason']}" if vote["reason"] else ""
        say(f"{minute(vote['at'])} UTC, {vote['reviewer']} {vote['outcome']}{void}{reason}")
    if team := approval["result"].get("team"):
        teams.show_tree(team["agents"])
    show_result(approval["result"])
    if approval["action"]["channel"] == TOOL:
        _show_grounds(approval["result"])
    for earlier in approval["earlier_rejections"]:
        say(f"Rejected before by {earlier['reviewer']}: {earlier['reason'] or 'no reason'}", "red")
    action, arguments = approval["action"], approval["action"]["arguments"]
    if action["channel"] == MAIL:
        named = {"From": arguments.get("sender"), "Reply-To": arguments.get("reply_to")}
        head = "".join(f"{name}: {Address(**each)}\n" for name, each in named.items() if each)
        head += f"To: {arguments['to']}\nSubject: {arguments['subject']}"
        show_letter(action["type"], head, arguments["body"])
    else:
        show_letter(action["type"], action["channel"], json.dumps(arguments, indent=2))
    say(f"Digest {approval['digest']}", "dim")


def _show_grounds(grounds: Json) -> None:
    say(f"Prompt: {grounds.get('prompt')}")
    for call in grounds.get("earlier_calls", ()):
        say(f"  {call}", "dim")
    if words := grounds.get("the_model_says"):
        say(f"The model says: {words}")


def show_outcome(approval: Json, same_stack: str) -> None:
    if approval["replaces"]:
        say(f"{approval['approval_id']} takes the place of {approval['replaces']}.")
    say(f"{approval['approval_id']} is {_standing(approval)}.")
    if approval["status"] != "pending":
        say(f"What follows: casewright runs show {approval['run_id']}{same_stack}", "dim")


def show_outcomes(outcomes: Sequence[Json]) -> None:
    for each in outcomes:
        if each["status"]:
            say(f"{each['approval_id']} is {each['status']}.")
        else:
            say(f"{each['approval_id']} was refused. {each['code']}: {each['detail']}", "red")


def _risk(approval: Json) -> str:
    return str(approval["risk"]).replace("_", " ")


def _standing(approval: Json) -> str:
    if approval["replaced_by"]:
        return "replaced by its edit"
    parts = [approval["status"]]
    if approval["status"] == "pending" and (needed := approval["votes_needed"]) > 1:
        parts.append(f"{sum(vote['counts'] for vote in approval['votes'])} of {needed} votes")
    if approval["escalated"]:
        parts.append("escalated")
    return ", ".join(parts)
