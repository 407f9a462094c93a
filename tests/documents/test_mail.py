import pytest
from PIL import Image

from casewright_intake.documents import limits
from casewright_intake.documents.read import read_file
from tests.documents import msg_files
from tests.support.specimens import mail, message, photo, saved, text_pdf, zipped

pytestmark = pytest.mark.quick

NOTE = text_pdf(["Delivery Note"])


def outline(content: bytes) -> list[tuple[str, str, str]]:
    """Each page's kind, the name of its part, and its last line."""
    text = read_file(content)
    assert text.problems == []
    assert [page.number for page in text.pages] == list(range(1, len(text.pages) + 1))
    return [
        (text.parts[page.part].kind, text.parts[page.part].name, page.text.split("\n")[-1])
        for page in text.pages
    ]


def test_a_mails_own_words_come_first():
    text = read_file(mail("请查收。", {"scan.jpg": NOTE}, subject="送货单 attached"))
    assert text.pages[0].text == (
        "From: Ada Byron <ada@example.com>\nTo: desk@example.org\nSubject: 送货单 attached\n"
        "Date: Mon, 02 Mar 2026 09:30:00 +0000\n请查收。"
    )
    assert [(part.kind, part.name) for part in text.parts] == [("message", ""), ("pdf", "scan.jpg")]


def test_forwarded_mails_and_zips_are_opened():
    inner, outer = message("Here it is"), message("See below")
    packed = zipped({"a/note.pdf": NOTE, "__MACOSX/a/._note.pdf": b"\0\5"})
    inner.add_attachment(packed, "application", "zip", filename="all.zip")
    outer.add_attachment(inner)
    assert outline(outer.as_bytes()) == [
        ("message", "", "See below"),
        ("message", "attachment 1", "Here it is"),
        ("pdf", "a/note.pdf", "Delivery Note"),
    ]


def test_a_body_in_two_versions_is_read_once_and_html_alone_is_enough():
    both, html = message("Hello"), message("")
    both.add_alternative("<p>Hello</p>", subtype="html")
    html.set_content("<p>Hello</p>", subtype="html")
    assert read_file(both.as_bytes()).pages == read_file(html.as_bytes()).pages
    assert outline(html.as_bytes()) == [("message", "", "Hello")]


@pytest.mark.slow
def test_logos_signatures_and_cards_are_passed_over_but_a_pasted_photo_is_read():
    made = message("Hello")
    for size in ((1, 1), (48, 48), (300, 90)):
        made.add_attachment(
            saved(Image.new("RGB", size, "navy")), "image", "png", disposition="inline"
        )
    made.add_attachment(b"\x30\x82\0\1", "application", "pkcs7-signature", filename="smime.p7s")
    made.add_attachment("BEGIN:VCARD", subtype="vcard", filename="ada.vcf")
    made.add_attachment("BEGIN:VCALENDAR", subtype="calendar")
    pasted = photo(["Delivery Note", "Signed by the driver"])
    made.add_attachment(pasted, "image", "jpeg", disposition="inline", filename="image1.jpg")
    assert outline(made.as_bytes()) == [
        ("message", "", "Hello"),
        ("image", "image1.jpg", "Signed by the driver"),
    ]


@pytest.mark.parametrize("charset", ["gb2312", "no-such-set", "utf-8"])
def test_raw_headers_and_misdeclared_bodies(charset):
    words = "收货人已经签收全部货物。请在三个工作日内付款。"
    head = f"From: a@example.com\nSubject: Café\nContent-Type: text/plain; charset={charset}\n\n"
    (page,) = read_file(head.encode() + words.encode("gbk")).pages
    assert page.text == f"From: a@example.com\nSubject: Café\n{words}"


def test_a_bad_attachment_is_named_and_the_others_are_read():
    text = read_file(mail("Hello", {"locked.pdf": text_pdf(["A"], encrypt="x"), "note.pdf": NOTE}))
    (problem,) = text.problems
    assert problem.startswith("locked.pdf: The PDF is encrypted")
    assert text.pages[-1].text == "Delivery Note"


def test_cut_short_and_encrypted_mails_say_so():
    assert "cut short" in read_file(mail("Hello", {"note.pdf": NOTE})[:-100]).problems[0]
    sealed = b"From: a@example.com\nContent-Type: application/pkcs7-mime\n\nMIAG"
    assert "encrypted" in read_file(sealed).problems[0]


def test_limits_on_depth_and_number():
    content = NOTE
    for _ in range(limits.DEPTH_MAX):
        content = zipped({"inner": content})
    assert read_file(content).pages[0].text == "Delivery Note"
    assert "nested" in read_file(zipped({"inner": content})).problems[0]
    many = zipped({str(number): b"a" for number in range(limits.ATTACHMENTS_MAX + 1)})
    text = read_file(many)
    assert len(text.pages) == limits.ATTACHMENTS_MAX
    assert "500 attachments. The last 1 of them" in text.problems[0]


def test_outlook_messages_with_a_mail_inside():
    inner = msg_files.message("Note", "Here it is", {"note.pdf": NOTE}, attached=True)
    outer = msg_files.message("送货单", "See below", {"a.txt": b"Order", "Note": inner})
    content = msg_files.compound_file(outer)
    assert sorted(outline(content)) == [
        ("message", "", "See below"),
        ("message", "Note", "Here it is"),
        ("pdf", "note.pdf", "Delivery Note"),
        ("text", "a.txt", "Order"),
    ]
    assert (
        read_file(content)
        .pages[0]
        .text.startswith('From: "Ada" <ada@example.com>\nTo: Desk\nSubject: 送货单\n')
    )
