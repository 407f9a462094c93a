"""The support demo: from a folder of tickets to an approved reply and an approved refund."""

import json
from pathlib import Path

from casewright_cli.demos import steps
from casewright_cli.demos.sandbox import staged
from casewright_cli.failure import Failure
from casewright_cli.views.output import print_json, say
from casewright_cli.views.runs import show_decisions, show_letter
from casewright_contracts.values import Json

PACK = "support"
LATE_ORDER_TICKET = "T-201"
REPLY, REFUND = "send_reply", "issue_refund"


def show(home: Path | None, as_json: bool) -> None:
    with staged(home, with_shop=True) as stage:
        shop = stage.shop
        assert shop
        runs = steps.investigate_bundled(stage, PACK)
        shop.await_ready()
        booked_before = shop.refunds()
        run = steps.approve_effects(stage, LATE_ORDER_TICKET)
        refunds = shop.refunds()
    effects = {effect["type"]: effect for effect in [*run["repeats"], *run["effects"]]}
    delivered = {name for name, effect in effects.items() if effect["status"] == "delivered"}
    was_refunded = bool(booked_before) and refunds == booked_before and not effects
    if delivered != {REPLY, REFUND} and not was_refunded:
        raise Failure(
            f"The reply or the refund for {LATE_ORDER_TICKET} was not delivered. See: "
            f"casewright runs show {run['run_id']} --home {stage.home.path}"
        )
    if as_json:
        print_json([*runs, run])
        return
    say("1. The bundled tickets, investigated\n", "bold")
    show_decisions(runs)
    if was_refunded:
        say("\n2. An earlier demo refunded this order, so it was not refunded twice", "bold")
        say(run["result"]["decision"]["explanation"])
    else:
        _show_effects(effects, Path(stage.stack.mailbox))
    show_letter("The shop's books", f"Refunds: {len(refunds)}", json.dumps(refunds, indent=2))
    steps.show_next_steps(run, stage.named_home)


def _show_effects(effects: dict[str, Json], mailbox: Path) -> None:
    say(f"\n2. The reply and the refund for {LATE_ORDER_TICKET} each waited for a person", "bold")
    say("The demo stood in for one, and approved them separately:")
    for name, effect in effects.items():
        say(f"  {name:<13} approval {effect['approval_id']}, digest {effect['digest'][:12]}")
    say("\n3. Only then was the reply sent", "bold")
    steps.show_mail(effects[REPLY], mailbox)
    say("\n4. The example shop was called, and booked the refund", "bold")
    say("Now that it has happened, a mail that confirms it waits for approval.")
    say("Run this demo again to see that the order is not refunded twice.")
