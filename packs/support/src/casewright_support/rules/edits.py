"""What a reviewer's edit may not make of a reply."""

import re
from collections.abc import Iterator

from casewright_contracts.effects import Mail
from casewright_contracts.observed import Observed
from casewright_support.types.result import Code, TicketResult

_REFUND = re.compile(r"\b(?:refund|reimburs|repa[iy]|money back)")
_NUMBER = re.compile(r"\d{3,}")


def check_edit(mail: Mail, result: TicketResult, seen: Observed) -> Iterator[str]:
    draft = result.draft_notification
    before = f"{draft.subject}\n{draft.body}".casefold() if draft else ""
    after = f"{mail.subject}\n{mail.body}".casefold()
    if result.refund and _REFUND.search(after):
        yield "The reply must not promise the refund, which has an approval of its own."
    unclear = result.decision.code == Code.IDENTITY_UNCLEAR
    if unclear and set(_NUMBER.findall(after)) - set(_NUMBER.findall(before)):
        yield "The sender may not own the order, so the reply can add no number, date or amount."
