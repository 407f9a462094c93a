import itertools

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from casewright_contracts.documents import FileText, Page, Part
from casewright_documents.model import DocumentType
from casewright_documents.reader import read_documents
from tests.recognition.samples import (
    UNTITLED_STATEMENT,
    counted,
    file_of,
    pay_slip,
    samples,
    text_of,
)

pytestmark = pytest.mark.quick

STATEMENT = text_of("counts LOSS_STATEMENT usual title")
CERTIFICATE = text_of("counts ACCIDENT_CERTIFICATE certificate")
BLANK = text_of("blank ACCIDENT_CERTIFICATE rules dropped")
ESTIMATE = text_of("counts REPAIR_ESTIMATE estimate")


def outline(file):
    return [(item.type, item.verdict, item.pages) for item in read_documents(file)]


def test_a_bundle_is_split_and_continuation_pages_are_joined():
    letter = text_of("mention LOSS_STATEMENT cover letter")
    more = "Page 2 of 2\nWheel alignment 80.00"
    assert outline(file_of(letter, STATEMENT, ESTIMATE, more, BLANK, CERTIFICATE)) == [
        ("LOSS_STATEMENT", "mention", (1,)),
        ("LOSS_STATEMENT", "counts", (2,)),
        ("REPAIR_ESTIMATE", "counts", (3, 4)),
        ("ACCIDENT_CERTIFICATE", "blank", (5,)),
        ("ACCIDENT_CERTIFICATE", "counts", (6,)),
    ]


@pytest.mark.slow
def test_no_two_pages_make_a_document_that_neither_is():
    for pair in itertools.permutations(samples("near_misses"), 2):
        assert counted(read_documents(file_of(*(s.text for s in pair)))) == [], list(map(str, pair))


def test_a_claim_form_runs_on_to_its_declaration():
    first = (
        "Claim Form\nDate of loss: 2026-01-05\nDescribe the damage: dent\n" + "Item: door\n" * 15
    )
    second = "Repair estimate\nReplace door 640.00\nPaint 90.00\nI declare that this is true."
    assert outline(file_of(first, second)) == [("LOSS_STATEMENT", "counts", (1, 2))]


def test_an_attachment_counts_and_the_mail_does_not():
    pages = (
        Page(number=1, text="Hello,\nThe police report is attached."),
        Page(number=2, part=1, text=CERTIFICATE),
    )
    assert outline(FileText(parts=(Part(kind="message"), Part(kind="pdf")), pages=pages)) == [
        ("ACCIDENT_CERTIFICATE", "mention", (1,)),
        ("ACCIDENT_CERTIFICATE", "counts", (2,)),
    ]


def test_a_word_file_may_hold_several_documents_on_its_one_page():
    found = read_documents(file_of("\n\n".join([STATEMENT, CERTIFICATE, ESTIMATE]), kind="word"))
    assert counted(found) == ["LOSS_STATEMENT", "ACCIDENT_CERTIFICATE", "REPAIR_ESTIMATE"]


def test_a_section_of_a_word_form_is_no_document():
    form = text_of("counts LOSS_STATEMENT a section named after another document")
    assert counted(read_documents(file_of(form, kind="word"))) == ["LOSS_STATEMENT"]


LINES = sorted({line for sample in samples() for line in sample.text.splitlines()})
PAGES = st.lists(st.sampled_from(LINES) | st.text(max_size=30), max_size=20).map("\n".join)


@pytest.mark.slow
@settings(deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(PAGES, max_size=4), st.text(max_size=10))
def test_each_page_is_in_one_document_and_quotations_are_exact(pages, name):
    found = read_documents(file_of(*pages), [DocumentType("OWN", (name,), name)])
    assert [page for item in found for page in item.pages] == list(range(1, len(pages) + 1))
    for item in found:
        assert item.quote or item.verdict != "counts"
        assert item.quote is None or item.quote in pages[item.page - 1]


@pytest.mark.parametrize("kind", ["pdf", "text"])
@pytest.mark.parametrize(
    "unit", ["1", "_ ", ". ", "a:", "[", "(", " ", "<", "事故", "Invoice\n", "1,"]
)
def test_a_page_of_one_repeated_thing_is_no_document(unit, kind):
    file = file_of("x" + unit * (19_990 // len(unit)) + "x", kind=kind)
    assert counted(read_documents(file)) == []


@pytest.mark.parametrize("kind", ["pdf", "image"])
def test_two_pay_slips_and_an_untitled_statement_are_three_documents(kind):
    file = file_of(pay_slip("January"), pay_slip("February"), UNTITLED_STATEMENT, kind=kind)
    assert outline(file) == [
        ("PAY_SLIP", "counts", (1,)),
        ("PAY_SLIP", "counts", (2,)),
        ("BANK_STATEMENT", "counts", (3,)),
    ]


def test_two_peoples_pay_slips_for_one_month_are_two_documents():
    file = file_of(pay_slip("January"), pay_slip("January", "Ivo Tan"))
    assert [pages for _, _, pages in outline(file)] == [(1,), (2,)]
