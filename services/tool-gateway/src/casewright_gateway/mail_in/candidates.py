"""The cases that a mail may be about: its sender's, those that it names, and its thread's."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from casewright_contracts.mail import ReceivedMail, Suggestion
from casewright_contracts.rulings import RULINGS
from casewright_contracts.tools import CASE, Tools
from casewright_contracts.values import ID_LENGTH_MAX, canonical
from casewright_gateway.records.headlines import headline_of
from casewright_gateway.records.lookups import Lookup, find
from casewright_runtime.database import Database

CASES_MAX = 100
SUGGESTIONS_MAX = 5
BARE_DIGITS_MIN = 4

# A ruling may have corrected the address, and has its case's id.
_HOLDING = f"""
    SELECT id FROM records
    WHERE tenant_id = :tenant AND kind IN ('{CASE}', '{RULINGS}')
        AND (strpos(lower(body), :address) > 0 OR strpos(lower(body), :name) > 0)
    ORDER BY changed_at DESC LIMIT {CASES_MAX}
"""
_TENANTS = f"""
    SELECT DISTINCT tenant_id FROM records
    WHERE tenant_id <> :tenant AND kind IN ('{CASE}', '{RULINGS}')
        AND strpos(lower(body), :address) > 0
"""
_TOKEN = re.compile(r"\w(?:[\w/.-]*\w)?")


@dataclass(frozen=True)
class CandidateCase:
    case_id: str
    pack: str
    name: str | None
    email: str | None
    closed: bool

    def is_named_in(self, text: str) -> bool:
        """However its parts are joined: `c 102` names C-102, and `C-102/2` does not."""
        parts = re.findall(r"\d+|[^\W\d_]+", self.case_id)
        spelt = r"[\W_]{0,3}".join(map(re.escape, parts))
        is_short = self.case_id.isdigit() and len(self.case_id) < BARE_DIGITS_MIN
        # So few digits are as likely a date or a count.
        before = (
            r"(?:#|\b(?:no|nr|number|case|claim|ticket)\W{1,3})"
            if is_short
            else r"(?<![^\W_])(?<!\d[-/.])"
        )
        return bool(parts and re.search(rf"{before}{spelt}(?![^\W_]|[-/.]\d|-\w\b)", text, re.I))


@dataclass(frozen=True)
class CaseFinder:
    database: Database
    packs: Mapping[str, Tools]

    async def get(self, tenant_id: str, case_id: str) -> CandidateCase | None:
        return (await self._load(tenant_id, [case_id])).get(case_id)

    async def other_tenants_of(self, address: str | None, tenant_id: str) -> list[str]:
        named = {"tenant": tenant_id, "address": address and canonical(address)}
        return [row.tenant_id for row in await self.database.rows(_TENANTS, **named)]

    async def around(
        self, tenant_id: str, mail: ReceivedMail, address: str | None, thread: str | None
    ) -> dict[str, CandidateCase]:
        name = canonical(mail.sender_name.lower()) if " " in mail.sender_name else None
        named = {"tenant": tenant_id, "address": address and canonical(address), "name": name}
        rows = await self.database.rows(_HOLDING, **named)
        words = dict.fromkeys(_TOKEN.findall(f"{mail.subject}\n{mail.words}\n{mail.quoted}"))
        numbers = [w for w in words if len(w) <= ID_LENGTH_MAX and any(map(str.isdigit, w))]
        typed = (form for each in numbers[:CASES_MAX] for form in (each, each.upper()))
        ids = {*(row.id for row in rows), *typed, *filter(None, [thread])}
        return await self._load(tenant_id, ids)

    async def _load(self, tenant_id: str, ids: Collection[str]) -> dict[str, CandidateCase]:
        lookups = [Lookup.of(tenant_id, kind, "id", i) for i in ids for kind in (CASE, RULINGS)]
        async with self.database.transaction() as transaction:
            found = {(e.kind, e.value): f for e, f in (await find(transaction, lookups)).items()}
        cases = {}
        for case in (case for each in sorted(ids) for case in found[CASE, each]):
            line, _ = headline_of(self.packs, case, found[RULINGS, case.id])
            email = line.email and line.email.strip().lower()
            cases[case.id] = CandidateCase(case.id, case.pack, line.name, email, line.closed)
        return cases


def suggestions(
    mail: ReceivedMail, cases: Collection[CandidateCase], address: str | None, thread: str | None
) -> tuple[Suggestion, ...]:
    """Open cases first, and of those the ones with the most to speak for them."""
    text, found = f"{mail.subject}\n{mail.words}\n{mail.quoted}", []
    for case in cases:
        signs = {
            "thread": case.case_id == thread,
            "number": case.is_named_in(text),
            "address": bool(address) and case.email == address,
            "name": (case.name or "\n").casefold() == mail.sender_name.casefold(),
        }
        if because := [sign for sign, is_there in signs.items() if is_there]:
            said = {"case_id": case.case_id, "name": case.name, "closed": case.closed}
            found.append(Suggestion.model_validate({**said, "because": because}))
    found.sort(key=lambda each: (each.closed, -len(each.because)))
    return tuple(found[:SUGGESTIONS_MAX])
