"""Files in the workflow: rules 5 to 7, evidence, and what the verifier makes of it.

Recognition is scripted: a page's first line gives its type and its verdict.
"""

from collections.abc import Sequence
from typing import Any

import pytest

from casewright_claims.rules import RULES
from casewright_claims.tools import documents as contents
from casewright_claims.types.reads import READ_PAGE
from casewright_contracts.documents import FileText
from casewright_contracts.errors import BadInput
from casewright_contracts.observed import Observed
from casewright_contracts.values import sha256
from casewright_documents.model import Document, DocumentType
from tests.claims.memory_desk import DAMAGED, POLICIES, MemoryDesk, desk_with, table
from tests.claims.test_verifier import PHOTOS, deciding, faults

COMPLETE = "DOCUMENTS_COMPLETE"
ASKS_PHOTOS = "MISSING_REQUIRED_DOCUMENTS PHOTOS"
INSUFFICIENT = "INSUFFICIENT_EVIDENCE"

GOOD = "PHOTOS counts\nThe kitchen, after the flood"


@pytest.fixture(autouse=True)
def asked(monkeypatch: pytest.MonkeyPatch) -> list[dict[str, DocumentType]]:
    """The types that each call of recognition was given."""
    calls: list[dict[str, DocumentType]] = []

    def recognise(text: FileText, types: Sequence[DocumentType], **_: object) -> list[Document]:
        calls.append({each.code: each for each in types})
        return [
            Document(
                type=code,
                pages=(page.number,),
                verdict=verdict,
                reason=f"It is {verdict}.",
                page=page.number,
                quote=code,
            )
            for page in text.pages
            for code, verdict in [page.text.split()[:2]]
        ]

    monkeypatch.setattr(contents, "read_documents", recognise)
    monkeypatch.setattr(contents, "_remembered", type(contents._remembered)())
    return calls


def holding(*texts: str, also: dict[str, str] | None = None, **changes: str) -> MemoryDesk:
    files = {f"documents/H-1/scan{number}": text for number, text in enumerate(texts)}
    return desk_with(files | (also or {}), **changes)


@pytest.mark.parametrize(
    ("texts", "outcome", "says"),
    [
        ([GOOD], COMPLETE, "Found in scan0: Photos, dated."),
        (["PHOTOS blank"], ASKS_PHOTOS, "scan0 does not count. It is blank."),
        (["FORM counts\fPHOTOS blank"], ASKS_PHOTOS, "Page 2 of scan0 does not count."),
        (["INVOICE counts"], ASKS_PHOTOS, "This policy does not ask for it."),
        (["PHOTOS mention"], ASKS_PHOTOS, "It is mention."),
        (["OTHER unrelated"], ASKS_PHOTOS, "It is unrelated."),
        (["PHOTOS doubtful"], INSUFFICIENT, "scan0 is too doubtful to call."),
        ([DAMAGED], INSUFFICIENT, "scan0 cannot be read. It is damaged."),
        ([f"OTHER unrelated\f{DAMAGED}"], INSUFFICIENT, "scan0 can be read only in part."),
        ([f"{GOOD}\f{DAMAGED}"], COMPLETE, "scan0"),
        ([DAMAGED, "PHOTOS doubtful", "PHOTOS blank", GOOD], COMPLETE, "scan3"),
    ],
)
def test_a_file_counts_by_what_is_found_in_it(texts: list[str], outcome: str, says: str) -> None:
    desk = holding(*texts)
    assert desk.outcome() == outcome
    assert says in desk.result().decision.explanation


def test_the_mailroom_denies_a_document_that_a_file_holds() -> None:
    log = {"receipts.csv": "case_id,document,status,at\nH-1,PHOTOS,rejected,2031-04-01"}
    result = holding(GOOD, DAMAGED, also=log).result()
    assert result.decision.code == "CONFLICTING_EVIDENCE"
    assert "Found in scan0, page 1, but the mailroom" in result.decision.explanation
    assert holding("PHOTOS blank", also=log).outcome() == ASKS_PHOTOS


def test_a_finding_cites_the_files_own_hash_its_page_and_its_words() -> None:
    bundle = f"INVOICE counts\f{GOOD}"
    result = holding(bundle, DAMAGED).result()
    assert [(each.sha256, each.page, each.quote) for each in result.evidence[2:]] == [
        (sha256(bundle), 2, "PHOTOS"),
        (sha256(bundle), 1, "INVOICE"),
        (sha256(DAMAGED), None, None),
    ]
    assert (result.checklist[1].file, result.checklist[1].page) == ("scan0", 2)
    assert "does not ask for it" in result.files[0].documents[0].reason
    assert "does not ask for it" not in result.files[0].documents[1].reason
    assert (result.files[1].readable, result.files[1].reason) == (False, "It is damaged.")


def test_the_letter_says_nothing_of_files_that_were_not_asked_for() -> None:
    with_files = holding("OTHER unrelated", "INVOICE counts").result()
    assert with_files.draft_notification == desk_with().result().draft_notification


def test_a_case_without_files_reads_no_page() -> None:
    assert len(desk_with().run()[1].all) == 5


@pytest.mark.parametrize(
    ("text", "outcome", "says"),
    [
        (f"{GOOD}\nClaim h 2044", ASKS_PHOTOS, "another case, H-2044"),
        (f"{GOOD}\nClaim H-1", COMPLETE, ""),
        (f"{GOOD}\nClaim H-2045", COMPLETE, ""),
        (f"{GOOD}\nH-1 and H-2044", INSUFFICIENT, "also that of H-2044"),
        (f"{GOOD}\fOTHER unrelated H-2044", COMPLETE, ""),
        ("PHOTOS doubtful\nH-2044", ASKS_PHOTOS, "H-2044"),
        (GOOD + "".join(f"\nH-{n}" for n in range(3000, 3400)), INSUFFICIENT, "too many numbers"),
    ],
)
def test_another_cases_document_does_not_count(text: str, outcome: str, says: str) -> None:
    desk = holding(text, also={"cases.csv": table({}, {"case_id": "H-2044", "status": "closed"})})
    assert desk.outcome() == outcome
    assert says in desk.result().decision.explanation


@pytest.mark.parametrize(("files", "pages"), [(205, 1), (3, 900)])
def test_files_that_do_not_fit_are_unread(files: int, pages: int) -> None:
    desk = holding(*("\f".join([f"OTHER unrelated {n}"] * pages) for n in range(files)))
    assert desk.outcome() == INSUFFICIENT
    assert "too many files" in desk.result().decision.explanation


def test_many_cited_pages_are_read_in_rounds() -> None:
    codes = [f"D{number}" for number in range(20)]
    policies = POLICIES + "".join(f"    - {{code: {c}, name: Sheet {c}}}\n" for c in codes)
    desk = holding(
        *(f"{code} counts" for code in [*codes, "SURVEY"]),
        also={"policies.yaml": policies},
        region="Outer Isles",
        incident_date="2031-07-01",
    )
    assert desk.outcome() == COMPLETE


def test_a_content_is_recognised_once(asked: list[Any]) -> None:
    for _ in range(2):
        holding(GOOD).run()
    assert len(asked) == 1
    assert asked[0]["PHOTOS"].names == ("Photos, dated", "Sheet P-2", "照片")


def test_only_the_cases_own_pages_can_be_read() -> None:
    others = {"cases.csv": table({}, {"case_id": "H-2"}), "documents/H-2/b": "OTHER unrelated"}
    desk = holding(GOOD, also=others)

    def page(file: str, number: int) -> Any:
        return desk.read("H-1", READ_PAGE(file=file, page=number).request).output

    assert page("scan0", 1)["text"] == page(sha256(GOOD), 1)["text"] == GOOD
    assert "no such page" in page("scan0", 2)["problem"]
    assert "no such file" in page(sha256("OTHER unrelated"), 1)["problem"]


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"quote": "The  kitchen,\nafter"}, None),
        ({"quote": "The bathroom"}, "words are not on page 1"),
        ({"quote": " "}, "words are not on page 1"),
        ({"page": 3}, "read_page has not given it"),
        ({"page": None}, "both a page and a quote"),
        ({"page": None, "quote": None}, "Only a file shows PHOTOS"),
        ({"page": 2, "quote": "OTHER"}, "Only a file shows PHOTOS"),
    ],
)
def test_a_quotation_is_checked(change: dict[str, Any], says: str | None) -> None:
    desk = holding(f"{GOOD}\fOTHER unrelated")
    case, policy, cited, _ = desk.result().evidence
    found = faults(desk, {"evidence": [case, policy, cited.model_copy(update=change)]})
    assert says in found if says else not found


def test_a_planner_cannot_overrule_recognition() -> None:
    for verdict in ("blank", "mention", "doubtful"):
        assert "nothing shows" in faults(holding(f"PHOTOS {verdict}"), deciding(COMPLETE))
    asking = desk_with().result().model_dump(exclude={"evidence"}) | {"missing_documents": [PHOTOS]}
    assert "but is in scan0, page 1" in faults(holding(GOOD), asking)
    assert "unreadable or doubtful" in faults(holding(DAMAGED), asking)
    told = holding(GOOD).result().model_dump(include={"files", "checklist"})
    assert "holds no PHOTOS that counts" in faults(holding("PHOTOS blank"), told)


def test_a_quotation_needs_its_page_read() -> None:
    result, seen = holding(GOOD).run()
    assert "read_page" in " ".join(RULES.verify(result, Observed(seen.all[:-1])))


def test_a_desk_describes_its_own_types_and_gives_examples(asked: list[Any]) -> None:
    policies = POLICIES.replace("Flood survey}", "Flood survey, description: Water levels}")
    own = {"examples/photos/a": "An example", "examples/TOWING/b": "?", "policies.yaml": policies}
    desk = holding(GOOD, also=own)
    assert desk.refs()[1] == "policy://home@2"
    assert list(desk.imported.shared_files) == ["examples/photos/a"]
    assert "examples/TOWING" in desk.imported.warnings[0]
    assert asked[0]["SURVEY"].description == "Water levels"
    assert [text.pages[0].text for text in asked[0]["PHOTOS"].examples] == ["An example"]


def test_a_requirement_without_a_description_has_no_such_field() -> None:
    assert "description" not in str(desk_with().records["policy", "home"].body)
    with pytest.raises(BadInput, match="`description` takes plain text"):
        desk_with({"policies.yaml": POLICIES.replace("survey}", "survey, description: [a]}")})
