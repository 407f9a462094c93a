"""What a mail gains before it is sealed: a reminder's wording, and the upload link."""

from datetime import datetime

from casewright_contracts.effects import MAIL, Effect
from casewright_contracts.schedules import Schedule
from casewright_orchestrator.core.state import EffectState, RunState
from casewright_orchestrator.core.turn import Turn


def finish(turn: Turn, effect: Effect) -> tuple[Effect, datetime | None]:
    """The effect as it goes out and, if it has an upload link, the end of that."""
    run, link_for = turn.run, turn.world.upload_link
    if effect.channel != MAIL or run.follow_up is None:
        return effect, None
    arguments, until = dict(effect.arguments), None
    if run.reminder and run.follow_up.reminder:
        arguments |= run.follow_up.reminder.model_dump()
    if run.follow_up.invites_uploads and link_for:
        schedule = run.follow_up.schedule or Schedule()
        until = schedule.until(turn.world.now, schedule.upload_link)
        arguments["body"] = (
            f"{arguments['body'].rstrip()}\n\n"
            f"You can also upload your documents here, until {until.day} {until:%B %Y}:\n"
            f"{link_for(run.run_id)}\n"
        )
    return effect.model_copy(update={"arguments": arguments}), until


def as_edited(turn: Turn, effect: Effect, earlier: RunState, edited: EffectState) -> Effect:
    """With the words of an earlier run's letter, and this run's link."""
    words, link_for = edited.action.open().arguments, turn.world.upload_link
    body = words["body"]
    if link_for:
        body = body.replace(link_for(earlier.run_id), link_for(turn.run.run_id))
    arguments = {**effect.arguments, "subject": words["subject"], "body": body}
    return effect.model_copy(update={"arguments": arguments})
