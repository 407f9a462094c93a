"""The claims demo: from a folder of cases to an approved letter, its reply, and a complete case."""

from pathlib import Path

from casewright.client import segment
from casewright_cli.demos import reply, steps
from casewright_cli.demos.sandbox import Sandbox, staged
from casewright_cli.desks.investigate import investigate_all
from casewright_cli.failure import Failure
from casewright_cli.views.output import print_json, say
from casewright_cli.views.runs import show_decisions, show_letter
from casewright_contracts.values import Json

PACK = "claims"


def show(home: Path | None, as_json: bool) -> None:
    """As JSON it ends with the letter, and leaves the cases as they were."""
    with staged(home) as stage:
        runs = steps.investigate_bundled(stage, PACK)
        drafted = [r["case_id"] for r in runs if r["result"] and r["result"]["draft_notification"]]
        sent, answer = _earlier_round(stage, drafted) or (_send_letter(stage, drafted), None)
        if as_json:
            print_json([*runs, sent])
            return
        (effect,), case_id = sent["effects"], sent["case_id"]
        case = stage.client.get("gateway", f"/v1/cases/{segment(case_id)}")
        answer = answer or reply.send(stage, case, effect["approval_id"])
        checked = investigate_all(stage.client, [case_id], {"mode": "workflow"})
    say("1. The bundled claims, investigated\n", "bold")
    show_decisions(runs)
    say(f"\n2. The notice for {case_id} waited for a person", "bold")
    say(f"The demo stood in for one, and approved the action with digest {effect['digest'][:12]}.")
    say("\n3. Only then was it delivered", "bold")
    steps.show_mail(effect, Path(stage.stack.mailbox))
    say("\n4. The claimant replied", "bold")
    attached = ", ".join(file["name"] for file in answer["files"])
    show_letter("Reply", f"From: {answer['sender']}\nAttached: {attached}", answer["words"])
    say(f"The demo dropped it into {stage.home.inbox}. It found its case by itself.")
    say("\n5. The case, with that report\n", "bold")
    show_decisions(checked)
    steps.show_next_steps(sent, stage.named_home)


def _earlier_round(stage: Sandbox, drafted: list[str]) -> tuple[Json, Json] | None:
    """The letter's run and the reply of an earlier demo, so that no second letter is sent."""
    for mail in stage.client.items("gateway", "/v1/mail", state="filed"):
        if mail["approval_id"] and mail["case_id"] not in drafted:
            approval = stage.client.get("approval", f"/v1/approvals/{mail['approval_id']}")
            return stage.client.get("api", f"/v1/runs/{approval['run_id']}"), mail
    return None


def _send_letter(stage: Sandbox, drafted: list[str]) -> Json:
    if not drafted:
        raise Failure("The demo's cases were changed, and none needs a notice. Try a new --home.")
    sent = steps.approve_effects(stage, drafted[0])
    if [effect["status"] for effect in sent["effects"]] != ["delivered"]:
        raise Failure(
            "The notice was not delivered. See: "
            f"casewright runs show {sent['run_id']} --home {stage.home.path}"
        )
    return sent
