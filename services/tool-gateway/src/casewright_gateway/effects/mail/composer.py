"""Gets a mail ready for a target: checks its sender, and fetches its logo and its thread."""

from dataclasses import dataclass

from casewright_contracts.effects import Action, FinishedMail
from casewright_gateway.effects.mail.mime import UNFIT, MimeMail, Sender, compose
from casewright_gateway.effects.mail.senders import Senders
from casewright_gateway.effects.mail.threads import Threads
from casewright_gateway.effects.targets import Finished, Later
from casewright_gateway.records.letterheads import stored_logo
from casewright_runtime.database import Database
from casewright_runtime.failures import Outage

_NOT_ALLOWED = Later(
    "The tenant may not send from the address that was approved. Grant it in "
    "CASEWRIGHT_MAIL_SENDERS; or mend the desk's sender, cancel this run and investigate again.",
    waits_for="setup",
)
_NO_LOGO = Finished("stale", "The logo that was approved has been removed, so nothing was sent.")


@dataclass(frozen=True)
class Composer:
    database: Database
    senders: Senders
    sender: Sender
    """Of a mail that was sealed with none."""

    async def letter(self, key: str, action: Action) -> MimeMail | Finished | Later:
        try:
            mail, logo = FinishedMail.model_validate(action.arguments), None
            if mail.sender and not self.senders.allow(action.tenant_id, mail.sender.address):
                return _NOT_ALLOWED
            if mail.logo:
                logo = await stored_logo(self.database, action.tenant_id, mail.logo.sha256)
                if logo is None:
                    return _NO_LOGO
            threads = Threads(self.database)
            thread = await threads.references_for(action)
            letter = compose(key, action, self.sender, logo.content if logo else b"", thread)
            await threads.note(key, action, letter.message_id)
            return letter
        except ValueError:
            return UNFIT
        except Outage:
            return Later("The gateway's database was unavailable.")
