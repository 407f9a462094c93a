import pytest

from casewright_claims.rules import RULES as CLAIMS
from casewright_contracts.effects import Mail
from casewright_support.rules import RULES as SUPPORT
from tests.claims.memory_desk import desk_with

pytestmark = pytest.mark.quick

PROOF = {"code": "ACCIDENT_CERTIFICATE", "name": "Proof of accident"}
CLAIM = {
    "missing_documents": [PROOF],
    "checklist": [
        {**PROOF, "state": "missing", "reason": ""},
        {"code": "INVOICE", "name": "Invoice", "state": "present", "reason": ""},
    ],
}
LATE = {"route": "order", "refund": {"amount": "10.00", "currency": "USD"}}


@pytest.mark.parametrize(
    ("rules", "code", "fields", "body", "objection"),
    [
        (CLAIMS, "MISSING", CLAIM, "Thanks for the invoice. Send PROOF of\naccident.", None),
        (CLAIMS, "MISSING", CLAIM, "Send us everything.", "must still ask"),
        (CLAIMS, "MISSING", CLAIM, "1. Proof of accident\n2. Invoice", "not missing"),
        (SUPPORT, "ORDER_DELAYED", LATE, "We are very sorry.", None),
        (SUPPORT, "IDENTITY_UNCLEAR", {"route": "order"}, "Ticket 7001: which order?", None),
        (SUPPORT, "IDENTITY_UNCLEAR", {"route": "order"}, "Is it A-1042?", "no number"),
    ],
)
def test_an_edit_is_held_to_the_packs_policy(rules, code, fields, body, objection):
    result = rules.result(
        decision={"code": code, "explanation": ""},
        recommended_action={"type": "reply"},
        draft_notification={"subject": "Ticket 7001", "body": ""},
        evidence=[],
        **fields,
    )
    mail = Mail(to="ada@example.org", subject="Hello", body=body)
    seen = desk_with().run()[1] if rules is CLAIMS else None
    objections = list(rules.check_edit(mail, result, seen))
    assert [objection in each for each in objections] == [True] * bool(objection)
