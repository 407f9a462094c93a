"""`PUT` of one case, for a pack whose case is a plain model and for the support desk."""

from datetime import date

import pytest
from pydantic import BaseModel

from casewright_contracts.messages import ToolObserved
from casewright_contracts.tools import Tools
from casewright_support.tools import TOOLS as SUPPORT
from tests.gateway.gateway import Gateway, call


class Errand(BaseModel):
    case_id: str
    prompt: str
    due: date | None = None
    tries: int = 3


@pytest.fixture
async def gateway(admin_url, tmp_path):
    packs = {"errands": Tools(case=Errand), "support": SUPPORT, "bare": Tools()}
    async with Gateway(admin_url, tmp_path, packs).running() as running:
        yield running


async def put(gateway, pack, case_id, /, **fields):
    answer = await gateway.http.put(f"/v1/cases/{case_id}", json={"pack": pack, "fields": fields})
    return answer.json()


async def test_a_plain_case_is_added_changed_and_cleared_field_by_field(gateway):
    fields = {"prompt": "Call Ada.", "due": "2026-05-01", "tries": 1}
    assert (await put(gateway, "errands", "E-1", **fields))["created"] == 1
    assert (await put(gateway, "errands", "E-1", **fields))["unchanged"] == 1
    assert (await put(gateway, "errands", "E-1", tries=None))["changed"] == 1
    stored = {"case_id": "E-1", "prompt": "Call Ada.", "due": "2026-05-01", "tries": 3}
    assert (await gateway.case("E-1"))["body"] == stored

    for case_id, bad, column in [
        ("E-1", {"promt": "x"}, "promt"),
        ("E-1", {"prompt": None}, "prompt"),
        ("E-1", {"due": "soon"}, "due"),
        ("E-1", {"case_id": "E-2"}, "case_id"),
        ("E-2", {"tries": 1}, "prompt"),
    ]:
        refusal = await put(gateway, "errands", case_id, **bad)
        assert (refusal["code"], refusal["problems"][0]["column"]) == ("bad_input", column)
    assert (await gateway.case("E-1"))["body"] == stored
    assert (await put(gateway, "bare", "B-1"))["code"] == "not_offered_by_pack"
    folder = await gateway.post_folder({"a.csv": b"a"}, pack="errands")
    assert "PUT /v1/cases" in folder.json()["detail"]


async def test_a_ticket_needs_no_folder_and_keeps_the_fields_that_are_left_out(gateway):
    body = "I was charged twice for my subscription this month.\n\nKind regards,\nZoë"
    fields = {"from_email": "Zoë <Zoe@Example.com>", "received_at": "2026-05-01T23:30:00-05:00"}
    assert (await put(gateway, "support", "T-1", **fields, body=body))["created"] == 1
    assert (await put(gateway, "support", "T-1", **fields, body=body))["unchanged"] == 1
    assert (await put(gateway, "support", "T-1", Subject="Twice"))["changed"] == 1
    ticket = (await gateway.case("T-1"))["body"]
    assert (ticket["from_email"], ticket["subject"]) == ("zoe@example.com", "Twice")
    assert (ticket["received_at"], ticket["quoted"]) == (
        "2026-05-02T04:30:00Z",
        "Kind regards,\nZoë",
    )
    await gateway.send(call("route_ticket", "T-1").model_copy(update={"pack": "support"}))
    assert (await gateway.expect(ToolObserved)).observation.output["route"] == "billing"

    for bad, column in [
        ({"subject": "Hello"}, "body"),
        ({"body": "Hello", "received_at": "lately"}, "received_at"),
        ({"body": "Hello", "priority": "high"}, "priority"),
        ({"body": ["Hello"]}, "body"),
    ]:
        assert (await put(gateway, "support", "T-2", **bad))["problems"][0]["column"] == column
