"""What a ruling on a document decides, and that an agent is held to it."""

import pytest

from casewright_contracts.rulings import RULINGS
from tests.claims.memory_desk import DAMAGED, desk_with
from tests.claims.test_agent import AGREE, COMPLETE, MISSING, play, result_of
from tests.claims.test_files import GOOD, asked, holding  # noqa: F401

pytestmark = pytest.mark.quick

LOG = "case_id,document,status,at\nH-1,PHOTOS,received,{}"


def refused(then, now=None):
    """The desk as it is `now`, with the refusal that was made `then`."""
    then.rule("refuse", document="Sheet P-2")
    if now:
        now.records[RULINGS, "H-1"] = then.records[RULINGS, "H-1"]
    return now or then


def test_a_refusal_is_about_what_had_come_and_not_about_what_comes_later():
    result = refused(holding(GOOD)).result()
    assert [each.code for each in result.missing_documents] == ["PHOTOS"]
    assert result.files[0].documents[0].reason == "A handler has refused it."
    assert refused(holding(GOOD), holding(GOOD, f"{GOOD} again")).outcome() == COMPLETE


@pytest.mark.parametrize(
    ("logged", "outcome"), [("04-01", f"{MISSING} PHOTOS"), ("04-03", COMPLETE)]
)
def test_only_a_later_entry_of_the_mailroom_outweighs_a_refusal(logged, outcome):
    assert refused(desk_with({"receipts.csv": LOG.format(f"2031-{logged}")})).outcome() == outcome


def test_the_export_outweighs_a_refusal_only_if_it_did_not_list_the_document_then():
    def listing():
        return desk_with(received_documents="FORM;PHOTOS")

    assert refused(listing()).outcome() == f"{MISSING} PHOTOS"
    assert refused(desk_with(), listing()).outcome() == COMPLETE


def test_a_refusal_ends_the_doubt_about_an_unreadable_file():
    assert holding(DAMAGED).outcome() == "INSUFFICIENT_EVIDENCE"
    assert refused(holding(DAMAGED)).outcome() == f"{MISSING} PHOTOS"


def test_a_value_that_is_set_decides_what_is_required():
    desk = desk_with(amount="")
    desk.rule("set_field", field="Amount", value="1500")
    assert desk.outcome() == f"{MISSING} PHOTOS QUOTE"


@pytest.mark.parametrize("kind", ["accept", "waive"])
def test_an_agent_cannot_ask_for_what_a_ruling_has_settled_and_cites_the_ruling(kind):
    desk = desk_with()
    desk.rule(kind, document="PHOTOS")
    result = result_of(play(desk, AGREE))
    assert (result.decision.code, result.checklist) == (COMPLETE, desk.result().checklist)
    assert "rulings://H-1@1" in [each.ref for each in result.evidence]
