"""Whatever a file holds is read or reported."""

import datetime
import io
import struct
import zipfile
from email.message import EmailMessage

import docx as python_docx
import pypdfium2
import pypdfium2.raw as pdfium
import pytest
from compressed_rtf import compress
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from PIL import Image, ImageDraw

from casewright_intake.documents.page_images import page_image
from casewright_intake.documents.page_places import place_of
from casewright_intake.documents.read import read_file
from tests.documents import msg_files
from tests.documents.test_pdf import edited
from tests.support.specimens import mail, picture, saved, text_pdf, word, zipped

pytestmark = pytest.mark.quick

NOTE, ORDER = text_pdf(["Delivery Note"]), text_pdf(["Order 48213"])
SCAN = saved(picture(["Delivery Note", "Signed by the driver on arrival"]))
SCANNED = "Delivery Note\nSigned by the driver on arrival"


def texts(content):
    text = read_file(content)
    assert text.problems == []
    return [page.text for page in text.pages]


def problem(content):
    [only] = read_file(content).problems
    return only


def sized(data):
    return struct.pack("<I", len(data)) + data


def winmail(body, files):
    def record(level, name, kind, data):
        return (
            struct.pack("<BHH", level, name, kind)
            + sized(data)
            + struct.pack("<H", sum(data) % 2**16)
        )

    packed = compress(body)
    formatted = struct.pack("<IHHI", 1, 0x102, 0x1009, 1) + sized(packed) + bytes(-len(packed) % 4)
    records = [record(1, 0x9007, 6, struct.pack("<II", 1252, 0)), record(1, 0x9003, 6, formatted)]
    for name, content in files.items():
        records += [
            record(2, 0x9002, 6, bytes(14)),
            record(2, 0x8010, 1, name.encode("cp1252") + b"\0"),
        ]
        records.append(record(2, 0x800F, 6, content))
    return b"\x78\x9f\x3e\x22\1\0" + b"".join(records)


def test_winmail_gives_its_words_and_every_file():
    held = winmail(rb"{\rtf1 Both enclosed\par}", {"Lieferung März.pdf": NOTE, "b.pdf": ORDER})
    content = mail("Hello", {"winmail.dat": held})
    assert texts(content)[1:] == ["Both enclosed", "Delivery Note", "Order 48213"]
    text = read_file(content)
    assert [part.name for part in text.parts[2:]] == ["Lieferung März.pdf", "b.pdf"]
    assert page_image(content, place_of(text, 4))
    assert "cut short" in read_file(held[: -len(ORDER) - 8]).problems[0]


@pytest.fixture(scope="module")
def signer():
    key = rsa.generate_private_key(65537, 2048)
    name = x509.Name.from_rfc4514_string("CN=Ada")
    day = datetime.datetime(2026, 1, 1, tzinfo=datetime.UTC)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, day, day)
    return certificate.sign(key, hashes.SHA256()), key


def signed(content, signer):
    builder = pkcs7.PKCS7SignatureBuilder(content).add_signer(*signer, hashes.SHA256())
    return builder.sign(Encoding.DER, [pkcs7.PKCS7Options.Binary])


def smime(envelope):
    made = EmailMessage()
    made["From"] = "ada@example.com"
    made.set_content(envelope, "application", "pkcs7-mime", filename="smime.p7m")
    return made.as_bytes()


def test_a_signed_mail_is_read_and_an_encrypted_one_reported(signer):
    inner = mail("Enclosed", {"note.pdf": NOTE})
    inner = inner[inner.index(b"MIME-Version") :]
    envelope = signed(inner, signer)
    assert texts(smime(envelope)) == ["From: ada@example.com\nEnclosed", "Delivery Note"]
    in_outlook = msg_files.message("Note", "", {"smime.p7m": envelope})
    assert texts(msg_files.compound_file(in_outlook))[1:] == ["Enclosed", "Delivery Note"]
    sealing = pkcs7.PKCS7EnvelopeBuilder().set_data(inner).add_recipient(signer[0])
    sealed = sealing.encrypt(Encoding.DER, [])
    assert "is encrypted." in problem(smime(sealed))
    assert "is encrypted." in problem(sealed)


def test_a_signed_document_is_read(signer):
    assert texts(signed(NOTE, signer)) == ["Delivery Note"]
    assert texts(smime(signed(NOTE, signer)))[1:] == ["Delivery Note"]


def test_an_outlook_message_with_only_formatted_words():
    values = {0x37: "Note", 0x1009: compress(rb"{\rtf1 Seven crates\par}")}
    content = msg_files.compound_file(msg_files.properties(values, header=32))
    assert texts(content) == ["Subject: Note\nSeven crates"]


def packaged(content):
    return b"\2\0a.pdf\0C:\\a.pdf\0\0\0\3\0" + sized(b"C:\\Temp\\a.pdf\0") + sized(content)


def docx(body, links=(), files=None):
    relations = "".join(
        f'<Relationship Id="{path}" Type="x/{kind}" Target="{path}"/>' for kind, path in links
    )
    return zipped(
        {
            "[Content_Types].xml": b"<Types/>",
            "word/document.xml": f"<document><body>{body}</body></document>".encode(),
            "word/_rels/document.xml.rels": f"<Relationships>{relations}</Relationships>".encode(),
        }
        | {f"word/{name}": content for name, content in (files or {}).items()}
    )


COVER = "<p><r><t>See below</t></r></p>"
INSERTED = {
    "by Acrobat": ("oleObject", lambda: msg_files.compound_file({"CONTENTS": NOTE})),
    "as a package": (
        "oleObject",
        lambda: msg_files.compound_file({"\x01Ole10Native": sized(packaged(NOTE))}),
    ),
    "a Word file": ("package", lambda: word(["Delivery Note"])),
}


@pytest.mark.parametrize("how", INSERTED)
def test_a_file_inserted_into_word_is_read_and_its_icon_passed_over(how):
    kind, make = INSERTED[how]
    icon = (
        "<object><shape style='width:500pt;height:700pt'><imagedata id='i.emf'/></shape></object>"
    )
    links = [(kind, "o.bin"), ("image", "i.emf")]
    content = docx(COVER + icon, links, {"o.bin": make(), "i.emf": b"\1\0\0\0"})
    assert texts(content) == ["See below", "Delivery Note"]


def drawing(side):
    extent = f"<extent cx='{side}' cy='{side}'/>"
    return f"<drawing><inline>{extent}<blip embed='a.emf'/></inline></drawing>"


@pytest.mark.parametrize(
    ("body", "link", "content", "reason"),
    [
        ("", ("oleObject", "o.bin"), msg_files.compound_file({"Workbook": b"1"}), "old Office"),
        ("", ("oleObject", "elsewhere.pdf"), None, "links to a file"),
        ("", ("control", "activeX1.xml"), b"<ocx/>", "ActiveX"),
        (drawing(5_000_000), ("image", "a.emf"), b"\1", "large drawing"),
    ],
    ids=["sheet", "link", "control", "drawing"],
)
def test_what_word_holds_and_is_not_read_is_reported(body, link, content, reason):
    made = docx(COVER + body, [link], content and {link[1]: content})
    assert reason in problem(made)
    assert read_file(made).pages[0].text == "See below"


def test_a_drawn_logo_is_no_problem():
    assert texts(docx(COVER + drawing(900_000), [("image", "a.emf")], {"a.emf": b"\1"}))


@pytest.mark.slow
def test_a_logo_of_many_pixels_is_no_problem_and_a_letterheads_words_are_read():
    logo, out = Image.new("RGB", (900, 900), "white"), io.BytesIO()
    ImageDraw.Draw(logo).ellipse((100, 100, 800, 800), outline="navy", width=6)
    document = python_docx.Document()
    document.add_paragraph("See below")
    document.add_picture(io.BytesIO(saved(logo)), width=900_000)
    for content in (saved(logo, "JPEG"), SCAN):
        document.sections[0].header.paragraphs[0].add_run().add_picture(io.BytesIO(content))
    document.save(out)
    assert texts(out.getvalue()) == ["See below", SCANNED]


def test_words_tick_boxes_of_every_age_and_its_older_lists():
    def field(settings):
        return f"<fldChar><ffData>{settings}</ffData></fldChar>"

    marks = [
        field("<checkBox><default val='0'/><checked/></checkBox>"),
        field("<checkBox><default val='1'/></checkBox>"),
        field("<checkBox><default val='1'/><checked val='0'/></checkBox>"),
        "<sym font='Wingdings' char='F0FE'/><t> </t>",
        "<t>☒ </t>",
        field("<ddList><result val='1'/><listEntry val='Air'/><listEntry val='Sea '/></ddList>"),
    ]
    content = docx("".join(f"<p><r>{mark}</r><r><t>Post</t></r></p>" for mark in marks))
    assert texts(content) == ["[x] Post\n[x] Post\n[ ] Post\n[x] Post\n[x] Post\nSea Post"]


def odt(body, files=None):
    styles = (
        "<style name='Big'><text-properties font-size='20pt'/></style>"
        "<style name='New'><paragraph-properties break-before='page'/></style>"
    )
    xml = f"<d xmlns='urn:odf'>{styles}<body><text>{body}</text></body></d>"
    kind = b"application/vnd.oasis.opendocument.text"
    return zipped({"mimetype": kind, "content.xml": xml.encode(), **(files or {})})


def test_odt_text_tables_boxes_and_changes():
    content = odt(
        "<forms><checkbox id='c' current-state='checked'/>"
        "<text id='t' current-value='Ada'/></forms>"
        "<tracked-changes><p>six</p></tracked-changes>"
        "<p style-name='Big'>Delivery <span>No</span>te</p>"
        "<table><table-row><table-cell><p>Crates</p></table-cell>"
        "<table-cell><p>7</p></table-cell></table-row></table>"
        "<p><control control='c'/>Signed<tab/>by<control control='t'/></p>"
        "<p style-name='New'>Terms</p>",
        {"styles.xml": b"<s><header><p>Orchard Ltd</p></header></s>"},
    )
    first = "Orchard Ltd\nDelivery Note\nCrates  7\n[x] Signed  by Ada"
    assert texts(content) == [first, "Terms"]
    assert read_file(content).pages[0].headings == ("Delivery Note",)


@pytest.mark.slow
def test_odt_pictures_and_objects():
    def frame(inner):
        return f"<p><frame width='15cm' height='20cm'>{inner}</frame></p>"

    preview = "<image href='./ObjectReplacements/1'/>"
    body = frame("<image href='Pictures/a.png'/>") + frame(f"<object-ole href='./1'/>{preview}")
    files = {
        "Pictures/a.png": SCAN,
        "1": msg_files.compound_file({"CONTENTS": ORDER}),
        "ObjectReplacements/1": b"VCLMTF\0\0",
        "2/content.xml": b"<d><body><p>Crates</p></body></d>",
    }
    body += frame(f"<object href='./2'/>{preview}")
    assert texts(odt(body, files)) == ["Crates", SCANNED, "Order 48213"]
    assert "links to" in problem(odt("<p>See</p>" + frame("<image href='../a.png'/>")))
    assert "password" in problem(odt("", {"META-INF/manifest.xml": b"<encryption-data/>"}))


@pytest.mark.slow
def test_rtf_text_boxes_pictures_and_objects():
    inserted = bytes(8) + sized(b"Package\0") + sized(b"") + sized(b"") + sized(packaged(ORDER))
    preview = r"{\pict\wmetafile8\picwgoal9000\pichgoal9000 0100}"
    content = (
        r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}}{\header \pard Orchard Ltd\par}"
        r"Lieferung M\'e4rz\par\trowd Crates\cell 7\cell\row"
        r"{\field{\*\fldinst{FORMCHECKBOX}{\*\formfield{\fftype1\ffres25\ffdefres1}}}{\fldrslt}}"
        r"Signed\par{\shp{\*\shpinst{\sp{\sn a}{\sv 1}}{\shptxt Boxed\par}}}\page Terms\par"
        r"{\*\shppict{\pict{\*\picprop{\sp{\sn a}{\sv 1}}}\pngblip{\*\blipuid 0a1b}"
        + SCAN.hex()
        + "}}"
        r"{\nonshppict" + preview + "}"
        r"{\object\objemb{\*\objdata "
        + inserted.hex()
        + r"}{\result{\rtlch\fcs1 "
        + preview
        + "}}}}"
    ).encode()
    first = "Orchard Ltd\nLieferung März\nCrates  7\n[x] Signed\nBoxed"
    assert texts(content) == [first, "Terms", SCANNED, "Order 48213"]
    assert "large drawing" in problem(rb"{\rtf1 See" + preview.encode() + b"}")
    assert "cut short" in problem(rb"{\rtf1 Seven cra")


def test_a_file_pinned_to_a_pdfs_page_is_read():
    def pin(document):
        page = document[0]
        note = pdfium.FPDFPage_CreateAnnot(page, pdfium.FPDF_ANNOT_FILEATTACHMENT)
        name = (pdfium.FPDF_WCHAR * 2)(ord("a"), 0)
        file = pdfium.FPDFAnnot_AddFileAttachment(note, name)
        pypdfium2.PdfAttachment(file, document).set_data(ORDER)
        pdfium.FPDFPage_CloseAnnot(note)

    assert texts(edited(NOTE, pin)) == ["Delivery Note", "Order 48213"]


def test_a_huge_file_in_a_zip_does_not_hide_the_others():
    out = io.BytesIO(zipped({"film.mp4": b"0", "note.pdf": NOTE}))
    with zipfile.ZipFile(out, "a") as archive:
        archive.getinfo("film.mp4").file_size = 3 * 2**30
        archive.comment = b"The directory is written again."
    text = read_file(out.getvalue())
    assert [page.text for page in text.pages] == ["Delivery Note"]
    assert text.problems[0].startswith("film.mp4: The file holds more than 100 MiB")
