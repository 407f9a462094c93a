"""Documents are read and checked against their case, with the real reader."""

import json
import re
from calendar import monthrange
from datetime import date

import pytest

from casewright_claims.rules import RULES
from casewright_contracts.documents import FieldValue, Page
from casewright_contracts.errors import BadInput
from casewright_contracts.observed import Observed
from casewright_contracts.rules import CannotAct
from casewright_documents.case_matching import match_case
from casewright_documents.checks import CaseFacts, Demands, FiledDocument, check_document
from casewright_testing import Rehearsal, ScriptedModel, call
from tests.claims.memory_desk import MemoryDesk, as_typed

COMPLETE, MISSING = "DOCUMENTS_COMPLETE", "MISSING_REQUIRED_DOCUMENTS"
CONFLICT, UNCLEAR = "CONFLICTING_EVIDENCE", "INSUFFICIENT_EVIDENCE"
OWN, STRANGER = "Noemi Castellano", "Harold Wrexham"
PLATE, OTHER_PLATE = "WV61 KPD", "BN08 ZTE"

REPORT = "{code: ACCIDENT_CERTIFICATE, name: Police report}"
ID = "{code: IDENTITY_DOCUMENT, name: Photo ID}"
ESTIMATE = "{code: REPAIR_ESTIMATE, name: Estimate}"
INVOICE = "{code: INVOICE, name: Invoice}"
SLIPS = "{code: PAY_SLIP, name: Pay slips, count: 2, max_age: 3 months}"
STATEMENTS = "{code: BANK_STATEMENT, name: Statements, covers: 3 months, max_age: 2 months}"
BILL = "{code: UTILITY_BILL, name: Proof of address, max_age: 3 months}"


def report(driver=OWN, plate=PLATE, day="14 November 2031"):
    return (
        "Eastmoor Constabulary\nRoad Traffic Collision Report\nReport number: 55102\n"
        f"Date of collision: {day}\nLocation: Quarry Road\nDriver: {driver}\n"
        f"Vehicle registration: {plate}\nThe vehicle left the carriageway and struck a wall."
        " No injuries.\nReporting officer: PC Adeyemi, badge 212"
    )


def passport(name=OWN, expires="2 May 2035"):
    given, surname = name.split()
    return (
        f"PASSPORT\nPassport No: 70418822\nSurname: {surname.upper()}\nGiven names: {given}\n"
        "Nationality: Utopian\nDate of birth: 9 March 1988\nPlace of birth: Eastmoor\n"
        f"Date of expiry: {expires}\nAuthority: Passport Office"
    )


def estimate(who=f"Customer: {OWN}\n", plate=PLATE):
    return (
        f"Hill Street Bodyworks\nRepair Estimate\nDate: 18 November 2031\n{who}"
        f"Vehicle registration: {plate}\nReplace front wing 420.00\nPaint 310.00\nLabour 270.00\n"
        "Estimated total 1,000.00\nValid until 1 November 2031"
    )


def month(number, year=2031):
    return f"01/{number:02}/{year} to {monthrange(year, number)[1]}/{number:02}/{year}"


def slip(number, name=OWN, net="1,912.40", period=None):
    period = f"Pay period: {month(number)}\n" if period is None else period
    return (
        f"Larkfield Nurseries Ltd\nPayslip\nEmployee name: {name}\nTax code: 1257L\n{period}"
        f"Basic pay 2,400.00\nIncome tax 301.20\nNational Insurance 186.40\nNet pay {net}"
    )


def statement(number, year=2031, holder=OWN, paid="Corner Grocer"):
    return (
        f"Meridian Bank\nBank Statement\nAccount holder: {holder}\nAccount number: 40917733\n"
        f"Statement period: {month(number, year)}\nOpening balance 812.00\n"
        f"15/{number:02}/{year} Payment to {paid} 42.10\nClosing balance 769.90"
    )


def bill(day="20 October 2031"):
    dated = f"Bill date: {day}\n" if day else ""
    return (
        f"Fenland Energy\nYour electricity bill\nCustomer: {OWN}\nAccount number: 5520918\n{dated}"
        "Supply address: 8 Vine Row, Eastmoor\nElectricity used 212 kWh\nStanding charge 14.10\n"
        "Amount due 78.25"
    )


TILL = (
    "QUARRY ROAD MOTOR SPARES\nSALES RECEIPT\nReceipt no: 20419\nDate: 15/11/2031 10:42\n"
    "Wiper blade 12.00\nBulb H7 8.50\nVAT 3.42\nTOTAL 20.50\nCASH 25.00\nCHANGE 4.50\nThank you"
)
LICENCE = (
    "DRIVING LICENCE\n1. CASTELLANO\n2. NOEMI\n3. 09.03.1988 Utopia\n4a. 03.05.2025 4c. DVLA\n"
    "4b. 02.05.2035\n5. CASTE803098N99AB\n8. 8 Vine Row, Eastmoor\n9. B"
)
BLANK_FORM = (
    "Motor Claim Form\nName of policyholder: __________\nPolicy number: __________\n"
    "Date of incident: __________\nDescribe what happened: __________\nSignature: __________"
)


def folder(required, *texts, also=None, **changes):
    row = {"case_id": "K-7001", "policy_id": "p", "incident_date": "2031-11-14", "claimant": OWN}
    row |= {"claimant_email": "n@example.com", "insured_ref": PLATE, "amount": "1200", **changes}
    return {
        "cases.csv": f"{','.join(row)}\n{','.join(row.values())}\n",
        "policies.yaml": "- {id: p, version: 1, effective_from: 2020-01-01,"
        f" required_documents: [{required}]}}",
        "desk.yaml": "dates: dmy",
        **{f"documents/K-7001/scan{number}.txt": text for number, text in enumerate(texts)},
        **(also or {}),
    }


def desk(*arguments, **changes):
    return MemoryDesk({p: text.encode() for p, text in folder(*arguments, **changes).items()})


def checks(result, outcome):
    return [c for item in result.checklist for c in item.checks if c.outcome == outcome]


def two(required):
    return required.replace("}", ", count: 2}")


def paid_on(day, net):
    return slip(10, net=net, period=f"Pay period: October 2031\nPay date: {day}/10/2031\n")


def skipping(required, check):
    return required.replace("}", f", skip_checks: [{check}]}}")


@pytest.mark.parametrize(
    ("required", "texts"),
    [
        (REPORT, [report(plate=OTHER_PLATE)]),
        (REPORT, [report("CASTELLANO, Noémi", OTHER_PLATE)]),
        (REPORT, [report(STRANGER)]),
        (REPORT, [report(STRANGER, OTHER_PLATE), report()]),
        (REPORT, [report(day="3 March 2029"), report()]),
        (ID, [passport(expires="14 November 2031")]),
        (ID, [passport(expires="indefinite")]),
        (ID, [passport(expires="05/2035")]),
        (two(ID), [passport(), LICENCE]),
        (two(ESTIMATE), [estimate(), estimate().replace("1,000", "1,100").replace("420", "520")]),
        (SLIPS, [paid_on(15, "912.40"), paid_on(31, "987.15")]),
        (ESTIMATE, [estimate(who="")]),
        (INVOICE, [bill()]),
        (BILL, [bill("14 August 2031")]),
        (SLIPS, [slip(9), slip(10)]),
        (SLIPS, [f"{slip(9)}\f{slip(10)}", slip(9, period="")]),
        (STATEMENTS, [statement(n, holder=f"Mr Piotr Lis and Ms {OWN}") for n in (9, 7, 8)]),
        (skipping(ID, "whose"), [passport(STRANGER)]),
        (skipping(ID, "expiry"), [passport(expires="2 May 2021")]),
        (skipping(REPORT, "incident"), [report(day="3 March 2029")]),
    ],
)
def test_what_counts(required, texts):
    assert desk(required, *texts).outcome("K-7001") == COMPLETE


@pytest.mark.parametrize(
    ("required", "texts", "says"),
    [
        (REPORT, [report(STRANGER, OTHER_PLATE, "3 March 2029")], "is about someone else"),
        (ESTIMATE, [estimate("", OTHER_PLATE)], "is about a different vehicle"),
        (ESTIMATE, [estimate("", OTHER_PLATE).replace("Vehicle registration:", "Golf")], "vehicle"),
        (two(ID), [passport(), passport() + "\nCopy"], "sent more than once"),
        (SLIPS, [paid_on(15, "912.40"), paid_on(31, "912.40")], "sent more than once"),
        (SLIPS, [slip(n, STRANGER) + f"\nApproved by: {OWN}" for n in (9, 10)], "someone else"),
        (ID, [passport(STRANGER)], "The passport that you sent is about someone else"),
        (ID, [passport(expires="2 May 2021")], "The passport that you sent expired on 2 May 2021"),
        ("{code: PASSPORT, name: Passport}", [passport(expires="2 May 2021")], "expired on 2 May"),
        (BILL, [bill("13 August 2031")], "is dated 13 August 2031, which is too old"),
        (SLIPS, [], "We need 2 different ones, no older than 3 months"),
        (SLIPS, [slip(9)], "The pay slip for October 2031 is still missing"),
        (SLIPS, [slip(10), slip(10, net="1,972.40")], "sent more than once"),
        (SLIPS, [slip(7), slip(10)], "ended on 31 July 2031, which is too old"),
        (SLIPS, [slip(n, STRANGER) for n in (9, 10)], "is about someone else"),
        (STATEMENTS, [statement(n) for n in (7, 8, 10)], "for September 2031 is still missing"),
        (STATEMENTS, [statement(n) for n in (9, 10)], "for August 2031 is still missing"),
        (STATEMENTS, [statement(n, 2030) for n in (8, 9, 10)], "ends on 31 October 2030"),
        (STATEMENTS, [statement(n, holder=STRANGER, paid=OWN) for n in (8, 9, 10)], "someone else"),
        ("{code: LOSS_STATEMENT, name: Form}", [BLANK_FORM], "is not filled in"),
    ],
)
def test_the_letter_says_what_is_wrong_and_names_no_stranger(required, texts, says):
    result = desk(required, *texts).result("K-7001")
    assert result.decision.code == MISSING
    assert says in result.draft_notification.body
    for secret in ("wrexham", "harold", "bn08", "2029"):
        assert secret not in result.draft_notification.body.lower()


@pytest.mark.parametrize(
    ("required", "texts", "listed", "decision"),
    [
        (REPORT, [report(day="3 March 2029")], "", CONFLICT),
        (REPORT, [report(day="3 March 2029") + "\nPrinted 14 November 2031"], "", CONFLICT),
        (BILL, [bill(None)], "", UNCLEAR),
        (ID, [passport(expires="2 Mxy 2O2l")], "", UNCLEAR),
        (STATEMENTS, [statement(n, holder="-", paid=OWN) for n in (8, 9, 10)], "", UNCLEAR),
        (SLIPS, [slip(10), slip(9, period="")], "", UNCLEAR),
        (SLIPS, [slip(10), slip(9).replace(f"Employee name: {OWN}\n", "")], "", UNCLEAR),
        (SLIPS, [], "PAY_SLIP", COMPLETE),
        (BILL, [bill(None)], "UTILITY_BILL", COMPLETE),
        (SLIPS, [slip(10)], "PAY_SLIP", MISSING),
        (ID, [passport(expires="2 May 2021")], "Photo ID", MISSING),
        (ID, [passport(STRANGER)], "Photo ID", CONFLICT),
        (f"{INVOICE}, {BILL}", [bill()], "", MISSING),
    ],
)
def test_conflicts_unreadable_values_and_listed_documents(required, texts, listed, decision):
    result = desk(required, *texts, received_documents=listed).result("K-7001")
    assert result.decision.code == decision
    assert bool(checks(result, "unchecked")) or decision != COMPLETE


@pytest.mark.parametrize(
    ("required", "text", "changes", "note"),
    [
        (INVOICE, TILL, {}, "It names nobody."),
        (ID, passport(STRANGER), {"claimant": ""}, "The case has no name to compare."),
    ],
)
def test_what_could_not_be_checked_counts_and_is_said(required, text, changes, note):
    result = desk(required, text, **changes).result("K-7001")
    assert result.decision.code == COMPLETE
    assert note in [each.note for each in checks(result, "unchecked")]


def test_an_expiry_date_that_is_past_either_way_round_needs_no_setting():
    result = desk(ID, passport(expires="03/04/2021"), also={"desk.yaml": "{}"}).result("K-7001")
    assert "expired on 03/04/2021" in result.draft_notification.body


@pytest.mark.parametrize(("confidence", "fault"), [(80, "unreadable"), (None, "someone_else")])
def test_a_plate_that_is_one_character_off_is_doubted_only_in_a_scan(confidence, fault):
    (page,) = as_typed(estimate("", "WV67 KPD").encode()).pages
    pages = [page.model_copy(update={"ocr_confidence": confidence})]
    case = CaseFacts(date(2031, 11, 14), OWN, PLATE)
    matches = match_case("REPAIR_ESTIMATE", {}, pages, case, "K-7001")
    document = FiledDocument("REPAIR_ESTIMATE", "estimate", "a", "0", {}, matches)
    assert check_document(document, case, Demands()).fault.kind == fault


def test_such_a_plate_with_another_name_and_another_day_is_someone_elses():
    text = f"Police report\nDriver: {STRANGER}\nVehicle WV67 KPD\nDate of accident: 2 May 2031"
    pages = [Page(number=1, text=text, ocr_confidence=80)]
    said = {"people": STRANGER, "incident_date": "2031-05-02"}
    fields = {name: FieldValue(value=value, page=1, quote=value) for name, value in said.items()}
    case = CaseFacts(date(2031, 11, 14), OWN, PLATE)
    matches = match_case("ACCIDENT_CERTIFICATE", fields, pages, case, "K-7001")
    document = FiledDocument("ACCIDENT_CERTIFICATE", "report", "a", "0", fields, matches)
    assert matches.misread_reference
    assert check_document(document, case, Demands()).fault.kind == "someone_else"


def test_each_value_stands_beside_the_cases_with_its_quotation():
    result = desk(ESTIMATE, estimate()).result("K-7001")
    rows = {c.label: (c.document_says, c.case_says, c.outcome) for c in result.checklist[0].checks}
    assert rows == {
        "Name": (OWN, OWN, "passed"),
        "Reference": (PLATE, PLATE, "passed"),
        "Total": ("1000.00", "1200.00", "unchecked"),
    }
    (file,) = result.files
    assert all(
        c.quote in estimate() and c.sha256 == file.sha256 for c in result.checklist[0].checks
    )
    assert file.documents[0].fields["date"].value == "2031-11-18"


def test_a_second_valid_document_is_said_to_count_and_a_strangers_is_not():
    texts = estimate(), estimate() + "\nSecond opinion", estimate(f"Customer: {STRANGER}\n", "-")
    result = desk(f"{ESTIMATE}, {ID}", *texts).result("K-7001")
    assert [f.documents[0].verdict for f in result.files] == ["counts", "counts", "misfiled"]
    assert not re.search("scan[01]", result.decision.explanation)


@pytest.mark.parametrize(
    ("said", "told"),
    [
        ({"reason": "expired", "tell_customer": True}, True),
        ({"reason": "Noemi's photo is cut off", "tell_customer": True}, True),
        ({"reason": "looks forged", "tell_customer": False}, False),
        ({"reason": "stored by an earlier release"}, False),
    ],
)
def test_the_letter_gives_a_handlers_reason_if_it_was_meant_for_the_customer(said, told):
    refused = desk(ID, passport())
    refused.correct("K-7001", "scan0.txt", [], **said)
    assert (said["reason"] in refused.result("K-7001").draft_notification.body) == told


def test_a_handlers_reason_that_names_a_stranger_is_left_out():
    refused = desk(ID, passport(STRANGER))
    refused.correct("K-7001", "scan0.txt", [], reason="It is Mr Wrexham's", tell_customer=True)
    assert "Wrexham" not in refused.result("K-7001").draft_notification.body


@pytest.mark.parametrize(
    ("required", "text", "decision"),
    [
        (ID, passport("Noemi Maidenname"), COMPLETE),
        (REPORT, report(day="13 November 2031"), COMPLETE),
        (BILL, bill(None), COMPLETE),
        (ID, passport(expires="2 May 2021"), MISSING),
        (SLIPS, slip(10), MISSING),
        (SLIPS, f"{slip(10)}\f{slip(9, STRANGER)}", MISSING),
    ],
)
def test_a_correction_settles_what_and_whose_but_not_dates_or_numbers(required, text, decision):
    held = desk(required, text)
    held.correct("K-7001", "scan0.txt", [re.search(r"code: (\w+)", required)[1]])
    assert held.result("K-7001").decision.code == decision


def test_a_correction_teaches_its_own_desk_only():
    def ticket(number):
        return (
            f"Kestrel Roadside\nJob sheet {number}\nPicked up: Quarry Road\nTaken to: Hill Street"
            f" yard\nWinch used: yes\nMiles carried: {number % 40}\nOn 14/11/2031 for {OWN}"
        )

    both = folder(INVOICE)["cases.csv"] + f"K-7002,p,2031-11-14,{OWN},n@example.com,,1\n"
    also = {"cases.csv": both, "documents/K-7002/job.txt": ticket(5517)}
    taught, other = (desk("{code: TOW, name: Tow}", ticket(4402), also=also) for _ in "ab")
    taught.correct("K-7001", "scan0.txt", ["TOW"])
    assert taught.outcome("K-7002") == COMPLETE
    assert other.outcome("K-7002") != COMPLETE


def test_a_types_own_fields_are_read_and_shown_beside_the_cases_column():
    required = "{code: PAY_SLIP, name: Slip, fields: [Tax code, {name: gross, labels: Basic pay, kind: amount}]}"  # noqa: E501
    result = desk(required, slip(10), tax_code="1257L").result("K-7001")
    rows = {c.label: (c.document_says, c.outcome) for c in result.checklist[0].checks}
    assert (rows["Tax code"], rows["Gross"]) == (("1257L", "passed"), ("2400.00", "unchecked"))


@pytest.mark.parametrize("mode", ["workflow", "auto", "team"])
def test_every_mode_refuses_a_strangers_report(mode):
    files = folder(REPORT, report(STRANGER, OTHER_PLATE, "3 March 2029"))
    played = Rehearsal("casewright_claims", files).investigate(
        "K-7001",
        mode=mode,
        **({"model": ScriptedModel(call("conclude"))} if mode == "auto" else {}),
    )
    assert (played.decision, played.refusals) == (MISSING, [])
    assert "is about someone else" in played.run.result.draft_notification.body


def test_an_agent_is_told_of_a_failed_check_and_cannot_pass_over_it():
    rehearsal = Rehearsal("casewright_claims", folder(ID, passport(expires="2 May 2021")))
    model = ScriptedModel(call("conclude", decision=COMPLETE))
    played = rehearsal.investigate("K-7001", mode="agent", model=model)
    assert (played.decision, played.refusals, played.run.fallback) == (MISSING, [], None)
    assert "expired on 2 May 2021" in played.prompts[0].content
    assert "expired on 2 May 2021" in played.run.result.draft_notification.body


def test_the_verifier_refuses_a_checklist_that_hides_a_failed_check():
    result, seen = desk(ID, passport(STRANGER), passport()).run("K-7001")
    tidied = result.checklist[0].model_copy(update={"checks": tuple(checks(result, "passed"))})
    (fault,) = RULES.verify(result.model_copy(update={"checklist": (tidied,)}), seen)
    assert "checks must be those" in fault


def test_a_run_whose_files_were_listed_by_the_last_release_still_finishes():
    from casewright_claims.planners import investigate

    _, seen = desk(f"{ID}, {REPORT}", passport()).run("K-7001")
    (listing,) = (each for each in seen.all if each.call.tool == "list_documents")
    for name in ("label", "fields", "matches"):
        del listing.output["files"][0]["documents"][0][name]
    old = Observed(seen.all)
    result = investigate(old)
    assert [each.code for each in result.missing_documents] == ["ACCIDENT_CERTIFICATE"]
    assert list(RULES.verify(result, old)) == []


@pytest.mark.parametrize(
    ("key", "says"),
    [
        ("count: 0", "whole number from 1"),
        ("count: two", "whole number from 1"),
        ("max_age: 3", "such as `3 months`"),
        ("covers: [3 months]", "such as `3 months`"),
        ("skip_checks: [whos]", "Did you mean `whose`?"),
        ("fields: [{name: a, kind: money}]", "text, date or amount"),
    ],
)
def test_a_faulty_key_is_refused_at_import(key, says):
    with pytest.raises(BadInput) as caught:
        desk(ID.replace("}", f", {key}}}"))
    assert says in str(caught.value)


LENDER = {
    "desk.yaml": "dates: dmy\ncase_noun: application",
    "requirements.yaml": folder(f"{ID}, {SLIPS}")["policies.yaml"],
    "cases.csv": "Application ID,Product,Application date,Applicant,Email,Reference\n"
    f"A-1,p,2031-11-14,{OWN},,\nA-2,p,2031-11-14,{OWN},,\nA-3,p,,{OWN},,\nA-4,p,2001-01-01,,,\n"
    f"A-5,p,2031-11-14,,,77\nA-6,p,2031-11-14,,,77\nA-7,p,2031-11-14,{OWN},,\n",
    "documents/A-1/all.txt": f"{passport()}\f{slip(9)}\f{slip(10)}",
    "documents/A-2/id.txt": passport(expires="2 May 2021"),
    "documents/A-7/slip.txt": slip(9, period=""),
}


@pytest.mark.parametrize("mode", ["workflow", "team"])
def test_a_lender_never_reads_of_claims_or_incidents(mode):
    rehearsal = Rehearsal("casewright_claims", LENDER)
    results = [rehearsal.investigate(f"A-{n}", mode=mode).run.result for n in range(1, 8)]
    assert len({each.decision.code for each in results}) == 5
    assert "your application of 14 November 2031" in results[1].draft_notification.body
    shown = json.dumps([each.model_dump(mode="json") for each in results])
    assert re.findall(".{20}(?:claim|incident|insured).{20}", shown, re.IGNORECASE) == []


def test_a_lenders_errors_and_own_letter_use_its_words():
    def lender(changes):
        return MemoryDesk({path: text.encode() for path, text in (LENDER | changes).items()})

    own = lender({"notice.txt": "Subject: Your {case_noun}\n{name}, {date}\n{missing_documents}"})
    result, seen = own.run("A-2")
    assert result.draft_notification.subject == "Your application"
    assert result.draft_notification.body.startswith(f"{OWN}, 14 November 2031")
    with pytest.raises(CannotAct, match="has no email"):
        RULES.effects(result, seen)
    with pytest.raises(BadInput, match=r"no column for date\."):
        lender({"cases.csv": "case_id,policy_id\nA-1,p"})
    mapped = "case_noun: application\ncolumns: {incident_date: Lodged, case_id: Reference}"
    other = lender({"desk.yaml": mapped, "cases.csv": "Reference,Lodged,Product\nA-9,2031-11-14,p"})
    assert other.records["case", "A-9"].body["insured_ref"] is None


def test_an_exact_header_beats_a_vague_one():
    vague = {"name": "Fixed Five", "date": "2040-01-01"}
    lender = desk(ID, passport(), also={"desk.yaml": "case_noun: application"}, **vague)
    assert lender.outcome("K-7001") == COMPLETE


@pytest.mark.parametrize(("name", "decision"), [(OWN, COMPLETE), (STRANGER, MISSING)])
def test_a_desks_own_type_is_checked_by_the_person_in_its_sentences(name, decision):
    required = "{code: EMPLOYMENT, name: Confirmation of employment}"
    text = (
        "Larkfield Nurseries Ltd\n2 November 2031\nConfirmation of employment\n"
        f"This letter confirms that {name} has been employed by us as a gardener since 3 May 2024,"
        " on a permanent contract.\nYours faithfully,\nGreta Holm\nHR Manager"
    )
    assert desk(required, text).result("K-7001").decision.code == decision


def test_many_cases_with_one_reference_are_counted_only_so_far():
    rows = "".join(f"K-{n},p,2031-11-14,{PLATE}\n" for n in range(200))
    many = desk(ID, also={"cases.csv": f"case_id,policy_id,incident_date,insured_ref\n{rows}"})
    assert "at least 45 more" in many.result("K-199").decision.explanation


@pytest.mark.parametrize(
    ("claimant", "written", "decision"),
    [
        ("Emma Vale", "Mr E Vale", MISSING),
        ("Thomas Vale", "Mrs T. Vale", MISSING),
        ("Emma Vale", "Miss E Vale", COMPLETE),
        ("Emma Vale", "Mr and Mrs E Vale", COMPLETE),
        ("Jo Vale", "JOANNE VALE", COMPLETE),
        ("Gwen Vale", "Gwendolyn Vale", UNCLEAR),
        ("Henrietta Vale", "Henny Vale", UNCLEAR),
        ("Gwen Vale", "Gwendolyn Marsh", MISSING),
    ],
)
def test_titles_and_short_names(claimant, written, decision):
    required = "{code: PAY_SLIP, name: Pay slip}"
    result = desk(required, slip(10, written), claimant=claimant).result("K-7001")
    assert result.decision.code == decision


@pytest.mark.parametrize(
    ("required", "text", "differs"),
    [
        (REPORT, report(plate=OTHER_PLATE), ["reference"]),
        (REPORT, report(STRANGER), ["name"]),
        (ESTIMATE, estimate(), ["total"]),
        (REPORT, report(), []),
    ],
)
def test_a_complete_case_says_what_differs(required, text, differs):
    decision = desk(required, text).result("K-7001").decision
    assert decision.code == COMPLETE
    assert re.findall(r"Look at the (\w+) in scan0.txt", decision.explanation) == differs
