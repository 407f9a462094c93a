"""What a mail gains before it is sealed: a reminder's wording, the link, a letterhead and HTML."""

from datetime import datetime

from casewright_contracts.effects import MAIL, Effect, FinishedMail, Mail
from casewright_contracts.languages import Words
from casewright_contracts.schedules import Schedule
from casewright_contracts.values import Json, canonical
from casewright_orchestrator.core.letter_html import as_html
from casewright_orchestrator.core.letter_signature import above_signature
from casewright_orchestrator.core.state import RunState
from casewright_orchestrator.core.state_parts import EffectState
from casewright_orchestrator.core.teams.combined_reads import CombinedReads
from casewright_orchestrator.core.turn import Turn

_INVITATION = Words(
    "You can also upload your documents here, until {day}:\n{link}",
    "Sie können Ihre Unterlagen auch bis zum {day} hier hochladen:\n{link}",
    "Vous pouvez également déposer vos documents ici, jusqu'au {day} :\n{link}",
    "También puede subir sus documentos aquí hasta el {day}:\n{link}",
)
_OURS = FinishedMail.model_fields.keys() - Mail.model_fields.keys()


def finish(turn: Turn, effect: Effect) -> tuple[Effect, datetime | None]:
    """The effect as it goes out and, if it has an upload link, the end of that."""
    run, link_for = turn.run, turn.world.upload_link
    if effect.channel != MAIL:
        return effect, None
    arguments, until = dict(effect.arguments), None
    if run.origin.reminder and run.ending.follow_up and run.ending.follow_up.reminder:
        arguments |= run.ending.follow_up.reminder.model_dump()
    if run.ending.follow_up and run.ending.follow_up.invites_uploads and link_for:
        schedule = run.ending.follow_up.schedule or Schedule()
        until = schedule.until(turn.world.now, schedule.upload_link)
        invitation = _INVITATION.say(
            run.ending.follow_up.language, day=until.date(), link=link_for(run.run_id)
        )
        arguments["body"] = above_signature(arguments["body"], invitation)
    return effect.model_copy(update={"arguments": on_letterhead(run, arguments)}), until


def as_edited(turn: Turn, effect: Effect, earlier: RunState, edited: EffectState) -> Effect:
    """With the words of an earlier run's letter, and this run's link."""
    words, link_for = edited.action.open().arguments, turn.world.upload_link
    body = words["body"]
    if link_for:
        body = body.replace(link_for(earlier.run_id), link_for(turn.run.run_id))
    arguments = {**effect.arguments, "subject": words["subject"], "body": body}
    return effect.model_copy(update={"arguments": on_letterhead(turn.run, arguments)})


def on_letterhead(run: RunState, arguments: Json) -> Json:
    """A mail's digest covers `to`, `subject`, `body`, `sender`, `reply_to`, `html` and `logo`.

    After an edit, all but the recipient and the words is made anew, so the HTML never differs from
    the text. A change of letterhead withdraws waiting letters, which are submitted again. A mail
    with no letterhead goes out as plain text from `CASEWRIGHT_MAIL_FROM`.
    """
    words = {name: value for name, value in arguments.items() if name not in _OURS}
    opened = CombinedReads(run).opened
    if (head := opened.letterhead) is None:
        return words
    speaks = (
        run.ending.follow_up
        if run.ending.follow_up and run.ending.follow_up.invites_uploads
        else None
    )
    # Unchecked: it is for the gateway to refuse a pack's arguments that make no mail.
    mail = FinishedMail.model_construct(
        to="",
        subject="",
        body=str(words.get("body", "")),
        sender=head.sender,
        reply_to=head.reply_to,
        logo=head.logo,
        language=speaks.language if speaks else None,
    )
    added = mail.model_dump(mode="json", include=_OURS, exclude_none=True)
    return {**words, **added, "html": as_html(mail, canonical(opened.body))}
