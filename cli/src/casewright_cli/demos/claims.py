"""The claims demo: from a folder of cases to an approved mail."""

from pathlib import Path

from casewright_cli.demos import steps
from casewright_cli.demos.stage import staged
from casewright_cli.failure import Failure
from casewright_cli.views.output import print_json, say
from casewright_cli.views.runs import show_decisions

PACK = "claims"


def show(home: Path | None, as_json: bool) -> None:
    with staged(home) as stage:
        runs = steps.investigate_bundled(stage, PACK)
        drafted = [run for run in runs if run["result"] and run["result"]["draft_notification"]]
        if not drafted:
            raise Failure(
                "The demo's cases were changed, and none needs a notice. Try a new --home."
            )
        sent = steps.approve_effects(stage, drafted[0]["case_id"])
    if [effect["status"] for effect in sent["effects"]] != ["delivered"]:
        raise Failure(
            "The notice was not delivered. See: "
            f"casewright runs show {sent['run_id']} --home {stage.home.path}"
        )
    if as_json:
        print_json([*runs, sent])
        return
    say("1. The bundled claims, investigated\n", "bold")
    show_decisions(runs)
    (effect,) = sent["effects"]
    say(f"\n2. The notice for {sent['case_id']} waited for a person", "bold")
    say(f"The demo stood in for one, and approved the action with digest {effect['digest'][:12]}.")
    say("\n3. Only then was it delivered", "bold")
    steps.show_mail(effect, Path(stage.stack.mailbox))
    steps.show_next_steps(sent, stage.named_home)
