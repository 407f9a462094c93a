"""After a restore, an effect of any run that began before it may have happened unrecorded.

Such an intent is stored as if it had passed its point of no return, so its target is asked first.
Run ids sort by time, so one id marks all those runs, even the ones that the backup does not hold.
"""

from casewright_gateway.effects.mailbox import Mailbox
from casewright_gateway.effects.targets import Finished, Target, Unsure

HERE = "restored"
ELSEWHERE = "restored elsewhere"
"""Into a new home, whose empty mailbox cannot say what the old one got."""

EDITS_MAX = 20

_CAUSE = "The database was restored from a backup, and this may have been sent after that backup."
_UNKNOWN = Finished("unknown", f"{_CAUSE} It is not sent again. Look for it in the receiver's log.")
_CONFIRMED = Finished("delivered", "It had been delivered before the database was restored.")


def marking(first_new_run_id: str, doubt: str) -> str:
    """The SQL that a restore runs in its own transaction. Neither value is a user's."""
    return f"""
        INSERT INTO gateway.restores (runs_before, doubt) VALUES ('{first_new_run_id}', '{doubt}');
        UPDATE gateway.intents SET committed_to = '{doubt}'
        WHERE outcome IS NULL AND coalesce(committed_to, '{HERE}') IN ('{HERE}', '{Mailbox.name}');
    """


async def recall(approval_id: str, doubt: str, target: Target | None) -> Finished | Unsure | None:
    """None if the target denies it in every version: an edit gives an approval a new id."""
    if target is None:
        return _UNKNOWN
    first = approval_id.partition("-")[0]
    versions = [first, *(f"{first}-{edit:02}" for edit in range(1, EDITS_MAX + 1))]
    for key in dict.fromkeys([approval_id, *versions]):
        match await target.recall(key):
            case "happened" if key == approval_id:
                return _CONFIRMED
            case "happened":
                return Finished(
                    "unknown",
                    f"Another version of this, {key}, was delivered before the database was "
                    "restored. This one is not sent.",
                )
            case "cannot_say":
                return _UNKNOWN
            case "ask_later":
                return Unsure(f"{_CAUSE} Asking the receiver for the outcome failed.")
    return _UNKNOWN if doubt == ELSEWHERE and isinstance(target, Mailbox) else None
