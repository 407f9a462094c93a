"""Real PDFs, where only the words' positions tell which label a value belongs to."""

from io import BytesIO

from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from casewright_contracts.documents import Page
from casewright_documents.fields import read_fields
from casewright_documents.matching import find_name
from casewright_intake.documents.read import read_file


def printed(*rows):
    file = BytesIO()
    canvas = Canvas(file)
    for number, row in enumerate(rows):
        for left, text in row.items():
            canvas.drawString(left, 780 - 18 * number, text)
    canvas.save()
    return read_file(file.getvalue()).pages


def values(pages, type):
    return {name: field.value for name, field in read_fields(pages, type).items()}


def test_an_empty_column_does_not_shift_the_values():
    pages = printed(
        {50: "Order date", 170: "Invoice date", 290: "Due date", 420: "Amount due"},
        {170: "3 May 2025", 290: "2 June 2025", 440: "118.00"},
    )
    assert values(pages, "INVOICE") == {"date": "2025-05-03", "total": "118.00"}


def test_each_of_two_columns_has_its_own_heading():
    pages = printed(
        {50: "Employer", 320: "Employee"},
        {50: "Name: Noor Akram", 320: "Name: Ife Bello"},
        {320: "Pay period"},
        {50: "Leeds", 320: "October 2025"},
    )
    assert values(pages, "PAY_SLIP") == {
        "people": ("Ife Bello",),
        "period_start": "2025-10-01",
        "period_end": "2025-10-31",
    }


def test_a_cards_names_are_joined_across_other_fields():
    pages = printed(
        {50: "Sex", 200: "Surname", 400: "Nationality"},
        {200: "VOSS", 400: "UTOPIAN"},
        {200: "Given names", 400: "Date of expiry"},
        {50: "F", 200: "EDDA MARIE", 400: "14 JAN 2031"},
    )
    assert values(pages, "IDENTITY_DOCUMENT")["expires"] == "2031-01-14"
    assert find_name("Edda Voss", pages).quote in pages[0].text
    assert not find_name("Udo Voss", pages)


PIECES = [
    *["Total", "Date", "Name", "Surname", "Given names", "Driver", "Period", "Plate", "to", "Cash"],
    *["1.", "2.", "12.50", "31/12/2025", "May 2025", "1 - 31 Oct 2025", "00/00/00", "Anna", "Mr"],
    *[
        ":",
        "|",
        "||",
        "\n",
        "\n",
        "  ",
        " ",
        " ",
        "/",
        "(",
        "-",
        "*",
        "ß",
        "İ",
        "姓名",
        "\r",
        "²",
        "٣",
    ],
]
TYPES = ["INVOICE", "PAY_SLIP", "IDENTITY_DOCUMENT", "ACCIDENT_CERTIFICATE", "TAX_FORM", "LEASE"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.sampled_from(TYPES))
def test_any_text_is_read_and_every_quotation_is_exact(text, type):
    for field in read_fields([Page(number=1, text=text)], type).values():
        assert field.quote in text and 0 < len(field.quote) <= 160
