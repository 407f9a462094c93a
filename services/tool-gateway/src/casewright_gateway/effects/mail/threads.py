"""Ties mail to our letters, both ways, by their Message-IDs."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import unquote

from casewright_contracts.effects import MAIL, Action
from casewright_contracts.values import canonical
from casewright_runtime.clock import now
from casewright_runtime.database import Database

REFERENCES_MAX = 10
LOOP_LETTERS = 5
LOOP_PERIOD = timedelta(hours=1)

# Of an erased or retired letter, only a digest is left.
_LETTERS = """
    SELECT approval_id, tenant_id, run_id, action FROM intents
    WHERE approval_id = ANY(:ids) AND tenant_id = coalesce(:tenant, tenant_id)
        AND starts_with(action, '{')
"""
_EARLIER_MAIL = """
    SELECT case_id FROM mails
    WHERE tenant_id = :tenant AND sender = :sender AND message_id = ANY(:ids)
        AND case_id IS NOT NULL
    ORDER BY position DESC LIMIT 1
"""
# Only what passed between us and this reader: another's ids are none of their business.
_THREAD = """
    SELECT message_id FROM (
        SELECT message_id, finished_at AS at FROM intents
        WHERE tenant_id = :tenant AND case_id = :case AND outcome = 'delivered'
            AND strpos(lower(action), :to) > 0
        UNION ALL
        SELECT message_id, received_at FROM mails
        WHERE tenant_id = :tenant AND case_id = :case AND sender = :reader
            AND message_id IS NOT NULL) thread
    ORDER BY at
"""
_TEXTS = """
    (SELECT action FROM intents WHERE tenant_id = :tenant AND case_id = :case LIMIT 100)
    UNION ALL (SELECT body FROM mails WHERE tenant_id = :tenant AND case_id = :case LIMIT 100)
"""
_NOTE = """
    UPDATE intents SET (case_id, message_id) = (:case, :message_id) WHERE approval_id = :id
    RETURNING 1
"""
_ANSWERED = """
    SELECT count(DISTINCT case_id) FROM mails JOIN intents USING (tenant_id, case_id)
    WHERE tenant_id = :tenant AND (reply_to = :address OR sender = :address AND reply_to IS NULL)
        AND received_at > :since AND finished_at > :since AND outcome = 'delivered'
"""


@dataclass(frozen=True)
class SentLetter:
    tenant_id: str
    case_id: str
    run_id: str
    approval_id: str
    subject: str
    body: str


@dataclass(frozen=True)
class Threads:
    database: Database

    async def letter(self, tenant_id: str | None, message_ids: Sequence[str]) -> SentLetter | None:
        """The first of these that is ours. A letter's id begins with that of its approval."""
        ids = [unquote(each[1:].rpartition("@")[0]).replace("\0", "") for each in message_ids]
        rows = await self.database.rows(_LETTERS, ids=ids, tenant=tenant_id) if ids else []
        for row in sorted(rows, key=lambda row: ids.index(row.approval_id)):
            if (action := json.loads(row.action))["channel"] == MAIL:
                mail = action["arguments"]
                ids_of_it = row.tenant_id, action["case_id"], row.run_id, row.approval_id
                return SentLetter(*ids_of_it, mail["subject"], mail["body"])
        return None

    async def case_of_earlier_mail(
        self, tenant_id: str, sender: str | None, message_ids: Sequence[str]
    ) -> str | None:
        """Only the sender's own: whoever had a copy of that mail knows its id."""
        named = {"tenant": tenant_id, "sender": sender, "ids": list(message_ids)}
        rows = await self.database.rows(_EARLIER_MAIL, **named) if message_ids else []
        return next((row.case_id for row in rows), None)

    async def references_for(self, action: Action) -> list[str]:
        """Oldest first. A long thread keeps its first mail and its last ones."""
        reader = str(action.arguments.get("to")).lower()
        named = {"tenant": action.tenant_id, "case": action.case_id, "reader": reader}
        rows = await self.database.rows(_THREAD, **named, to=canonical({"to": reader})[1:-1])
        ids = [row.message_id for row in rows]
        return ids[:1] + ids[1:][1 - REFERENCES_MAX :]

    async def texts(self, tenant_id: str, case_id: str) -> list[str]:
        """All that a reply in this case may quote."""
        rows = await self.database.rows(_TEXTS, tenant=tenant_id, case=case_id)
        said = [json.loads(row[0]) for row in rows]
        parts = [each.get("arguments", each) for each in said]
        return [each.get(name, "") for each in parts for name in ("subject", "body", "words")]

    async def note(self, approval_id: str, action: Action, message_id: str) -> None:
        await self.database.rows(_NOTE, id=approval_id, case=action.case_id, message_id=message_id)

    async def may_be_a_loop(self, tenant_id: str, address: str) -> bool:
        """Mail after mail has become a case, and has been answered at this address."""
        named = {"tenant": tenant_id, "address": address, "since": now() - LOOP_PERIOD}
        return bool((await self.database.rows(_ANSWERED, **named))[0][0] >= LOOP_LETTERS)
