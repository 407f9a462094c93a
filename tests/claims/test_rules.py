"""The seven rules, from a folder to a verified result."""

import pytest

from tests.claims.memory_desk import DAMAGED, POLICIES, desk_with, table

pytestmark = pytest.mark.quick

COMPLETE = "DOCUMENTS_COMPLETE"
ASKS_PHOTOS = "MISSING_REQUIRED_DOCUMENTS PHOTOS"
INSUFFICIENT = "INSUFFICIENT_EVIDENCE"
CONFLICTING = "CONFLICTING_EVIDENCE"
NOT_APPLICABLE = "POLICY_NOT_APPLICABLE"


def log(*rows: str) -> dict[str, str]:
    return {"receipts.csv": "\n".join(["case_id,document,status,at", *rows])}


@pytest.mark.parametrize("status", ["closed", "Closed", " CLOSED "])
def test_a_closed_case_is_decided_without_any_read(status: str) -> None:
    result, seen = desk_with(status=status, incident_date="").run()
    assert result.decision.code == "CASE_CLOSED"
    assert len(seen.all) == 1


def test_duplicates_are_open_cases_with_one_reference_and_date() -> None:
    cases = table(
        {"case_id": "A", "insured_ref": "QX 12-Z"},
        {"case_id": "B", "insured_ref": "qx12z"},
        {"case_id": "other-day", "insured_ref": "QX12Z", "incident_date": "2031-03-05"},
        {"case_id": "closed", "insured_ref": "R7", "status": "closed"},
        {"case_id": "reopened", "insured_ref": "R7"},
        *({"case_id": f"blank-{n}", "insured_ref": ["", "n/a", "//"][n % 3]} for n in range(6)),
    )
    desk = desk_with({"cases.csv": cases})
    assert desk.outcome("A") == desk.outcome("B") == "POSSIBLE_DUPLICATE"
    assert desk.refs("A") == ["case://A@1", "case://B@1"]
    for case_id in ("other-day", "reopened", "blank-0", "blank-1", "blank-2"):
        assert desk.outcome(case_id) == ASKS_PHOTOS


def test_a_crowd_of_duplicates_is_counted_but_not_all_listed() -> None:
    cases = table(*({"case_id": f"D{n}", "insured_ref": "same"} for n in range(41)))
    result = desk_with({"cases.csv": cases}).result("D0")
    assert len(result.evidence) == 11
    assert "35 more" in result.decision.explanation


@pytest.mark.parametrize(
    ("changes", "version"),
    [
        ({"incident_date": "2030-01-01"}, "1"),
        ({"incident_date": "2030-12-31"}, "1"),
        ({"incident_date": "2031-01-01"}, "2"),
        ({"incident_date": "2031-06-01", "region": "OUTER-ISLES"}, "2-isles"),
        ({"incident_date": "2031-05-31", "region": "Outer Isles"}, "2"),
        ({"incident_date": "2031-06-01", "region": "Outer Isles", "policy_version": "2"}, "2"),
        ({"incident_date": "2031-06-01", "region": "", "policy_version": "2"}, "2"),
        ({"region": "", "incident_date": "2031-07-01"}, "2"),
        ({"policy_id": "HOME"}, "2"),
    ],
)
def test_the_version_is_chosen_by_date_and_region(changes: dict[str, str], version: str) -> None:
    assert desk_with(**changes).refs() == ["case://H-1@1", f"policy://home@{version}"]


@pytest.mark.parametrize(
    ("changes", "outcome", "says"),
    [
        ({"incident_date": "", "policy_id": "boat"}, INSUFFICIENT, "no incident date"),
        ({"incident_date": "2029-12-31"}, NOT_APPLICABLE, "31 December 2029"),
        ({"policy_version": "1"}, NOT_APPLICABLE, "bound to home 1"),
        ({"policy_version": "9"}, NOT_APPLICABLE, "has only 1, 2 and 2-isles"),
        ({"policy_version": "2-isles", "incident_date": "2031-07-01"}, NOT_APPLICABLE, "mainland"),
        ({"policy_id": "boat"}, NOT_APPLICABLE, "no policy called boat"),
        ({"policy_id": ""}, NOT_APPLICABLE, "names no policy"),
        ({"amount": ""}, INSUFFICIENT, "no value for amount"),
    ],
)
def test_a_case_that_cannot_be_checked_says_why(
    changes: dict[str, str], outcome: str, says: str
) -> None:
    desk = desk_with(**changes)
    assert desk.outcome() == outcome
    assert says in desk.result().decision.explanation


def test_overlapping_versions_conflict() -> None:
    policies = POLICIES.replace("2030-12-31", "2031-12-31")
    assert desk_with({"policies.yaml": policies}).outcome() == CONFLICTING


def test_a_version_that_lost_its_zero_is_not_guessed() -> None:
    policies = {"policies.yaml": POLICIES.replace('"2"', "2031.10")}
    assert desk_with(policies, policy_version="2031.10").refs()[1] == "policy://home@2031.10"
    assert desk_with(policies, policy_version="2031.1").outcome() == NOT_APPLICABLE


@pytest.mark.parametrize(
    ("listed", "outcome"),
    [
        ("claim-FORM ;; sheet p2;", COMPLETE),
        ("form；照片", COMPLETE),
        ("FORM; Photos, dated", COMPLETE),
        ("FORM, PHOTOS, INVOICE", COMPLETE),
        ("FORM | Photos, dated", COMPLETE),
        ("FORM\nPHOTOS", COMPLETE),
        ("FORM; PHOTOS, still to come", ASKS_PHOTOS),
        ("FORM; no photos", ASKS_PHOTOS),
        ("", "MISSING_REQUIRED_DOCUMENTS FORM PHOTOS"),
    ],
)
def test_documents_are_listed_as_people_type_them(listed: str, outcome: str) -> None:
    assert desk_with(received_documents=listed).outcome() == outcome


@pytest.mark.parametrize(
    ("entries", "stands"),
    [
        (["received,2031-04-02", "rejected,2031-04-01"], True),
        (["received,2031-04-01", "Not Received,2031-04-02"], False),
        (["RECEIVED,2031-04-01T10:00Z", "rejected,2031-04-01T11:00+02:00"], True),
        (["received,2031-04-01", "rejected,2031-04-01"], False),
        (["received,"], True),
        (["received,", "rejected,2031-04-01"], False),
        (["received,2031-04-01", "rejected,"], False),
    ],
)
def test_the_latest_receipt_stands(entries: list[str], stands: bool) -> None:
    names = ["sheet p-2", "PHOTOS"]
    receipts = log(*(f"h-1,{names[n]},{entry}" for n, entry in enumerate(entries)))
    assert desk_with(receipts).outcome() == (COMPLETE if stands else ASKS_PHOTOS)
    listed = desk_with(receipts, received_documents="FORM; PHOTOS")
    assert listed.outcome() == (COMPLETE if stands else CONFLICTING)
    assert listed.refs() == ["case://H-1@1", "policy://home@2", "receipts://H-1@1"]


def test_a_denied_document_that_is_not_required_is_no_conflict() -> None:
    desk = desk_with(log("H-1,QUOTE,rejected,2031-04-01"), received_documents="FORM;PHOTOS;QUOTE")
    assert desk.outcome() == COMPLETE


def test_unreadable_files_matter_only_when_something_is_missing() -> None:
    scan = {"Documents/h-1/post/scan.pdf": DAMAGED}
    assert desk_with(scan, received_documents="FORM; PHOTOS").outcome() == COMPLETE
    desk = desk_with(scan)
    assert desk.outcome() == INSUFFICIENT
    assert [file.name for file in desk.result().files] == ["post/scan.pdf"]


def test_the_checklist_gives_every_requirement_a_state_and_a_reason() -> None:
    assert [(i.code, i.state, i.reason) for i in desk_with().result().checklist] == [
        ("FORM", "present", "Listed as received."),
        ("PHOTOS", "missing", "Neither listed nor logged as received."),
        ("QUOTE", "not_required", "Required only when amount is over 1000."),
    ]


@pytest.mark.parametrize(
    ("when", "changes", "required"),
    [
        ("{amount: {gt: 1000}}", {"amount": "1000.00"}, False),
        ("{amount: {gt: 1000}}", {"amount": "€1.000,01"}, True),
        ("{amount: {gte: 200, lt: 300}}", {}, True),
        ("{amount: {gte: 100, lte: 199}}", {}, False),
        ("{injury: true}", {"injury": "Yes"}, True),
        ("{injury: no}", {"injury": "1"}, False),
        ("{injury: {gt: 0}}", {"injury": "2"}, True),
        ("{injury: {gt: 0}}", {"injury": "0"}, False),
        ("{cause: Burst pipe}", {"Cause": "burst_pipe"}, True),
        ("{cause: {in: [fire, flood]}, amount: 200}", {"cause": "FLOOD"}, True),
        ("{cause: [fire, flood], amount: 201}", {"cause": "flood"}, False),
        ("{grade: A+}", {"grade": "A-"}, False),
        ("{called: None}", {"called": "none"}, True),
        ("{postcode: 01067}", {"postcode": "1067"}, False),
        ("{region: Mainland}", {}, True),
        ("{Built On: {lt: 1990-01-01}}", {"built on": "31/12/1989"}, True),
        ("{incident_date: {gt: 2031-03-04}}", {}, False),
        ("{cause: fire}", {}, None),
        ("{cause: fire}", {"cause": "?"}, None),
        ("{amount: {gt: 900}, injury: true}", {"injury": ""}, None),
    ],
)
def test_when_tests_any_column(when: str, changes: dict[str, str], required: bool | None) -> None:
    policies = {"policies.yaml": POLICIES.replace("{amount: {gt: 1000}}", when)}
    desk = desk_with(policies, received_documents="FORM; PHOTOS", **changes)
    outcomes = {True: "MISSING_REQUIRED_DOCUMENTS QUOTE", False: COMPLETE, None: INSUFFICIENT}
    assert desk.outcome() == outcomes[required]
    assert desk.refs()[1] == "policy://home@2"


@pytest.mark.parametrize("amount", ["5", "2000"])
def test_a_repeated_code_is_asked_for_once_when_any_entry_applies(amount: str) -> None:
    second = "    - {code: QUOTE, name: Builder's quote, when: {amount: {gt: 1}}}\n"
    policies = POLICIES.replace("    - {code: QUOTE", second + "    - {code: QUOTE")
    assert desk_with({"policies.yaml": policies}, amount=amount).outcome() == f"{ASKS_PHOTOS} QUOTE"
