"""The steps that the demos share."""

import time
import uuid
from email import message_from_bytes, policy
from pathlib import Path

from casewright.client import segment
from casewright_cli.demos.sandbox import Sandbox
from casewright_cli.desks.investigate import investigate_all
from casewright_cli.failure import Failure
from casewright_cli.views.output import note, say
from casewright_cli.views.runs import show_letter
from casewright_contracts.values import Json

PATIENCE_SECONDS = 60


def investigate_bundled(stage: Sandbox, pack: str) -> list[Json]:
    from casewright_cli.stack import bundled

    if not stage.client.get("gateway", "/v1/samples")["case_ids"]:
        bundled.forget(stage.home)
    bundled.load(stage.home, stage.stack, stage.client, pack)
    return investigate_all(stage.client, bundled.case_ids(stage.home, pack), {"mode": "workflow"})


def approve_effects(stage: Sandbox, case_id: str) -> Json:
    """Investigate the case in earnest, and approve each effect by itself. Returns the run."""
    from casewright_cli.stack import bundled

    client = stage.client
    run = client.call(
        "POST",
        "api",
        f"/v1/cases/{segment(case_id)}/investigations",
        json={"notification_action": "send_after_approval"},
        headers={"Idempotency-Key": uuid.uuid4().hex},
    )
    if run["stop_reason"] == "already_queued":
        note(f"Nothing is sent twice. {run['stop_detail']} What follows is that earlier run.")
        run = client.get("api", f"/v1/runs/{run['repeats'][0]['run_id']}")
    deadline = time.monotonic() + PATIENCE_SECONDS
    while run["status"] in ("WAITING_APPROVAL", "RUNNING") and time.monotonic() < deadline:
        for each in client.items(
            "approval", "/v1/approvals", run_id=run["run_id"], status="pending"
        ):
            if not bundled.is_all_bundled(stage.stack.database):
                raise Failure("Cases were imported during the demo, so it stopped. Run it again.")
            decision = {"digest": each["digest"], "decision": "approve", "reviewer": "demo"}
            client.call(
                "POST", "approval", f"/v1/approvals/{each['approval_id']}/decision", json=decision
            )
        time.sleep(0.05)
        run = client.get("api", f"/v1/runs/{run['run_id']}")
    return run


def show_mail(effect: Json, mailbox: Path) -> None:
    file = mailbox / f"{effect['approval_id']}.eml"
    if not file.exists():
        say(effect["detail"] or "An earlier run has delivered it.")
        return
    mail = message_from_bytes(file.read_bytes(), policy=policy.default)
    text = (mail.get_body(("plain",)) or mail).get_content()
    show_letter("Mail", f"To: {mail['To']}\nSubject: {mail['Subject']}", text)
    say(f"It lies in {file}")


def show_next_steps(run: Json, home: Path | None) -> None:
    where = f" --home {home}" if home else ""
    say(f"\nThe story of that run: casewright runs show {run['run_id']}{where}")
    say(f"Review in a browser:   casewright up{where}, and open the link that it prints")
    say("Your own cases:        casewright investigate FOLDER")
    say("In a checkout, `./run` stands for `casewright`.", "dim")
