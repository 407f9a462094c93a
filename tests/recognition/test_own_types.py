from dataclasses import replace

import pytest

from casewright_documents.model import DocumentType, Lesson, OwnField
from casewright_documents.reader import read_documents
from tests.recognition.samples import (
    UNTITLED_STATEMENT,
    counted,
    file_of,
    pay_slip,
    samples,
    text_of,
)

TOWING = "Rapid Towing\nInvoice\nDate: 2026-03-01\nTow to depot 140.00\nAmount due 140.00"
KEYS = "Key return slip\nVehicle: {}\nKeys handed over: 2\nTaken in by: {}\nDate: 2026-03-0{}"
SURVEY = (
    "Dryfast Ltd\nVisit on 3 March 2026\nProperty: 4 Elm Row\n"
    "Moisture readings: wall 38%, floor 41%\nSource of the water leak: pipe under the sink\n"
    "Technician: B. Cho"
)
BY_DESCRIPTION = DocumentType(
    "LEAK_REPORT",
    ("Leak detection report",),
    "A technician's findings on the source of a water leak in a property, with moisture readings.",
)
BY_EXAMPLE = DocumentType(
    "HANDOVER",
    examples=(file_of(KEYS.format("AB 1", "Jo", 1)), file_of(KEYS.format("CD 2", "Sam", 2))),
)


def found(text, *types):
    return counted(read_documents(file_of(text), types))


def test_an_alias_is_a_title():
    text = "Form RT-9\nDate: 2026-03-01\nVehicle: AB 123\nLocation: Mill Road\nRef: 5512"
    alias = DocumentType("ACCIDENT_CERTIFICATE", ("Form RT-9",))
    assert found(text, alias) == ["ACCIDENT_CERTIFICATE"]
    assert found(text.replace("RT-9", "RT-90"), alias) == []
    assert found("Hello,\nI will send Form RT-9 on 3 March 2026.", alias) == []


def test_a_built_in_kind_is_reported_under_the_desks_code():
    police = DocumentType("POLICE_REPORT", ("Police report",))
    for sample in samples("documents"):
        if sample.type == "ACCIDENT_CERTIFICATE" and found(sample.text):
            assert found(sample.text, police) == ["POLICE_REPORT"]


def test_a_narrower_type_takes_only_its_own():
    towing = DocumentType("TOWING_INVOICE", ("Towing invoice",))
    assert found(TOWING, towing) == ["TOWING_INVOICE"]
    assert found(text_of("counts INVOICE invoice"), towing) == ["INVOICE"]


def test_a_licence_is_no_passport():
    types = DocumentType("PASSPORT"), DocumentType("LICENCE", ("Driving licence",))
    assert found(text_of("counts IDENTITY_DOCUMENT driver license"), *types) == ["LICENCE"]
    zone = text_of("counts IDENTITY_DOCUMENT only the machine-readable zone")
    assert found(zone, *types) == ["PASSPORT"]
    assert found(text_of("counts IDENTITY_DOCUMENT identity card"), *types) == ["IDENTITY_DOCUMENT"]


def test_a_near_miss_counts_when_the_desk_asks_for_it():
    registration = DocumentType("REGISTRATION", ("Vehicle registration",))
    assert found(text_of("unrelated OTHER vehicle registration"), registration) == ["REGISTRATION"]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Boiler Service Sheet\nEngineer: B. Cho\nDate: 2026-01-05\nPressure: 1.4 bar", "counts"),
        ("Boiler Service Sheet\nEngineer: ______\nDate: ______\nPressure: ______", "blank"),
        ("Hello,\nThe boiler service sheet will follow.", "mention"),
        ("Boiler Service Sheet", "mention"),
    ],
)
def test_a_type_known_by_name_alone(text, verdict):
    [item] = read_documents(file_of(text), [DocumentType("BOILER", ("Boiler service sheet",))])
    assert (item.type, item.verdict) == ("BOILER", verdict)


@pytest.fixture(params=["with the model", "without it"])
def either_way(request):
    if request.param == "with the model":
        request.getfixturevalue("model")


def test_a_type_known_by_description(either_way):
    assert found(SURVEY, BY_DESCRIPTION) == ["LEAK_REPORT"]


def test_a_type_known_by_examples(either_way):
    assert found(KEYS.format("EF 3", "Alex", 3), BY_EXAMPLE) == ["HANDOVER"]
    blank = "Key return slip\nVehicle:\nKeys handed over:\nTaken in by:\nDate:"
    assert found(blank, BY_EXAMPLE) == []


def test_own_types_leave_other_texts_alone(either_way):
    for sample in samples():
        file = file_of(sample.text)
        assert read_documents(file, [BY_DESCRIPTION, BY_EXAMPLE]) == read_documents(file), str(
            sample
        )


ELECTRICITY = (
    "Northern Power\nYour electricity bill\nMs Nora Pike, 7 Quarry Way\nAccount number 55120934\n"
    "Bill date: 4 March 2026\nBilling period: 1 February 2026 to 28 February 2026\n"
    "Meter reading 20441  Units used 310 kWh\nStanding charge 14.00\nAmount due £96.40"
)


def test_described_types_take_the_known_types_that_they_describe():
    types = (
        DocumentType("ADDRESS", ("Proof of address",), "A recent gas, electricity or water bill."),
        DocumentType("INCOME", ("Proof of income",), "A pay slip from the applicant's employer."),
        DocumentType("FUNDS", ("Proof of funds",), "A bank statement that shows the deposit."),
    )
    assert found(ELECTRICITY, *types) == ["ADDRESS"]
    assert found(UNTITLED_STATEMENT, *types) == ["FUNDS"]
    assert found(pay_slip("January"), *types) == ["INCOME"]


def test_a_desks_own_fields_are_read_with_their_quotations():
    keys = OwnField("keys", ("Keys handed over",))
    handover = replace(BY_EXAMPLE, fields=(keys,))
    [item] = read_documents(file_of(KEYS.format("EF 3", "Alex", 3)), [handover])
    assert (item.fields["keys"].value, item.fields["keys"].page) == ("2", 1)
    assert "Keys handed over: 2" in item.fields["keys"].quote


def test_a_correction_teaches_only_the_desk_that_made_it():
    types = [DocumentType("HANDOVER")]
    lesson = Lesson(file_of(KEYS.format("AB 1", "Jo", 1)), "HANDOVER")
    file = file_of(KEYS.format("EF 3", "Alex", 3))
    assert counted(read_documents(file, types, lessons=[lesson])) == ["HANDOVER"]
    assert counted(read_documents(file, types)) == []


def test_refusing_one_persons_pay_slip_does_not_refuse_the_next():
    refused = Lesson(file_of(pay_slip("January", "Ivo Tan")), None)
    file = file_of(pay_slip("February"))
    assert counted(read_documents(file, lessons=[refused])) == ["PAY_SLIP"]
