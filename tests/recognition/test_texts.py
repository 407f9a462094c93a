import pytest

from casewright_claims.recognition import recognise
from casewright_contracts.documents import FileText, Page, Part
from tests.recognition.samples import Sample, counted, file_of, samples, text_of

each_sample = pytest.mark.parametrize("sample", samples(), ids=str)


def allowed(sample: Sample) -> set[str]:
    return {sample.type} if sample.verdict == "counts" else set()


@each_sample
def test_a_text_gets_its_verdict_and_an_exact_quotation(sample, model):
    [found] = recognise(file_of(sample.text))
    assert (found.verdict, found.type) == (sample.verdict, sample.type)
    assert found.quote or found.verdict != "counts"
    assert (found.quote or "") in sample.text


@each_sample
def test_nothing_is_miscounted_without_the_model(sample):
    assert set(counted(recognise(file_of(sample.text)))) <= allowed(sample)


def test_nearly_every_document_counts_without_the_model():
    documents = [sample for sample in samples() if sample.verdict == "counts"]
    right = [s for s in documents if counted(recognise(file_of(s.text))) == [s.type]]
    assert len(right) >= 0.93 * len(documents)


@each_sample
def test_nothing_is_miscounted_when_ocr_drops_the_rules(sample):
    text = sample.text.replace("_", "").replace("..", "")
    assert set(counted(recognise(file_of(text)))) <= allowed(sample)


@each_sample
def test_nothing_is_miscounted_when_ocr_drops_the_spaces(sample):
    assert set(counted(recognise(file_of(sample.text.replace(" ", ""))))) <= allowed(sample)


@each_sample
def test_the_words_of_a_mail_never_count(sample):
    assert counted(recognise(file_of(sample.text, kind="message"))) == []


def test_an_account_of_the_loss_in_a_mail_goes_to_a_person():
    [found] = recognise(file_of(text_of("counts LOSS_STATEMENT no title"), kind="message"))
    assert (found.verdict, found.type) == ("doubtful", "LOSS_STATEMENT")


def test_a_mail_that_quotes_an_awaited_report_mentions_it():
    text = text_of("mention ACCIDENT_CERTIFICATE quoted by number")
    [found] = recognise(file_of(text, kind="message"))
    assert (found.verdict, found.type) == ("mention", "ACCIDENT_CERTIFICATE")


def test_a_form_whose_fields_are_all_empty_is_blank():
    page = Page(number=1, text="Claim Form\nVersion of 2 May 2024\nAbout the loss", fields_empty=12)
    [found] = recognise(FileText(parts=(Part(kind="pdf"),), pages=(page,)))
    assert found.verdict == "blank"


def test_a_photo_without_text_is_unrelated():
    [found] = recognise(file_of("", kind="image"))
    assert (found.verdict, found.type, found.pages) == ("unrelated", "OTHER", (1,))
