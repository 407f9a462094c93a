"""`reconcile`: says what was sent between a backup and its restore, and ends the hold."""

import getpass
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from casewright_cli.commands.options import AsJson, HomeDir
from casewright_cli.failure import BadUsage
from casewright_cli.stack.home import Home
from casewright_cli.variables import ADMIN_URL
from casewright_cli.views.output import note, out, plain, print_json, say, table
from casewright_contracts.effects import SealedAction
from casewright_contracts.values import clean_text
from casewright_runtime.signing import KeyRing

if TYPE_CHECKING:
    from casewright_runtime.database import Rows

# Also as a mail server's log has it: <apr_…@example.org>
_APPROVAL = re.compile(r"<?(apr_\w+(?:-\d+)?)(?:@[^\s=]+|\.eml)?")
_ONCE = re.compile(r"(?:([\w.-]+)/)?([\w.-]+)=\s*(\S.{0,499})")

_HOW = """\
Look in the mail server's log, and in each system that takes effects, for what they got in that
time. A mail's Message-ID and a request's Idempotency-Key hold the approval's id. Then run:

  casewright reconcile --sent APPROVAL_ID --sent issue_refund=ORDER_ID
  casewright reconcile --nothing-else-sent      # if there is nothing to name"""


def reconcile(
    sent: Annotated[
        list[str] | None,
        typer.Option(
            metavar="APPROVAL_ID|TYPE=KEY",
            help="What went out after the backup. Give an approval's id, or paste the mail's "
            "Message-ID or the request's Idempotency-Key. For an effect that may happen only once "
            "and whose run the backup lacks, give TYPE=KEY or TENANT/TYPE=KEY. Repeat it to name "
            "all.",
        ),
    ] = None,
    nothing_else_sent: Annotated[
        bool, typer.Option("--nothing-else-sent", help="There is nothing to name.")
    ] = False,
    reason: Annotated[str | None, typer.Option(help="What you checked, for the audit log.")] = None,
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """After a restore: show what may have been sent since the backup, or say what was.

    Name everything in one command, because that command ends the hold on effects.
    You need not name what the replaced data showed as delivered. The command is
    audited, so in production it needs CASEWRIGHT_KEY_PROOF.

    For a run that began before the restore, the gateway also asks the target
    before it sends. If the target has the effect, it is `delivered`. If it has an
    edited version, it is `unknown`. If its `outcome_url` or the mailbox folder
    denies having it, it is sent, so keep the same targets and the same mailbox
    folder. If the target cannot say, as with SMTP or another home's mailbox, an
    effect that was already approved is `unknown`, and one that still waited is
    sent once it is approved.
    """
    from casewright_cli.operating import reconciliation
    from casewright_cli.stack.admin import ask

    approval_ids, once_keys = _read(sent or [])
    with _database(home) as (url, key):
        if not (sent or nothing_else_sent):
            _show(*ask(url, "gateway", reconciliation.state), as_json)
            return
        if key is None:
            raise BadUsage("Set CASEWRIGHT_KEY_PROOF too, as the gateway has it. It seals the log.")
        why = reason and clean_text(reason)
        report = reconciliation.SentReport(approval_ids, once_keys, getpass.getuser(), why)
        done = ask(
            url, "gateway", partial(reconciliation.reconcile, report=report), KeyRing.parse(key)
        )
    if as_json:
        print_json([{"delivered": done.delivered, "lost": done.lost, "once_keys": len(once_keys)}])
    else:
        say(f"Recorded as sent: {len(done.delivered) + len(once_keys)}. Effects go out again.")
    for each in done.lost:
        note(f"{each} is not in the backup. Its case may put the same forward again: reject that.")
    for kind in done.unheard_of:
        note(f"Warning: no stored approval has the type {kind}. If misspelt, it guards nothing.")


def _read(sent: list[str]) -> tuple[list[str], list[tuple[str | None, str, str]]]:
    approval_ids, once_keys = [], []
    for each in (clean_text(each).strip() for each in sent):
        if found := _APPROVAL.fullmatch(each):
            approval_ids.append(found[1])
        elif found := _ONCE.fullmatch(each):
            once_keys.append((found[1] or None, found[2], found[3]))
        else:
            raise BadUsage(
                f"--sent {each}: give an approval's id (apr_…), or TYPE=KEY as in "
                "issue_refund=10042. Nothing was changed."
            )
    return approval_ids, once_keys


@contextmanager
def _database(home: Path | None) -> Iterator[tuple[str, str | None]]:
    from casewright_cli.stack.connection import home_database

    if url := os.environ.get(ADMIN_URL):
        yield url, os.environ.get("CASEWRIGHT_KEY_PROOF") or None
        return
    place = Home(home)
    if not place.used:
        raise BadUsage(f"{place.path} holds no casewright data. Name the right --home.")
    with home_database(place) as url:
        yield url, place.secrets()["key_proof"]


def _show(gaps: "Rows", approvals: "Rows", as_json: bool) -> None:
    known = sorted({each for gap in gaps for each in gap.sent})
    listed = [
        {
            "approval_id": row.approval_id,
            "tenant_id": row.tenant_id,
            "case_id": row.case_id,
            "type": SealedAction(text=row.action).open().type,
            "status": row.status,
        }
        for row in approvals
        if row.approval_id.partition("-")[0] not in known
    ]
    since = gaps[0].backup_at.isoformat(timespec="seconds") if gaps and gaps[0].backup_at else None
    until = gaps[-1].restored_at.isoformat(timespec="seconds") if gaps else None
    if as_json:
        gap = {"held": bool(gaps), "backup_at": since, "restored_at": until}
        print_json([{**gap, "known_sent": known, "open": listed}])
        return
    if not gaps:
        say("No restore waits to be reconciled.")
        return
    say(f"Effects are held. The data lacks what happened from {since or 'the backup'} to {until}.")
    if known:
        say(f"Sent then, as the replaced data showed, so you need not name them: {len(known)}.")
    if listed:
        rows = table("May have been sent", "Tenant", "Case", "Type", "Approval")
        for each in listed:
            rows.add_row(*map(plain, each.values()))
        out.print(rows)
    say(_HOW)
