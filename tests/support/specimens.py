"""Files made from lines of text at test time. A page's first line is its title, set larger.

A tab in a line separates the cells of a row.
"""

import io
import zipfile
from collections.abc import Mapping, Sequence
from email.message import EmailMessage
from typing import Any

import docx
import pypdfium2
from docx.shared import Pt
from PIL import Image
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

Lines = Sequence[str]


def text_pdf(*pages: Lines, **options: Any) -> bytes:
    """`options` go to reportlab's canvas: `encrypt="secret"` sets a password."""
    out = io.BytesIO()
    canvas = Canvas(out, pagesize=A4, invariant=True, **options)
    for lines in pages:
        draw(canvas, lines)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def draw(canvas: Canvas, lines: Lines) -> None:
    for row, line in enumerate(lines):
        font = "Helvetica"
        if any(char > "\u2e80" for char in line):
            font = "STSong-Light"  # Not embedded: a picture of it needs a Chinese system font.
            pdfmetrics.registerFont(UnicodeCIDFont(font))
        canvas.setFont(font, 12 if row else 20)
        for column, cell in enumerate(line.split("\t")):
            canvas.drawString(60 + column * 170, 770 - row * 24 - (10 if row else 0), cell)


def picture(lines: Lines, dpi: int = 110) -> Image.Image:
    """The written top of the page, which is quicker to read than all of it."""
    document = pypdfium2.PdfDocument(text_pdf(lines))
    bare = max(0, 770 - len(lines) * 24 - 60)
    image: Image.Image = document[0].render(dpi / 72, crop=(0, bare, 0, 0)).to_pil().convert("RGB")
    document.close()
    return image


def saved(image: Image.Image, format: str = "PNG", **options: Any) -> bytes:
    out = io.BytesIO()
    image.save(out, format, **options)
    return out.getvalue()


def photo(lines: Lines, degrees: float = 0, format: str = "JPEG") -> bytes:
    """The page on a grey table, turned anticlockwise."""
    turned = picture(lines).rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor="grey")
    return saved(turned, format)


def scanned_pdf(*pages: Lines | Image.Image, stamp: str = "") -> bytes:
    """Pages that are pictures, with no text layer but the stamp."""
    out = io.BytesIO()
    canvas = Canvas(out, invariant=True)
    for page in pages:
        image = page if isinstance(page, Image.Image) else picture(page)
        width, height = A4[0], A4[0] * image.height / image.width
        canvas.setPageSize((width, height))
        canvas.drawImage(ImageReader(image), 0, 0, width, height)
        if stamp:
            canvas.setFont("Helvetica", 9)
            canvas.drawString(20, 12, stamp)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def form_pdf(title: str, fields: Mapping[str, str]) -> bytes:
    """Labels on the page, and their values only in form fields."""
    out = io.BytesIO()
    canvas = Canvas(out, pagesize=A4, invariant=True)
    draw(canvas, [title, *fields])
    for row, value in enumerate(fields.values(), 1):
        canvas.acroForm.textfield(
            name=f"field{row}", value=value, x=230, y=755 - row * 24, width=300, height=18
        )
    canvas.showPage()
    canvas.save()
    return out.getvalue()


def word(*pages: Lines, pictures: Sequence[bytes] = ()) -> bytes:
    document = docx.Document()
    for number, lines in enumerate(pages):
        if number:
            document.add_page_break()
        for row, line in enumerate(lines):
            if "\t" in line:
                cells = line.split("\t")
                for cell, text in zip(
                    document.add_table(1, len(cells)).rows[0].cells, cells, strict=True
                ):
                    cell.text = text
            else:
                document.add_paragraph().add_run(line).font.size = Pt(11 if row else 20)
    for content in pictures:
        document.add_picture(io.BytesIO(content))
    out = io.BytesIO()
    document.save(out)
    return out.getvalue()


def message(body: str, subject: str = "Documents") -> EmailMessage:
    made = EmailMessage()
    made["From"] = "Ada Byron <ada@example.com>"
    made["To"] = "desk@example.org"
    made["Subject"] = subject
    made["Date"] = "Mon, 02 Mar 2026 09:30:00 +0000"
    made.set_content(body)
    return made


def mail(
    body: str, attachments: Mapping[str, bytes] | None = None, subject: str = "Documents"
) -> bytes:
    made = message(body, subject)
    for name, content in (attachments or {}).items():
        made.add_attachment(content, "application", "octet-stream", filename=name)
    return made.as_bytes()


def zipped(files: Mapping[str, bytes]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()
