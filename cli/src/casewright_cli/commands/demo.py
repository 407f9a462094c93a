"""`demo`: the whole path, from a folder of cases to an approved mail."""

import time
import uuid
from email import message_from_bytes, policy
from pathlib import Path

from casewright_cli.client import Client, segment
from casewright_cli.commands.options import AsJson, HomeDir
from casewright_cli.failure import Failure
from casewright_cli.investigating import investigate_all
from casewright_cli.stack import reach
from casewright_cli.stack.home import Home
from casewright_cli.views.output import print_json, say
from casewright_cli.views.runs import show_decisions, show_letter
from casewright_contracts.values import Json

PACK = "claims"
PATIENCE_SECONDS = 60


def demo(home: HomeDir = None, as_json: AsJson = False) -> None:
    """Investigate the bundled cases, approve one notice, and show it delivered."""
    place = Home(home)
    with reach.home_stack(place, "to_work") as stack, reach.client_of(place, stack, None) as client:
        reach.load_bundled_cases(place, client, PACK)
        runs = investigate_all(client, reach.bundled_case_ids(place, PACK), "workflow")
        drafted = [run for run in runs if run["result"] and run["result"]["draft_notification"]]
        if not drafted:
            raise Failure(
                "The demo's cases were changed, and none needs a notice. Try a new --home."
            )
        sent = _approve_notice(client, drafted[0]["case_id"])
    if as_json:
        print_json([*runs, sent])
        return
    say("1. The bundled claims, investigated\n", "bold")
    show_decisions(runs)
    _show_delivery(sent, Path(stack.mailbox))
    where = f" --home {home}" if home else ""
    say(f"\nThe story of that run: casewright runs show {sent['run_id']}{where}")
    say("Your own cases:        casewright investigate FOLDER")
    say("In a checkout, `./run` stands for `casewright`.", "dim")


def _approve_notice(client: Client, case_id: str) -> Json:
    run = client.call(
        "POST",
        "api",
        f"/v1/cases/{segment(case_id)}/investigations",
        json={"notification_action": "send_after_approval"},
        headers={"Idempotency-Key": uuid.uuid4().hex},
    )
    deadline = time.monotonic() + PATIENCE_SECONDS
    while run["status"] in ("WAITING_APPROVAL", "RUNNING") and time.monotonic() < deadline:
        for each in client.items(
            "approval", "/v1/approvals", run_id=run["run_id"], status="pending"
        ):
            decision = {"digest": each["digest"], "decision": "approve", "reviewer": "demo"}
            client.call(
                "POST", "approval", f"/v1/approvals/{each['approval_id']}/decision", json=decision
            )
        time.sleep(0.05)
        run = client.get("api", f"/v1/runs/{run['run_id']}")
    if [effect["status"] for effect in run["effects"]] != ["delivered"]:
        raise Failure(f"The notice was not delivered. See: casewright runs show {run['run_id']}")
    return run


def _show_delivery(run: Json, mailbox: Path) -> None:
    (effect,) = run["effects"]
    say(f"\n2. The notice for {run['case_id']} waited for a person", "bold")
    say(f"The demo stood in for one, and approved the action with digest {effect['digest'][:12]}.")
    say("\n3. Only then was it delivered", "bold")
    file = mailbox / f"{effect['approval_id']}.eml"
    if not file.exists():
        say(effect["detail"] or "The SMTP server has taken it.")
        return
    mail = message_from_bytes(file.read_bytes(), policy=policy.default)
    show_letter("Mail", f"To: {mail['To']}\nSubject: {mail['Subject']}", mail.get_content())
    say(f"It lies in {file}")
