"""A pack's reading of a later mail cannot keep that mail from its case."""

import pytest

from casewright_contracts.tools import Tools
from casewright_gateway.mail_in.candidates import CandidateCase
from casewright_gateway.mail_in.ingest import MailIngest
from casewright_gateway.mail_in.parsing import open_mail
from tests.support.mails import mail


@pytest.mark.parametrize("reader", [lambda _: 1 / 0, lambda _: "safety"])
async def test_a_packs_fault_costs_only_the_urgency(reader, caplog):
    opened = await open_mail(mail("Help!"))
    room = MailIngest(*[None] * 6, packs={"odd": Tools(mail_urgency=reader)})
    case = CandidateCase("T-1", "odd", None, None, closed=False)
    placed = await room.with_case("acme", opened, opened.mail, case, None)
    assert (placed.case, placed.mail) == (case, opened.mail)
    assert "could not be read for urgency" in caplog.text
