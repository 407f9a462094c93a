import pytest

from casewright_contracts.documents import FileText, Page, Part
from casewright_documents.reader import read_documents
from tests.recognition.samples import Sample, counted, file_of, samples, text_of

each_sample = pytest.mark.parametrize("sample", samples(), ids=str)


def allowed(sample: Sample) -> set[str]:
    return {sample.type} if sample.verdict == "counts" else set()


@each_sample
def test_a_text_counts_only_as_what_it_is_and_is_never_overlooked(sample):
    [found] = read_documents(file_of(sample.text))
    assert set(counted([found])) <= allowed(sample)
    if sample.verdict in ("counts", "doubtful"):
        assert found.verdict in ("counts", "doubtful")
    assert found.quote or found.verdict != "counts"
    assert (found.quote or "") in sample.text


@pytest.mark.parametrize(
    ("verdict", "share"), [("counts", 0.97), ("blank", 0.9), ("mention", 0.8), ("unrelated", 0.6)]
)
def test_few_texts_are_left_to_a_person(verdict, share):
    wanted = [sample for sample in samples() if sample.verdict == verdict]
    given = [read_documents(file_of(sample.text))[0].verdict for sample in wanted]
    assert given.count(verdict) >= share * len(wanted)


@each_sample
def test_nothing_is_miscounted_when_ocr_drops_the_rules(sample):
    text = sample.text.replace("_", "").replace("..", "")
    assert set(counted(read_documents(file_of(text)))) <= allowed(sample)


@each_sample
def test_nothing_is_miscounted_when_ocr_drops_the_spaces(sample):
    assert set(counted(read_documents(file_of(sample.text.replace(" ", ""))))) <= allowed(sample)


@each_sample
def test_the_words_of_a_mail_never_count(sample):
    assert counted(read_documents(file_of(sample.text, kind="message"))) == []


def test_an_account_of_the_loss_in_a_mail_goes_to_a_person():
    [found] = read_documents(file_of(text_of("counts LOSS_STATEMENT no title"), kind="message"))
    assert (found.verdict, found.type) == ("doubtful", "LOSS_STATEMENT")


def test_a_mail_that_quotes_an_awaited_report_mentions_it():
    text = text_of("mention ACCIDENT_CERTIFICATE quoted by number")
    [found] = read_documents(file_of(text, kind="message"))
    assert (found.verdict, found.type) == ("mention", "ACCIDENT_CERTIFICATE")


def test_a_form_whose_fields_are_all_empty_is_blank():
    page = Page(number=1, text="Claim Form\nVersion of 2 May 2024\nAbout the loss", fields_empty=12)
    [found] = read_documents(FileText(parts=(Part(kind="pdf"),), pages=(page,)))
    assert found.verdict == "blank"


def test_a_photo_without_text_is_unrelated():
    [found] = read_documents(file_of("", kind="image"))
    assert (found.verdict, found.type, found.pages) == ("unrelated", "OTHER", (1,))


@pytest.mark.parametrize("sample", samples("abroad"), ids=str)
def test_foreign_documents_count_and_their_near_misses_do_not(sample):
    assert set(counted(read_documents(file_of(sample.text)))) == allowed(sample)
