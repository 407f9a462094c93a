"""A reviewer's edit is a new action. It passes the gate, and needs an approval of its own."""

import re
from collections.abc import Iterator

from pydantic import ValidationError

from casewright_contracts.effects import MAIL, Action, KnownEffect, Mail
from casewright_contracts.runs import Draft
from casewright_orchestrator.core import effects, letters
from casewright_orchestrator.core.events import Edited
from casewright_orchestrator.core.state_parts import EffectState
from casewright_orchestrator.core.teams.combined_reads import CombinedReads
from casewright_orchestrator.core.turn import NotNow, Turn

BODY_LENGTH_MAX = 20_000
EDITS_MAX = 20

_LINK = re.compile(r"(?:\b[a-z][a-z0-9+.-]{0,20}://|\bwww\.)[^\s<>\"']*[\w/]", re.IGNORECASE)


class EditRefused(NotNow):
    def __init__(self, reason: str) -> None:
        super().__init__("edit_refused", reason)


def edited(turn: Turn, event: Edited) -> None:
    effect = _waiting(turn, event)
    action = effect.action.open()
    mail = _mail(action, event)
    for reason in _objections(turn, Mail.model_validate(action.arguments), mail):
        raise EditRefused(reason)
    arguments = letters.on_letterhead(turn.run, dict(mail))
    effects.replace(turn, effect, action.model_copy(update={"arguments": arguments}), event.by)


def _waiting(turn: Turn, event: Edited) -> EffectState:
    effect = next((e for e in turn.run.effects if e.approval_id == event.approval_id), None)
    if effect is None or effect.status != "pending":
        raise NotNow("approval_not_waiting", "This run waits for no such approval.")
    if effect.action.digest != event.digest:
        raise NotNow("digest_mismatch", "The approval is for an action with another digest.")
    if effect.edits >= EDITS_MAX:
        raise EditRefused(f"It has been edited {EDITS_MAX} times. Approve or reject it.")
    return effect


def _mail(action: Action, event: Edited) -> Mail:
    """Only the words are a reviewer's to change: recipients and amounts come from records."""
    if action.channel != MAIL:
        raise EditRefused("Only a mail can be edited. Reject this, and correct the records.")
    if not event.body.strip() or len(event.body) > BODY_LENGTH_MAX:
        raise EditRefused(f"The text must have between 1 and {BODY_LENGTH_MAX:,} characters.")
    try:
        return Mail(to=action.arguments["to"], subject=event.subject.strip(), body=event.body)
    except ValidationError:
        raise EditRefused("The subject must be one line of up to 500 characters.") from None


def _objections(turn: Turn, before: Mail, after: Mail) -> Iterator[str]:
    if after == before:
        yield "The edit changes nothing. Approve it as it is."
    if _links(after) - _links(before):
        yield "An edit cannot add or alter a link."
    if any(turn.run.run_id in link for link in _links(before) - _links(after)):
        yield "An edit must keep the upload link."
    rules = turn.world.packs.get(turn.run.pack or "")
    if rules is None or turn.run.result is None:
        raise NotNow("pack_not_installed", f"The pack '{turn.run.pack}' is not installed.")
    known = known_effects(turn)
    were, are = (
        list(rules.check_claims(Draft(subject=each.subject, body=each.body), known))
        for each in (before, after)
    )
    # What a planner has stated comes from records, which may know more than the case's runs.
    yield from (each for each in are if turn.run.origin.letter or each not in were)
    if not turn.run.unplanned:
        result = rules.result.model_validate(turn.run.result.model_dump())
        yield from rules.check_edit(after, result, CombinedReads(turn.run))


def known_effects(turn: Turn) -> list[KnownEffect]:
    beside = {turn.run.run_id, *(each.run_id for each in turn.run.ending.repeats)}
    return [
        KnownEffect(
            type=effect.type,
            arguments={} if run.removed else effect.action.open().arguments,
            status=effect.status,
            settled=run.ending.settlement is not None,
            beside=run.run_id in beside,
        )
        for run in (turn.run, *turn.world.runs_of_case)
        for effect in run.effects
    ]


def _links(mail: Mail) -> set[str]:
    return set(_LINK.findall(f"{mail.subject}\n{mail.body}"))
