import io
import random
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from casewright_contracts.documents import PAGE_CHARACTERS_MAX, FileText
from casewright_intake.documents import limits
from casewright_intake.documents.read import read_file
from casewright_intake.mail.replies import split_reply
from tests.support.specimens import form_pdf, mail, photo, word, zipped

pytestmark = pytest.mark.quick


def content_of(document) -> bytes:
    out = io.BytesIO()
    document.save(out)
    return out.getvalue()


def test_word_tables_stay_in_place_and_breaks_start_pages():
    text = read_file(word(["Delivery Note", "Crates\t7", "Signed by the driver"], ["Terms"]))
    assert text.parts[0].kind == "word"
    assert [page.text for page in text.pages] == [
        "Delivery Note\nCrates  7\nSigned by the driver",
        "Terms",
    ]
    assert text.pages[0].headings == ("Delivery Note",)


def test_word_headers_boxes_controls_and_tracked_changes():
    def run(text):
        return f"<w:r><w:t xml:space='preserve'>{text}</w:t></w:r>"

    def control(settings, text):
        return (
            f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{run(text)}</w:sdtContent></w:sdt>"
        )

    box = f"<w:txbxContent><w:p>{run('Boxed')}</w:p></w:txbxContent>"
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Orchard Ltd"
    document.sections[0].footer.paragraphs[0].text = "Leeds"
    document.add_heading("Order", 0)
    for markup in (
        run("Name: ") + control("<w:text/>", "Ada"),
        run("Town: ") + control("<w:showingPlcHdr/><w:text/>", "Click here"),
        f"<w:del>{run('six')}</w:del><w:ins>{run('seven')}</w:ins>",
        f"<w:r><m:AlternateContent xmlns:m='m'><m:Choice>{box}</m:Choice>"
        f"<m:Fallback>{box}</m:Fallback></m:AlternateContent></w:r>",
    ):
        document.element.body.insert(-1, parse_xml(f"<w:p {nsdecls('w')}>{markup}</w:p>"))
    (page,) = read_file(content_of(document)).pages
    assert page.text == "Orchard Ltd\nOrder\nName: Ada\nTown:\nseven\nBoxed\nLeeds"
    assert (page.headings, page.fields_filled, page.fields_empty) == (("Order",), 1, 1)


@pytest.mark.slow
def test_a_scan_pasted_into_word_is_read():
    text = read_file(word([], pictures=[photo(["Delivery Note", "Signed by the driver"])]))
    assert text.readable
    assert [page.text for page in text.pages] == ["Delivery Note\nSigned by the driver"]


def test_a_word_file_that_unpacks_hugely_is_refused():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", "")
        archive.writestr("word/document.xml", bytes(limits.MARKUP_BYTES_MAX + 1))
    assert "once unpacked" in read_file(out.getvalue()).problems[0]


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("Reçu du café, payé à Genève", "cp1252"),
        ("Delivery note\nSigned", "utf-16"),
        ("Delivery note\nSigned", "utf-16-le"),
        ("送货单\n收货人已经签收全部货物。请在三个工作日内付款。", "gb18030"),
        ("From: the depot\nTo: all drivers\nSubject: keys", "utf-8-sig"),
    ],
)
def test_text_in_any_encoding(words, encoding):
    text = read_file(words.encode(encoding))
    assert (text.parts[0].kind, text.pages[0].text) == ("text", words)


def test_text_is_normalised():
    assert read_file("ﬁle Ｎｏ．１２\r\n\r\nend".encode()).pages[0].text == "file No.12\nend"


def test_html_is_what_a_browser_shows():
    (page,) = read_file(
        b"<html><style>p{}</style><h1>Order</h1><script>x</script>Fish &amp;\n<b>chips</b>"
        b"<table><tr><td><p>Total</p><td><p>7.50</p></table>"
    ).pages
    assert (page.text, page.headings) == ("Order\nFish & chips\nTotal  7.50", ("Order",))


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>No. <span>12</span><b>3</b>", "No. 123"),
        ("<p>Name <input value=Ada> <input type=checkbox checked> Agreed", "Name Ada [x] Agreed"),
        ("<table><tr><td>Town<td>Leeds<br>Kent<br>UK</table>", "Town  Leeds\nKent\nUK"),
        ("<div style='display:flex'>12</div><div style='display:flex'>3</div>", "12\n3"),
        ("<html><body>Order</body></html><p>Scanned for viruses", "Order\nScanned for viruses"),
        ("<p>" + "<font>" * 1_500 + "Order", "Order"),
    ],
    ids=["inline", "fields", "tall cell", "styles", "after the end", "unclosed"],
)
def test_html_keeps_values_whole_and_beside_their_labels(markup, text):
    assert read_file(markup.encode()).pages[0].text == text


@pytest.mark.parametrize("depth", [1_500, 3_000])
def test_html_that_is_too_deep_is_not_cut_short_in_silence(depth):
    markup = "<p>Order</p>" + "<div>" * depth + "Signed"
    assert "nested too deeply" in read_file(markup.encode()).problems[0]
    assert split_reply(markup).words.endswith("Signed")


@pytest.mark.parametrize("start", ["BMW 320", "ID3 Pro", "MZ 250", "RIFF Ltd"])
def test_text_that_starts_like_another_format_is_text(start):
    assert read_file(f"{start}, sold on Monday".encode()).pages[0].text.startswith(start)


def test_a_long_page_is_split_between_lines_and_nothing_is_lost():
    words = "\n".join(f"line number {number}" for number in range(4_000))
    pages = read_file(words.encode()).pages
    assert len(pages) > len(words) // PAGE_CHARACTERS_MAX
    assert "\n".join(page.text for page in pages) == words


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (random.Random(1).randbytes(2_000), "not read"),
        (b"\0\0\0\x18ftypmp42" + bytes(50), "video"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "old Office"),
        (zipped({"[Content_Types].xml": b"", "xl/workbook.xml": b""}), "only DOCX"),
        (word(["Order"])[:5_000], "cut short"),
        (word([]), "no text"),
        (photo(["Order"])[:900], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(content, reason):
    text = read_file(content)
    assert reason in text.problems[0]
    assert (text.pages, text.transient) == ((), False)


def test_an_oversized_file_is_refused():
    assert "100 MiB" in read_file(bytes(limits.FILE_BYTES_MAX + 1)).problems[0]


def test_damage_never_raises_and_never_passes_for_an_empty_success():
    chance = random.Random(7)
    for whole in (word(["Order"]), mail("Hello", {"a.txt": b"Order"}), zipped({"a": b"Order"})):
        for _ in range(60):
            content = bytearray(whole)
            for _ in range(4):
                content[chance.randrange(len(content))] = chance.randrange(256)
            text = read_file(bytes(content))
            assert text.pages or text.problems
            assert FileText.model_validate_json(text.model_dump_json()) == text
    form = form_pdf("Order", {"Name": "Ada"})
    assert not any(read_file(form[:end]).readable for end in range(8, len(form) // 2, 200))
