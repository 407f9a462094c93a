"""The draft, the desk's own template, and the mail that is put forward."""

import pytest

from casewright_claims.rules import RULES
from casewright_contracts.errors import BadInput
from casewright_contracts.rules import CannotAct
from tests.claims.memory_desk import desk_with

pytestmark = pytest.mark.quick


def test_the_letter_names_the_claim_and_only_the_missing_documents() -> None:
    draft = desk_with(amount="5000").result().draft_notification
    assert draft is not None
    assert "H-1" in draft.subject
    assert draft.body.startswith("Dear Ada Quill,")
    assert "\n\n- Photos, dated\n- Builder's quote\n\n" in draft.body
    assert not any(word in draft.body for word in ("Claim form", "PHOTOS", "QUOTE", "{"))


def test_a_claimant_without_a_name_is_still_greeted() -> None:
    draft = desk_with(claimant="").result().draft_notification
    assert draft is not None
    assert draft.body.startswith("Dear customer,")


def test_a_desks_own_letter_is_filled_once_and_cited() -> None:
    notice = "Subject: {claimant}: {missing_documents}\r\n\r\n{{{claimant}}}\r\n{missing_documents}"
    desk = desk_with({"notice.txt": notice}, claimant="A {case_id}\nBcc: b@example.com")
    draft = desk.result().draft_notification
    assert draft is not None
    assert draft.subject == "A {case_id} Bcc: b@example.com: Photos, dated"
    assert draft.body == "{A {case_id} Bcc: b@example.com}\n- Photos, dated\n"
    assert desk.refs()[-1] == "desk://settings@1"


@pytest.mark.parametrize(
    ("notice", "says"),
    [
        ("Hello\n{missing_documents}", "line 1: the first line must be the subject"),
        ("Subject: {missing_documents}\nHello", "needs {missing_documents}"),
        ("Subject: Hi\n{town}\n{missing_documents}", "line 2: '{town}' is not a placeholder"),
        ("Subject: Hi\n{claimant.upper}{missing_documents}", "Use one of {name}, {case_id}"),
        ("Subject: Hi\n{claimant\n{missing_documents}", "line 2: '{' is not"),
        ("Subject: Hi\n{missing_documents}" + "x" * 20_000, "larger than 16 KiB"),
    ],
)
def test_a_faulty_template_is_refused_at_import(notice: str, says: str) -> None:
    with pytest.raises(BadInput) as caught:
        desk_with({"notice.txt": notice})
    assert says in str(caught.value)


def test_the_mail_is_the_draft_addressed_from_the_case() -> None:
    result, seen = desk_with().run()
    [effect] = RULES.effects(result, seen)
    assert result.draft_notification is not None
    assert (effect.type, effect.channel) == ("send_notification", "mail")
    assert effect.arguments == {"to": "ada@example.com", **result.draft_notification.model_dump()}


def test_without_a_draft_there_is_no_mail() -> None:
    assert RULES.effects(*desk_with(status="closed", claimant_email="").run()) == []


@pytest.mark.parametrize(
    "address", ["", "n/a", "ada", "a@example.com, b@example.com", "a@example.com\nBcc: b"]
)
def test_a_mail_needs_one_valid_address(address: str) -> None:
    with pytest.raises(CannotAct, match="email"):
        RULES.effects(*desk_with(claimant_email=address).run())
