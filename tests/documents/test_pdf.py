import io
from collections.abc import Callable

import pypdfium2
import pytest
from PIL import ImageFilter
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from casewright_intake.documents import limits
from casewright_intake.documents.read import read_file
from tests.support.specimens import draw, form_pdf, picture, scanned_pdf, text_pdf

LINES = ["Delivery Note", "Order number\t48213", "Signed by the driver on arrival"]
TEXT = "Delivery Note\nOrder number  48213\nSigned by the driver on arrival"


def drawn(paint: Callable[[Canvas], object]) -> bytes:
    out = io.BytesIO()
    canvas = Canvas(out)
    paint(canvas)
    canvas.showPage()
    canvas.save()
    return out.getvalue()


def edited(content: bytes, edit: Callable[[pypdfium2.PdfDocument], object]) -> bytes:
    document, out = pypdfium2.PdfDocument(content), io.BytesIO()
    edit(document)
    document.save(out)
    return out.getvalue()


def mismapped(lines: list[bytes], meanings: dict[int, str]) -> bytes:
    """A page that looks right, in a font that misstates what some of its glyphs mean."""
    pairs = "".join(f"<{code:02x}> <{ord(char):04x}>\n" for code, char in meanings.items())
    table = f"begincmap {len(meanings)} beginbfchar\n{pairs}endbfchar endcmap".encode()
    page = b"BT /F 14 Tf 24 TL 30 150 Td " + b"".join(b"(%s) Tj T* " % x for x in lines) + b"ET"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 500 200]/Contents 5 0 R"
        b"/Resources<</Font<</F 4 0 R>>>>>>",
        b"<</Type/Font/Subtype/Type1/BaseFont/Times-Roman/ToUnicode 6 0 R>>",
        *(b"<</Length %d>>stream\n%s\nendstream" % (len(x), x) for x in (page, table)),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF"


def test_pages_keep_their_numbers_rows_and_headings():
    text = read_file(text_pdf(LINES, [], ["送货单", "收货人已经签收全部货物"]))
    assert text.readable
    assert [(page.number, page.text, page.headings) for page in text.pages] == [
        (1, TEXT, ("Delivery Note",)),
        (2, "", ()),
        (3, "送货单\n收货人已经签收全部货物", ("送货单",)),
    ]
    assert text.pages[0].ocr_confidence is None


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_text_is_ordered_by_its_place_not_by_when_it_was_drawn(degrees):
    def paint(canvas):
        canvas.translate(300, 400)
        canvas.rotate(degrees)
        for x, y, word in [(90, -20, "two"), (90, 0, "one"), (0, -20, "Second"), (0, 0, "First")]:
            canvas.drawString(x, y, word)

    assert read_file(drawn(paint)).pages[0].text == "First  one\nSecond  two"


def test_values_of_form_fields_stand_beside_their_labels():
    (page,) = read_file(form_pdf("Order", {"Name:": "Ada", "Phone:": "", "Town:": "Leeds"})).pages
    assert page.text == "Order\nName:  Ada\nPhone:\nTown:  Leeds"
    assert (page.fields_filled, page.fields_empty) == (2, 1)


def test_ticks_and_typed_notes_are_text():
    def paint(canvas):
        draw(canvas, ["Order", "Name:", "Urgent", "Fragile"])
        canvas.freeTextAnnotation("Ada", "/Helv 12 Tf", Rect=(200, 732, 300, 748))
        canvas.acroForm.checkbox(name="urgent", checked=True, x=200, y=710, size=12)
        canvas.acroForm.checkbox(name="fragile", x=200, y=686, size=12)

    assert read_file(drawn(paint)).pages[0].text == "Order\nName:  Ada\nUrgent  [x]\nFragile"


@pytest.mark.parametrize("meaning", ["\ufb01", "\ue001", "\x01", "5", "."])
def test_a_ligature_is_mended_whatever_the_font_calls_it(meaning):
    content = mismapped([b"We con\xaerm that the of\xaecer classi\xaees it"], {0xAE: meaning})
    assert read_file(content).pages[0].text == "We confirm that the officer classifies it"


def test_calibris_misnamed_ligatures_are_mended():
    content = mismapped([b"Informa\xaeon le\xafer"], {0xAE: "Ɵ", 0xAF: "Ʃ"})
    assert read_file(content).pages[0].text == "Information letter"


@pytest.mark.parametrize("shift", [-29, 3, 0xE000])
def test_a_garbage_text_layer_gives_way_to_ocr(shift):
    lines = [
        b"The driver delivered seven crates of apples",
        b"They were counted and signed for at the warehouse gate",
    ]
    letters = {code: chr(code + shift) for code in range(65, 123)}
    (page,) = read_file(mismapped(lines, letters)).pages
    assert page.text == b"\n".join(lines).decode()


def test_a_stamp_does_not_hide_the_scan_under_it():
    (page,) = read_file(scanned_pdf(LINES, stamp="Received 2 March")).pages
    assert page.text.split() == [*TEXT.split(), "Received", "2", "March"]
    assert page.headings[0] == "Delivery Note"


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_picture_among_typed_text_is_read_in_its_place(rotation):
    def paint(canvas):
        canvas.drawString(60, 800, "Copy enclosed below")
        canvas.drawImage(ImageReader(picture(LINES)), 40, 560, 400, 137)
        canvas.drawString(60, 300, "Kind regards")

    content = edited(drawn(paint), lambda document: document[0].set_rotation(rotation))
    (page,) = read_file(content).pages
    assert page.text.split() == f"Copy enclosed below {TEXT} Kind regards".split()


def test_an_illegible_page_is_named_and_the_others_are_kept():
    blurred = pypdfium2.PdfDocument(scanned_pdf(picture(LINES).filter(ImageFilter.GaussianBlur(6))))
    text = read_file(edited(text_pdf(LINES), lambda document: document.import_pages(blurred)))
    assert text.pages[0].text == TEXT
    assert text.problems[0].startswith("Page 2 is too blurred")


def test_attached_files_are_parts():
    def attach(document):
        document.new_attachment("note.pdf").set_data(text_pdf(LINES))

    text = read_file(edited(text_pdf(["Cover"]), attach))
    assert [part.name for part in text.parts] == ["", "note.pdf"]
    assert [(page.part, page.text) for page in text.pages] == [(0, "Cover"), (1, TEXT)]


def test_only_a_password_to_open_makes_it_unreadable():
    restricted = StandardEncryption("", "owner", canCopy=0)
    assert read_file(text_pdf(LINES, encrypt=restricted)).pages[0].text == TEXT
    assert "password" in read_file(text_pdf(LINES, encrypt="secret")).problems[0]


def test_cut_short_and_blank_files_say_so():
    assert "cut short" in read_file(text_pdf(LINES)[:300]).problems[0]
    assert "blank" in read_file(text_pdf([], [])).problems[0]


REPORT = [
    "Delivery Note",
    *(f"Crate {n} of the order was signed for on 1{n} May" for n in range(10)),
]
MISREAD = [line.replace("e", "o").replace("May", "Mey") for line in REPORT]


def searchable(transcript, under=False, blur=0):
    """A scan, and a scanner's reading of it: invisible, or under the picture."""
    scan = pypdfium2.PdfDocument(text_pdf(REPORT))[0].render(1.5).to_pil()

    def paint(canvas):
        if under:
            draw(canvas, transcript)
        canvas.drawImage(ImageReader(scan.filter(ImageFilter.GaussianBlur(blur))), 0, 0, 595, 842)
        if not under:
            canvas.addLiteral("3 Tr")
            draw(canvas, transcript)

    return read_file(drawn(paint)).pages[0]


@pytest.mark.parametrize(
    ("transcript", "under"),
    [(MISREAD, False), (MISREAD, True), (MISREAD[:3], False)],
    ids=["invisible", "under the picture", "in part"],
)
def test_a_clear_scan_wins_over_a_poor_hidden_text_layer(transcript, under):
    assert searchable(transcript, under).text.split() == " ".join(REPORT).split()


@pytest.mark.parametrize("blur", [0, 6])
def test_a_hidden_text_layer_stays_if_it_is_right_or_ocr_is_no_better(blur):
    page = searchable(REPORT, blur=blur)
    assert (page.text.split("\n"), page.ocr_confidence) == (REPORT, None)


def test_scans_up_to_the_limit_count_and_the_rest_is_reported(monkeypatch):
    monkeypatch.setattr(limits, "SCANS_MAX", 1)
    typed = pypdfium2.PdfDocument(text_pdf(["Terms"]))
    text = read_file(edited(scanned_pdf(*[LINES] * 3), lambda pdf: pdf.import_pages(typed)))
    assert [page.text.split() for page in text.pages] == [TEXT.split(), [], [], ["Terms"]]
    assert "pages 2 to 3 were not read" in text.problems[0]


def test_when_time_runs_short_what_was_read_counts():
    scans = pypdfium2.PdfDocument(scanned_pdf(LINES))
    text = read_file(edited(text_pdf(LINES), lambda pdf: pdf.import_pages(scans)), seconds=0)
    assert [page.text for page in text.pages] == [TEXT, ""]
    assert "takes too long" in text.problems[0]


def test_pages_up_to_the_limit_count_and_the_rest_is_reported():
    text = read_file(text_pdf(LINES, *[[]] * limits.PAGES_MAX))
    assert (len(text.pages), text.pages[0].text) == (limits.PAGES_MAX, TEXT)
    assert "2,000 pages. The rest was not read" in text.problems[0]
